#include "core/ir/ScriptOps.h"
#include "core/rules/support/Example.h"
#include "core/rules/support/Wording.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/Interfaces/LoopLikeInterface.h"

namespace tlsp {

namespace {

namespace linalg = mlir::linalg;

/// Adds the block arguments that `value` is computed from. Offsets are short expressions.
void addSources(mlir::Value value, llvm::DenseSet<mlir::Value> &sources, unsigned depth = 4) {
  mlir::Operation *definition = value.getDefiningOp();
  if (!sources.insert(value).second || !definition || depth == 0)
    return;
  for (mlir::Value operand : definition->getOperands())
    addSources(operand, sources, depth - 1);
}

/// Whether the loop comes back to the same tile, since the tile's offsets ignore it.
bool revisitsTile(mlir::LoopLikeOpInterface loop, const llvm::DenseSet<mlir::Value> &offsets) {
  auto variables = loop.getLoopInductionVars();
  auto lower = loop.getLoopLowerBounds();
  auto upper = loop.getLoopUpperBounds();
  auto steps = loop.getLoopSteps();
  if (!variables || !lower || !upper || !steps)
    return false;
  for (auto [variable, from, to, step] : llvm::zip(*variables, *lower, *upper, *steps)) {
    auto first = mlir::getConstantIntValue(from);
    auto end = mlir::getConstantIntValue(to);
    auto stride = mlir::getConstantIntValue(step);
    bool runsOnce = first && end && stride && *end - *first <= *stride;
    if (!runsOnce && !offsets.contains(variable))
      return true;
  }
  return false;
}

/// Whether the fill overwrites a tile that an enclosing loop accumulates into.
bool resetsAccumulator(linalg::FillOp fill) {
  llvm::DenseSet<mlir::Value> offsets;
  mlir::Value tile = fill.getOutputs().front();
  while (true) {
    if (auto slice = tile.getDefiningOp<mlir::tensor::ExtractSliceOp>()) {
      for (mlir::Value offset : slice.getOffsets())
        addSources(offset, offsets);
      tile = slice.getSource();
      continue;
    }
    auto carried = llvm::dyn_cast<mlir::BlockArgument>(tile);
    auto loop = carried
                    ? llvm::dyn_cast<mlir::LoopLikeOpInterface>(carried.getOwner()->getParentOp())
                    : nullptr;
    mlir::OpOperand *init = loop ? loop.getTiedLoopInit(carried) : nullptr;
    if (!init)
      return false;
    if (revisitsTile(loop, offsets))
      return true;
    tile = init->get();
  }
}

/// The reduction that starts from the fill's result, or null.
linalg::LinalgOp reductionFrom(linalg::FillOp fill) {
  for (mlir::OpOperand &use : fill->getUses()) {
    auto user = llvm::dyn_cast<linalg::LinalgOp>(use.getOwner());
    if (user && user.isDpsInit(&use) && user.getNumReductionLoops() != 0)
      return user;
  }
  return nullptr;
}

class FillInReductionObserver : public RuleObserver {
public:
  using RuleObserver::RuleObserver;

  void afterStep(const RunningStep &step, const StepResult &result) override {
    if (result.outcome != StepOutcome::Success ||
        !(isTransformOp(step.op, "structured.fuse") ||
          isTransformOp(step.op, "structured.fuse_into_containing_op")))
      return;
    // The first result holds the tiled consumer for one op, and the fused producer for the other.
    bool holdsConsumer = isTransformOp(step.op, "structured.fuse");
    for (mlir::Operation *op : result.results[0].ops) {
      if (auto fill = llvm::dyn_cast<linalg::FillOp>(op))
        check(step.op, fill);
      auto consumer = llvm::dyn_cast<linalg::LinalgOp>(op);
      if (!consumer || !holdsConsumer)
        continue;
      for (mlir::Value init : consumer.getDpsInits())
        if (auto fill = init.getDefiningOp<linalg::FillOp>())
          check(step.op, fill);
    }
  }

private:
  void check(mlir::Operation *step, linalg::FillOp fill) {
    linalg::LinalgOp reduction = reductionFrom(fill);
    if (!reduction || !resetsAccumulator(fill))
      return;
    Finding finding{rule::kFillInReduction, Severity::Warning, source.nameSpan(step),
                    concat(displayName(step),
                           " pulls the linalg.fill into a reduction loop of the ",
                           reduction->getName(),
                           ", so each iteration discards the sum so far; fuse over the parallel "
                           "dimensions only, then tile the reduction")};
    relate(finding, source.span(fill.getLoc()), "the fill");
    relate(finding, source.span(reduction.getLoc()), "the reduction");
    context.report(step, std::move(finding));
  }
};

} // namespace

extern const Rule kFillInReductionRule{
    .id = rule::kFillInReduction,
    .severity = Severity::Warning,
    .summary = "Fusion put the fill of an accumulator inside a reduction loop.",
    .explanation = "The accumulator is then reset in every iteration, and the result holds only "
                   "the last partial sum. The IR verifies, and the numbers are wrong.",
    .broken = TLSP_EXAMPLE(R"(
    %tile, %loops:2 = transform.structured.fuse %mm tile_sizes [8, 0, 8]
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op))"),
    .repaired = TLSP_EXAMPLE(R"(
    %rows, %outer = transform.structured.fuse %mm tile_sizes [8]
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    %tile, %inner = transform.structured.tile_using_for %rows tile_sizes [0, 0, 8]
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op))"),
    .watchRun = makeObserver<FillInReductionObserver>,
};

} // namespace tlsp
