#pragma once

#include "mlir/IR/Operation.h"

namespace tlsp {

/// The pass or pipeline that a script op applies; empty for any op but `apply_registered_pass`.
llvm::StringRef passNameOf(mlir::Operation *op);

/// The step as messages name it: by its pass, if it has one.
std::string stepName(mlir::Operation *op);

/// Whether the script op runs One-Shot Bufferize.
bool isBufferizingStep(mlir::Operation *op);

/// Whether it lowers below loops and buffers: to branches, LLVM or another target.
bool isLoweringStep(mlir::Operation *op);

} // namespace tlsp
