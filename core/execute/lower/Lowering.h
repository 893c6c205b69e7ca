#pragma once

#include "core/execute/Queries.h"

#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/Error.h"

namespace tlsp::execute {

/// Reads a `FunctionText` and takes it to the LLVM dialect, from whatever level a script left it
/// at.
llvm::Expected<mlir::OwningOpRef<mlir::ModuleOp>> lowerToLlvm(mlir::MLIRContext &context,
                                                              llvm::StringRef text, Role role);

} // namespace tlsp::execute
