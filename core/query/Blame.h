#pragma once

#include "core/ir/Program.h"

namespace tlsp {

/// The script op after which the payload is invalid for good; steps may pass through invalid IR.
/// Verifying after every step is too dear for every run, so this runs `section` a second time.
mlir::Operation *findWhatBrokePayload(const Program &program, Range section);

} // namespace tlsp
