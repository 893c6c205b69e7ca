#pragma once

#include "core/ir/Toolchain.h"

#include "mlir/IR/MLIRContext.h"
#include "llvm/Support/Error.h"

namespace tlsp {

/// A single-threaded context with every dialect and extension loaded. Registers the passes too.
llvm::Expected<std::unique_ptr<mlir::MLIRContext>> createContext(const Toolchain &toolchain);

} // namespace tlsp
