#pragma once

#include "core/ir/Program.h"

namespace tlsp {

/// The outermost script ops in `root`, apart from those that use values of a payload op.
std::vector<mlir::Operation *> findScripts(mlir::Operation *root);

/// Verifies the scripts in `module` op by op, so that every mistake is reported once, and puts
/// placeholders where needed to keep the promises of `Program`. Replaced ops go to `removed`, so
/// that no new op takes an address which a table still holds.
void verifyScripts(Program &program, FileId file, mlir::ModuleOp module, mlir::Block &removed);

/// The names of the sequences that an `include` or a matching op calls.
llvm::SmallVector<mlir::SymbolRefAttr> calledSequences(mlir::Operation *op);

} // namespace tlsp
