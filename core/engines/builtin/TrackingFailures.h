#pragma once

#include "core/engines/StepObserver.h"
#include "core/ir/SourceIndex.h"

namespace tlsp {

/// Notes, while the ops still exist, why the listener could not keep `handle` up to date in `step`.
TrackingFailure describeTrackingFailure(const SourceIndex &source, const RunningStep &step,
                                        mlir::Value handle, mlir::Operation *replaced,
                                        mlir::ValueRange values);

} // namespace tlsp
