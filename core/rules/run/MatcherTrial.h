#pragma once

#include "core/engines/StepObserver.h"

namespace tlsp {

/// Runs a matcher of the `foreach_match` `step` on an op, in an interpreter of its own that the run
/// does not see. False also for a matcher that prints, or has ops which are not upstream's.
bool wouldAccept(const RunningStep &step, mlir::Operation *matcher, mlir::Operation *candidate);

} // namespace tlsp
