#pragma once

#include "core/engines/StepObserver.h"
#include "core/ir/Program.h"
#include "core/trace/RunRequest.h"

namespace tlsp {

/// If a run has left the payload invalid, fails `result` at the step after which it stayed so.
/// Verifying after every step is too dear for every run, so this then runs `section` a second time.
void blameInvalidPayload(const Program &program, Range section,
                         llvm::ArrayRef<StepObserver *> observers, RunResult &result);

} // namespace tlsp
