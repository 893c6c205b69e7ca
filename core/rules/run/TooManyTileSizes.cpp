#include "core/ir/ScriptOps.h"
#include "core/rules/support/Example.h"
#include "core/rules/support/Failures.h"
#include "core/rules/support/Sizes.h"
#include "core/rules/support/Wording.h"
#include "core/source/Spelling.h"

namespace tlsp {

static bool anyTiles(llvm::ArrayRef<std::int64_t> sizes) {
  return llvm::any_of(sizes, [](std::int64_t size) { return size != 0; });
}

static std::optional<Prediction> predictTooManyTileSizes(RuleContext &context,
                                                         const RunningStep &step) {
  std::optional<Sizes> sizes = tileSizesOf(step.op, &step);
  if (!sizes)
    return std::nullopt;
  llvm::ArrayRef<std::int64_t> values = sizes->values;
  for (mlir::Operation *target : step.operands[0].ops) {
    std::optional<std::size_t> loops = loopCountOf(target);
    if (!loops || values.size() <= *loops)
      continue;
    // Only tile_using_for checks. The others drop the extra sizes, and may be left with none.
    auto effect = Prediction::Effect::Misleads;
    if (isTransformOp(step.op, "structured.tile_using_for"))
      effect = Prediction::Effect::Fails;
    else if (!anyTiles(values.drop_front(*loops)))
      continue;
    else if (isTransformOp(step.op, "structured.tile_using_forall") &&
             sizes->keyword == "tile_sizes" && !anyTiles(values.take_front(*loops)))
      effect = Prediction::Effect::Crashes;
    return predictionAbout(context, target, effect, rule::kTooManyTileSizes,
                           listSpan(context.source, step.op, sizes->keyword),
                           concat(displayName(step.op), " has ", countOf(values.size(), "size"),
                                  ", but the ", target->getName(), " has only ",
                                  countOf(*loops, "loop"), "; give at most one size for each"));
  }
  return std::nullopt;
}

extern const Rule kTooManyTileSizesRule{
    .id = rule::kTooManyTileSizes,
    .summary = "A tiling step has more sizes than its target has loops.",
    .explanation = "`tile_using_for` fails. The other tiling ops drop the extra sizes, which is a "
                   "warning, or crash if no size is left. This is checked before the step runs.",
    .broken = TLSP_EXAMPLE(R"(
    %tile, %loop = transform.structured.tile_using_forall %mm tile_sizes [0, 0, 0, 8]
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op))"),
    .repaired = TLSP_EXAMPLE(R"(
    %tile, %loop = transform.structured.tile_using_forall %mm tile_sizes [0, 8]
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op))"),
    .turn = Turn::General,
    .watchRun = [](RuleContext &context) { return watchFor(context, predictTooManyTileSizes); },
};

} // namespace tlsp
