#pragma once

#include "core/run/StepObserver.h"

namespace tlsp {

/// Whether a silenceable failure of `step` goes no further than its parent.
bool parentAbsorbsFailure(const RunningStep &step);

/// Fills in what will become of a failure that starts at `step`.
void predictFate(const RunningStep &step, Failure &failure);

/// Whether `step` stands directly in a matcher that its parent is trying.
inline bool isMatcherStatement(const RunningStep &step) {
  return step.matcher && step.parent->matcher != step.matcher;
}

} // namespace tlsp
