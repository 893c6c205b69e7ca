#pragma once

#include "mlir/IR/Operation.h"
#include "llvm/ADT/SetVector.h"

namespace tlsp {

/// The ops around a step's operands, noted before the step. New ops that a transform leaves lie
/// beside or inside these, or are linked to them by values.
class Neighbourhood {
public:
  using Test = llvm::function_ref<bool(mlir::Operation *)>;

  /// All of `centres` lie inside `function`.
  Neighbourhood(llvm::ArrayRef<mlir::Operation *> centres, mlir::Operation *function);

  llvm::ArrayRef<mlir::Operation *> ops() const { return members.getArrayRef(); }
  /// After the step: the ops that are not `isKnown`, parents first. It asks that of each op until
  /// it has passed the op to `add`. Known ops that are gone must no longer be known.
  void findNewOps(Test isKnown, llvm::function_ref<void(mlir::Operation *)> add) const;

private:
  mlir::Operation *function;
  llvm::SmallSetVector<mlir::Operation *, 16> members;
};

} // namespace tlsp
