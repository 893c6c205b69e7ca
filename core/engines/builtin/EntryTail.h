#pragma once

#include "core/ir/Program.h"

namespace tlsp {

/// Swaps the statements that follow `last` in the entry point for those of `edited`, a load of the
/// same section whose text differs only there. The interpreter may be paused after `last`.
///
/// `usesMayChange` says whether a handle from before may have other uses now. Returns false, having
/// changed nothing, if the result would not be the program that `edited` is. The ops that are
/// taken out stay alive in `edited`.
bool replaceEntryTail(Program &program, mlir::Operation *last, Program &edited,
                      llvm::function_ref<bool(mlir::Value)> usesMayChange);

/// Whether `op` is, or lies in, a statement after `last` in its block.
bool followsInBlock(mlir::Operation *op, mlir::Operation *last);

} // namespace tlsp
