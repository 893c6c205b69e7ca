#include "core/engines/builtin/TrackingFailures.h"

#include "core/engines/builtin/HandleTracker.h"

#include "mlir/Interfaces/CastInterfaces.h"

namespace tlsp {

TrackingFailure describeTrackingFailure(const SourceIndex &source, const RunningStep &step,
                                        mlir::Value handle, mlir::Operation *replaced,
                                        mlir::ValueRange values) {
  TrackingFailure lost{handle, nullptr, noteOf(source, replaced)};
  const RunningStep *level = &step;
  while (level->parent && level->op->getParentRegion() != handle.getParentRegion())
    level = level->parent;
  for (mlir::OpOperand &use : handle.getUses()) {
    mlir::Operation *user = level->op->getBlock()->findAncestorOpInBlock(*use.getOwner());
    if (user && user != step.op && !user->isBeforeInBlock(level->op) &&
        (!lost.laterUse ||
         source.nameSpan(use.getOwner()) < source.nameSpan(lost.laterUse->getOwner())))
      lost.laterUse = &use;
  }
  llvm::SmallPtrSet<mlir::Operation *, 2> seen;
  for (mlir::Value value : values) {
    mlir::Operation *definer = value ? value.getDefiningOp() : nullptr;
    while (definer && llvm::isa<mlir::CastOpInterface>(definer) && definer->getNumOperands() == 1) {
      lost.throughCast = true;
      definer = definer->getOperand(0).getDefiningOp();
    }
    if (value && seen.insert(definer).second)
      lost.replacements.push_back(definer ? noteOf(source, definer) : PayloadNote{});
  }
  return lost;
}

} // namespace tlsp
