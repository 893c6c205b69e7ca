#pragma once

#include "core/ir/SourceIndex.h"
#include "core/run/StepObserver.h"

namespace tlsp {

/// Notes, while the ops still exist, why the listener could not keep `handle` up to date in `step`.
TrackingFailure describeLostTrack(const SourceIndex &source, const RunningStep &step,
                                  mlir::Value handle, mlir::Operation *replaced,
                                  mlir::ValueRange values);

} // namespace tlsp
