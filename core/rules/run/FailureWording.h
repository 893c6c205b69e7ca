#pragma once

#include "core/rules/RuleContext.h"

namespace tlsp {

/// An observer that words the failures with this effect for which no other rule has spoken.
std::unique_ptr<StepObserver> watchFailures(RuleContext &context, FailureEffect effect);

} // namespace tlsp
