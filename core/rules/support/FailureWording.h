#pragma once

#include "core/rules/RuleContext.h"
#include "core/run/StepObserver.h"

namespace tlsp {

/// An observer that words the failures with this fate for which no other rule has spoken.
std::unique_ptr<StepObserver> watchFailures(RuleContext &context, FailureFate fate);

} // namespace tlsp
