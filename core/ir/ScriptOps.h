#pragma once

#include "core/trace/HandleKind.h"

#include "mlir/IR/Operation.h"

namespace tlsp {

/// Whether the op belongs to a script: a transform op or a placeholder for one.
bool isScriptOp(mlir::Operation *op);

/// The op's name in the text, which for a placeholder is not its own.
llvm::StringRef writtenName(mlir::Operation *op);

/// The op as messages name it: `tile_using_for`, or `include @tile`.
std::string displayName(mlir::Operation *op);

/// Whether the interpreter executes the children of `op` one by one.
bool runsItsBody(mlir::Operation *op);

/// Whether the op is written with `failures(suppress)`.
bool suppressesFailures(mlir::Operation *op);

HandleKind handleKind(mlir::Type type);

/// The operands that the op frees on `TransformMappingResource`.
llvm::SmallVector<mlir::OpOperand *> consumedOperands(mlir::Operation *op);

} // namespace tlsp
