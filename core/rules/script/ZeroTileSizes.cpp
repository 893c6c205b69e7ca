#include "core/ir/ScriptOps.h"
#include "core/rules/support/Example.h"
#include "core/rules/support/Failures.h"
#include "core/rules/support/Scripts.h"
#include "core/rules/support/Sizes.h"
#include "core/rules/support/Wording.h"

namespace tlsp {

static bool allZero(llvm::ArrayRef<std::int64_t> sizes) {
  return llvm::all_of(sizes, [](std::int64_t size) { return size == 0; });
}

/// What running the op does, if it must return a loop and its sizes make none.
static std::optional<Prediction> judgeZeroTileSizes(RuleContext &context, mlir::Operation *op,
                                                    const std::optional<Sizes> &sizes) {
  if (!sizes || !allZero(sizes->values) || op->getNumResults() < 2)
    return std::nullopt;
  auto effect = Prediction::Effect::Misleads;
  if (isTransformOp(op, "structured.tile_using_forall") && sizes->keyword == "tile_sizes")
    effect = Prediction::Effect::Crashes;
  else if (isTransformOp(op, "structured.tile_reduction_using_for") ||
           isTransformOp(op, "structured.tile_reduction_using_forall"))
    effect = Prediction::Effect::Fails;
  return Prediction{effect,
                    {rule::kZeroTileSizes, Severity::Error,
                     listSpan(context.source, op, sizes->keyword),
                     concat(displayName(op),
                            " has no loop to return, since 0 means \"do not "
                            "tile\" and all its ",
                            sizes->keyword, " are 0; give at least one dimension a size")}};
}

static void checkZeroTileSizes(RuleContext &context) {
  forEachScriptOp(context.program, [&](mlir::Operation *op) {
    if (std::optional<Prediction> prediction = judgeZeroTileSizes(context, op, tileSizesOf(op)))
      guessFrom(context, op, std::move(*prediction));
  });
}

static std::optional<Prediction> predictZeroTileSizes(RuleContext &context,
                                                      const RunningStep &step) {
  std::optional<Sizes> sizes = tileSizesOf(step.op, &step);
  if (!sizes || step.operands[0].ops.empty() || !loopCountOf(step.operands[0].ops.front()))
    return std::nullopt;
  return judgeZeroTileSizes(context, step.op, sizes);
}

extern const Rule kZeroTileSizesRule{
    .id = rule::kZeroTileSizes,
    .summary = "All tile sizes are 0, yet the op must return a loop.",
    .explanation = "A size of 0 leaves its dimension untiled. With no other size there is no loop, "
                   "and `tile_using_forall` crashes `mlir-opt`.",
    .broken = TLSP_EXAMPLE(R"(
    %tile, %loop = transform.structured.tile_using_forall %mm tile_sizes [0, 0]
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op))"),
    .repaired = TLSP_EXAMPLE(R"(
    %tile, %loop = transform.structured.tile_using_forall %mm tile_sizes [32, 0]
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op))"),
    .checkScript = checkZeroTileSizes,
    .watchRun = [](RuleContext &context) { return watchFor(context, predictZeroTileSizes); },
};

} // namespace tlsp
