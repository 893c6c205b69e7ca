#pragma once

#include "core/jobs/JobStatus.h"
#include "core/jobs/Sandbox.h"

namespace mlir {
class MLIRContext;
} // namespace mlir

namespace tlsp {

/// The life of a freshly forked job: confines itself, answers its request and exits. `sandbox`
/// is null if the policy lifts it or the kernel has none.
[[noreturn]] void runJob(mlir::MLIRContext &context, const Sandbox *sandbox, JobChannels channels);

} // namespace tlsp
