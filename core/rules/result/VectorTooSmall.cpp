#include "core/rules/support/Example.h"
#include "core/rules/support/Failures.h"
#include "core/rules/support/Sizes.h"
#include "core/rules/support/StatementText.h"
#include "core/rules/support/Wording.h"

#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"
#include "mlir/Interfaces/ValueBoundsOpInterface.h"

namespace tlsp {

namespace {

/// How far a loop of a payload op runs.
struct Extent {
  std::int64_t size = 0;
  /// Whether `size` is only an upper bound.
  bool isBound = false;
};

std::optional<Extent> boundOf(mlir::linalg::LinalgOp op, unsigned loop) {
  llvm::SmallVector<std::pair<mlir::Value, unsigned>> dimensions;
  op.mapIterationSpaceDimToAllOperandDims(loop, dimensions);
  std::optional<Extent> least;
  for (auto [operand, dimension] : dimensions) {
    std::optional<std::int64_t> bound = mlir::ValueBoundsConstraintSet::computeConstantBound(
        mlir::presburger::BoundType::UB, {operand, dimension}, nullptr, /*closedUB=*/true);
    if (bound && (!least || *bound < least->size))
      least = Extent{*bound, true};
  }
  return least;
}

/// One for each vector size that the op takes. Bounds are dear, so `budget` counts them down.
llvm::SmallVector<std::optional<Extent>> extentsOf(mlir::Operation *target, unsigned &budget) {
  auto structured = llvm::dyn_cast<mlir::linalg::LinalgOp>(target);
  llvm::SmallVector<std::int64_t> shape;
  if (structured)
    shape = structured.getStaticLoopRanges();
  else if (target->getName().getStringRef() == "tensor.pad")
    shape.assign(
        llvm::to_vector(llvm::cast<mlir::ShapedType>(target->getResult(0).getType()).getShape()));
  llvm::SmallVector<std::optional<Extent>> extents(shape.size());
  for (auto [loop, size] : llvm::enumerate(shape)) {
    if (mlir::ShapedType::isStatic(size)) {
      extents[loop] = Extent{size, false};
    } else if (structured && budget > 0) {
      --budget;
      extents[loop] = boundOf(structured, loop);
    }
  }
  return extents;
}

std::optional<Prediction> judgeVectorTooSmall(RuleContext &context, mlir::Operation *step,
                                              mlir::Operation *target,
                                              llvm::ArrayRef<std::int64_t> sizes,
                                              llvm::ArrayRef<std::optional<Extent>> extents) {
  std::optional<StatementText::List> list;
  std::optional<std::size_t> worst;
  Fix fix{"Make the vectors cover the op", false, {}};
  for (auto [loop, size, extent] : llvm::enumerate(sizes, extents)) {
    if (!extent || mlir::ShapedType::isDynamic(size) || size >= extent->size)
      continue;
    if (!worst || (extents[*worst]->isBound && !extent->isBound))
      worst = loop;
    if (!list)
      list = StatementText(context.source, step).listAfter("vector_sizes");
    if (list && list->items.size() == sizes.size() && step->getNumOperands() == 1)
      fix.edits.push_back({list->items[loop], std::to_string(extent->size)});
  }
  if (!worst)
    return std::nullopt;

  Extent extent = *extents[*worst];
  std::string message =
      extent.isBound
          ? concat("dimension ", *worst, " of the ", target->getName(), " can be as large as ",
                   extent.size, ", but its vector size is ", sizes[*worst],
                   ", so the rest is never computed")
          : concat("vectorize fails, since dimension ", *worst, " of the ", target->getName(),
                   " is ", extent.size, " and its vector size only ", sizes[*worst]);
  Prediction prediction = predictionAbout(
      context, target, extent.isBound ? Prediction::Effect::Misleads : Prediction::Effect::Fails,
      rule::kVectorTooSmall, listSpan(context.source, step, "vector_sizes"),
      message + "; tile to the vector sizes first");
  if (!fix.edits.empty())
    prediction.finding.fixes.push_back(std::move(fix));
  return prediction;
}

std::optional<Prediction> predictVectorTooSmall(RuleContext &context, const RunningStep &step,
                                                unsigned &budget) {
  std::optional<Sizes> sizes = vectorSizesOf(step.op, &step);
  if (!sizes || sizes->values.empty())
    return std::nullopt;
  for (mlir::Operation *target : step.operands[0].ops) {
    llvm::SmallVector<std::optional<Extent>> extents = extentsOf(target, budget);
    if (extents.size() != sizes->values.size())
      continue;
    if (auto prediction = judgeVectorTooSmall(context, step.op, target, sizes->values, extents))
      return prediction;
  }
  return std::nullopt;
}

std::unique_ptr<StepObserver> watch(RuleContext &context) {
  static constexpr unsigned kBoundsForEachOp = 64;
  return watchFor(context, [budgets = llvm::DenseMap<mlir::Operation *, unsigned>()](
                               RuleContext &context, const RunningStep &step) mutable {
    return predictVectorTooSmall(context, step,
                                 budgets.try_emplace(step.op, kBoundsForEachOp).first->second);
  });
}

} // namespace

extern const Rule kVectorTooSmallRule{
    .id = rule::kVectorTooSmall,
    .severity = Severity::Warning,
    .summary = "A vector size is below the size of the op that is vectorized.",
    .explanation =
        "`vector_sizes` must cover the whole op; it does not tile. Against a static size the step "
        "fails, which is an error. Against a dynamic size MLIR does not check, and the program "
        "computes wrong numbers: that is a warning, given when the size has a provable upper bound "
        "above the vector size.",
    .broken = TLSP_EXAMPLE(R"(
    %tile, %loops:3 = transform.structured.tile_using_for %mm tile_sizes [24, 8, 8]
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op)
    transform.structured.vectorize %tile vector_sizes [8, 8, 8] : !transform.any_op)"),
    .repaired = TLSP_EXAMPLE(R"(
    %tile, %loops:3 = transform.structured.tile_using_for %mm tile_sizes [24, 8, 8]
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op)
    transform.structured.vectorize %tile vector_sizes [24, 8, 8] : !transform.any_op)"),
    .watchRun = watch,
};

} // namespace tlsp
