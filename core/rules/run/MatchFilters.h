#pragma once

#include "core/rules/RuleContext.h"

namespace tlsp {

/// Adds to the finding on a `structured.match` that found nothing in which attribute or type the
/// nearest op differs. Returns whether there is such an op.
bool explainFilters(Finding &finding, const SourceIndex &source, const RunningStep &step);

} // namespace tlsp
