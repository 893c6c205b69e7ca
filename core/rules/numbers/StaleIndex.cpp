#include "core/ir/ScriptOps.h"
#include "core/rules/support/Example.h"
#include "core/rules/support/Failures.h"
#include "core/rules/support/Sizes.h"
#include "core/rules/support/Wording.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace tlsp {

namespace {

namespace linalg = mlir::linalg;

/// What `linalg.index` of a loop gives after the step; empty if it is still right.
using IndexFate = std::string (*)(const RunningStep &, linalg::LinalgOp, std::uint64_t loop);

std::string afterSplitReduction(const RunningStep &step, linalg::LinalgOp op, std::uint64_t loop) {
  llvm::SmallVector<unsigned> reductions;
  op.getReductionDims(reductions);
  if (reductions.empty())
    return "";
  if (loop == reductions.front())
    return "counts only one of the two loops that the reduction is split into";
  auto position = step.op->getAttrOfType<mlir::IntegerAttr>("insert_split_dimension");
  std::uint64_t inserted = position ? position.getValue().getZExtValue() : 0;
  if (step.op->hasAttr("inner_parallel") || step.op->hasAttr("use_scaling_algorithm"))
    inserted = reductions.front() + 1;
  return loop < inserted ? ""
                         : concat("names another loop, since a new one becomes loop ", inserted);
}

std::string afterTiledReduction(const RunningStep &step, linalg::LinalgOp op, std::uint64_t loop) {
  auto entryOf = [&](std::string_view attribute) {
    llvm::SmallVector<std::int64_t> sizes = integersOf(step.op, attribute);
    return loop < sizes.size() ? sizes[loop] : 0;
  };
  std::int64_t size = entryOf("tile_sizes");
  std::int64_t extent = op.getStaticLoopRanges()[loop];
  bool isCut = entryOf("num_threads") > 1 ||
               (size != 0 && (mlir::ShapedType::isDynamic(extent) || size < extent));
  return isCut ? "counts from 0 in every tile" : "";
}

constexpr const char *kCountsTiles = "counts the tiles, not the elements";

std::string afterPack(const RunningStep &step, linalg::LinalgOp, std::uint64_t loop) {
  llvm::SmallVector<std::int64_t> sizes = integersOf(step.op, "static_packed_sizes");
  return loop < sizes.size() && sizes[loop] != 0 && sizes[loop] != 1 ? kCountsTiles : "";
}

std::string afterGreedyPack(const RunningStep &step, linalg::LinalgOp op, std::uint64_t loop) {
  mlir::FailureOr<linalg::ContractionDimensions> dims = linalg::inferContractionDims(op);
  if (failed(dims) || dims->m.empty() || dims->n.empty() || dims->k.empty())
    return "";
  llvm::SmallVector<std::int64_t> multiples =
      integersOf(step.op, "matmul_padded_sizes_next_multiple_of");
  multiples.resize(3);
  for (auto [packed, size, multiple] :
       llvm::zip(std::array{dims->m.back(), dims->n.back(), dims->k.back()},
                 integersOf(step.op, "static_matmul_packed_sizes"), multiples))
    if (packed == loop && ((size != 0 && size != 1) || multiple != 0))
      return kCountsTiles;
  return "";
}

IndexFate indexFateUnder(mlir::Operation *step) {
  if (isTransformOp(step, "structured.split_reduction"))
    return afterSplitReduction;
  if (knownOp(step).target.kind == Target::Kind::Reduction)
    return afterTiledReduction;
  if (isTransformOp(step, "structured.pack"))
    return afterPack;
  return isTransformOp(step, "structured.pack_greedily") ? afterGreedyPack : nullptr;
}

std::optional<Prediction> predictStaleIndex(RuleContext &context, const RunningStep &step) {
  IndexFate fateOf = indexFateUnder(step.op);
  if (!fateOf)
    return std::nullopt;
  for (mlir::Operation *target : step.operands[0].ops) {
    auto op = llvm::dyn_cast<linalg::LinalgOp>(target);
    if (!op)
      continue;
    for (linalg::IndexOp index : op.getBlock()->getOps<linalg::IndexOp>()) {
      if (index->use_empty() || index.getDim() >= op.getNumLoops())
        continue;
      std::string fate = fateOf(step, op, index.getDim());
      if (fate.empty())
        continue;
      Prediction prediction = predictionAbout(
          context, target, Prediction::Effect::Misleads, rule::kStaleIndex,
          context.source.nameSpan(step.op),
          concat(displayName(step.op), " leaves linalg.index ", index.getDim(), " in the ",
                 target->getName(), " as it is, where it now ", fate,
                 "; use tile_using_for, which adjusts it, or pass the positions as an input"));
      relate(prediction.finding, context.source.span(index.getLoc()), "the index");
      return prediction;
    }
  }
  return std::nullopt;
}

} // namespace

#define TLSP_INDEX_EXAMPLE(lines)                                                                  \
  TLSP_PAYLOAD_EXAMPLE(                                                                            \
      "linalg.generic", lines,                                                                     \
      "func.func @moment(%x: tensor<64xi32>, %acc: tensor<i32>) -> tensor<i32> {\n"                \
      "  %y = linalg.generic {iterator_types = [\"reduction\"],\n"                                 \
      "      indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>]}\n"                   \
      "      ins(%x : tensor<64xi32>) outs(%acc : tensor<i32>) {\n"                                \
      "  ^bb0(%in: i32, %sum: i32):\n"                                                             \
      "    %i = linalg.index 0 : index\n"                                                          \
      "    %at = arith.index_cast %i : index to i32\n"                                             \
      "    %weighted = arith.muli %in, %at : i32\n"                                                \
      "    %next = arith.addi %sum, %weighted : i32\n"                                             \
      "    linalg.yield %next : i32\n"                                                             \
      "  } -> tensor<i32>\n"                                                                       \
      "  return %y : tensor<i32>\n"                                                                \
      "}\n")

extern const Rule kStaleIndexRule{
    .id = rule::kStaleIndex,
    .severity = Severity::Warning,
    .summary = "A step changes the loops of an op, and not the `linalg.index` in its body.",
    .explanation =
        "`split_reduction`, `tile_reduction_using_for`, `tile_reduction_using_forall`, "
        "`pack` and `pack_greedily` copy the body as it is. An index of a loop that they "
        "cut or renumber then has another value. The IR verifies, and the numbers are "
        "wrong.",
    .broken = TLSP_INDEX_EXAMPLE(
        "    %fill, %tile, %merge, %loop = transform.structured.tile_reduction_using_for %op\n"
        "      by tile_sizes = [8] : (!transform.any_op)\n"
        "      -> (!transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op)\n"),
    .repaired = TLSP_INDEX_EXAMPLE(
        "    %tile, %loop = transform.structured.tile_using_for %op tile_sizes [8]\n"
        "      : (!transform.any_op) -> (!transform.any_op, !transform.any_op)\n"),
    .watchRun = [](RuleContext &context) { return watchFor(context, predictStaleIndex); },
};

} // namespace tlsp
