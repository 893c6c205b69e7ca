#pragma once

#include "core/ops/KnownOps.h"
#include "core/trace/HandleKind.h"

#include "mlir/IR/Operation.h"

namespace tlsp {

/// Whether the op belongs to a script: a transform op or a placeholder for one.
bool isScriptOp(mlir::Operation *op);

/// The op's name in the text, which for a placeholder is not its own.
llvm::StringRef writtenName(mlir::Operation *op);

/// The op as messages name it: `tile_using_for`, or `include @tile`.
std::string displayName(mlir::Operation *op);

inline const KnownOp &knownOp(mlir::Operation *op) { return knownOp(op->getName().getStringRef()); }

/// Whether the op is registered as `transform.<name>`. The class of a Linalg transform op would say
/// the same, but their header takes ten seconds to compile.
inline bool isTransformOp(mlir::Operation *op, llvm::StringRef name) {
  llvm::StringRef own = op->getName().getStringRef();
  return own.consume_front("transform.") && own == name;
}

/// The name of the named sequence that a script op lies in; empty if there is none.
llvm::StringRef sequenceName(mlir::Operation *op);

/// Whether the op is written with `failures(suppress)`.
bool suppressesFailures(mlir::Operation *op);

HandleKind handleKind(mlir::Type type);

/// The operands that the op frees on `TransformMappingResource`.
llvm::SmallVector<mlir::OpOperand *> consumedOperands(mlir::Operation *op);

} // namespace tlsp
