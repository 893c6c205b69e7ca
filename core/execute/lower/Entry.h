#pragma once

#include "core/execute/Queries.h"

#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/Error.h"

namespace tlsp::execute {

/// Adds the entry point that `CompiledFunction` describes to a module in the LLVM dialect, and
/// gives its words.
llvm::Expected<CompiledFunction> addEntry(mlir::ModuleOp module, llvm::StringRef function);

} // namespace tlsp::execute
