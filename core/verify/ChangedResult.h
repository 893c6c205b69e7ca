#pragma once

#include "core/verify/Bisection.h"

namespace tlsp {

/// What differs, with the settings that show it again.
std::string describeDifference(const Reference &reference, const execute::Comparison &difference);
/// `section` has the trace that the culprit's steps are of.
Finding describeCulprit(const Reference &reference, const SectionAnalysis &section,
                        const Culprit &culprit);

} // namespace tlsp
