#include "core/ir/MatchedKind.h"

#include "core/ir/ScriptOps.h"

#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"
#include "mlir/Dialect/Transform/IR/TransformOps.h"

namespace tlsp {

bool rejectsByKind(mlir::Operation *op, mlir::Operation *candidate) {
  if (op->getPrevNode() || !candidate || op->getNumOperands() != 1 ||
      op->getOperand(0) != op->getBlock()->getArgument(0))
    return false;
  if (auto byName = llvm::dyn_cast<mlir::transform::MatchOperationNameOp>(op))
    return !llvm::is_contained(byName.getOpNames(), candidate->getName().getIdentifier());
  return isTransformOp(op, "match.structured") && !suppressesFailures(op) &&
         !llvm::isa<mlir::linalg::LinalgOp>(candidate);
}

} // namespace tlsp
