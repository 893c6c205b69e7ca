#pragma once

#include "core/rules/RuleContext.h"

namespace tlsp {

/// Visits every script op that is written in the file or its libraries, parents first.
void forEachScriptOp(const Program &program, llvm::function_ref<void(mlir::Operation *)> visit);

/// The severity for a mistake that fails any run which reaches `op`: an error if a run must reach
/// it, and a warning if it may be skipped or its failure hidden.
Severity severityIfReached(const Program &program, mlir::Operation *op);

/// The named sequences that `op` calls as matchers.
llvm::SmallVector<mlir::SymbolRefAttr> matchersOf(mlir::Operation *op);

/// The names of the payload ops that a match, a `select` or a test of a name looks for.
llvm::SmallVector<llvm::StringRef> opNamesSought(mlir::Operation *op);

/// Whether `user` merely asks how much its operand holds, so that an empty one is no surprise.
bool inspectsEmptiness(mlir::Operation *user);

} // namespace tlsp
