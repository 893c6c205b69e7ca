#pragma once

#include "core/project/Toolchain.h"

#include "llvm/Support/Error.h"

namespace mlir {
class MLIRContext;
} // namespace mlir

namespace tlsp {

/// A single-threaded context with every dialect and extension loaded. Registers the passes too.
/// The caller owns it.
llvm::Expected<mlir::MLIRContext *> createContext(const Toolchain &toolchain);

} // namespace tlsp
