#include "core/run/FailureFate.h"

#include "core/ir/ScriptOps.h"

#include "mlir/Dialect/Transform/IR/TransformOps.h"

namespace tlsp {

namespace transform = mlir::transform;

bool parentAbsorbsFailure(const RunningStep &step) {
  return step.parent && (isMatcherStatement(step) || suppressesFailures(step.parent->op) ||
                         llvm::isa<transform::AlternativesOp>(step.parent->op));
}

void predictFate(const RunningStep &step, Failure &failure) {
  if (failure.definite)
    return;
  const RunningStep *last = &step;
  while (last->parent && !parentAbsorbsFailure(*last))
    last = last->parent;
  if (!last->parent)
    return;
  bool suppressed = !step.matcher && suppressesFailures(last->parent->op);
  failure.fate = suppressed ? FailureFate::Suppressed : FailureFate::Rejection;
  failure.suppressor = suppressed ? last->parent->op : nullptr;
}

} // namespace tlsp
