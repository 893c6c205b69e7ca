#include "core/ir/ScriptOps.h"
#include "core/rules/numbers/Tiles.h"
#include "core/rules/support/Example.h"
#include "core/rules/support/Wording.h"

#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"
#include "llvm/Support/CheckedArithmetic.h"

#include <numeric>

namespace tlsp {

namespace {

namespace linalg = mlir::linalg;

/// The shift of the inputs after which an index goes on as it began; 1 if it is linear.
std::int64_t periodOf(mlir::AffineExpr index) {
  auto binary = llvm::dyn_cast<mlir::AffineBinaryOpExpr>(index);
  if (!binary)
    return 1;
  std::int64_t left = periodOf(binary.getLHS());
  std::int64_t right = periodOf(binary.getRHS());
  if (auto divisor = llvm::dyn_cast<mlir::AffineConstantExpr>(binary.getRHS());
      divisor && divisor.getValue() > 0 && index.getKind() != mlir::AffineExprKind::Add &&
      index.getKind() != mlir::AffineExprKind::Mul)
    return llvm::checkedMul(left, divisor.getValue()).value_or(left);
  return llvm::checkedMul(left / std::gcd(left, right), right).value_or(left);
}

/// Where the step has cut each loop of a tiled op, read off the slices of its operands.
llvm::SmallVector<SliceRange> loopRangesOf(linalg::LinalgOp op, const NewSlices &slices) {
  mlir::Builder builder(op.getContext());
  llvm::SmallVector<SliceRange> ranges(op.getNumLoops(),
                                       {builder.getIndexAttr(0), builder.getIndexAttr(1)});
  // Inputs go last and win: the partial results of a tiled reduction are not cut where it is.
  for (mlir::OpOperand &operand : llvm::reverse(op->getOpOperands()))
    for (auto [position, index] : llvm::enumerate(op.getMatchingIndexingMap(&operand).getResults()))
      if (auto loop = llvm::dyn_cast<mlir::AffineDimExpr>(index))
        if (std::optional<SliceRange> range = slices.rangeOf(operand.get(), position))
          ranges[loop.getPosition()] = *range;
  return ranges;
}

/// An iteration in which a tile gets another element than the whole op did.
struct Misread {
  unsigned loop;
  std::int64_t cut;
  std::int64_t iteration;
  std::int64_t right;
  std::int64_t wrong;
};

/// Tiling starts a slice at `index(offsets) - index(0)`, and applies `index` again inside it.
std::optional<Misread> findMisread(mlir::AffineExpr index, const Tile &tile) {
  constexpr std::int64_t kMostSteps = 256;
  const llvm::SmallVector<std::int64_t> origin(tile.offsets.size());
  std::optional<std::int64_t> atOrigin = evaluate(index, origin);
  std::optional<std::int64_t> atCut = evaluate(index, tile.offsets);
  std::optional<std::int64_t> start =
      atCut && atOrigin ? llvm::checkedSub(*atCut, *atOrigin) : std::nullopt;
  for (unsigned loop = 0; start && loop < origin.size(); ++loop) {
    llvm::SmallVector<std::int64_t> local = origin;
    llvm::SmallVector<std::int64_t> global = tile.offsets;
    for (; local[loop] < std::min(tile.sizes[loop], kMostSteps); ++local[loop]) {
      global[loop] = llvm::checkedAdd(tile.offsets[loop], local[loop]).value_or(0);
      std::optional<std::int64_t> right = evaluate(index, global);
      std::optional<std::int64_t> inside = evaluate(index, local);
      std::optional<std::int64_t> wrong = inside ? llvm::checkedAdd(*start, *inside) : std::nullopt;
      if (right && wrong && right != wrong)
        return Misread{loop, tile.offsets[loop], global[loop], *right, *wrong};
    }
  }
  return std::nullopt;
}

class MisalignedTileObserver : public RuleObserver {
public:
  using RuleObserver::RuleObserver;

  void afterStep(const RunningStep &step, const StepResult &result) override {
    if (result.outcome != StepOutcome::Success || result.created.empty() || !cutsTiles(step.op))
      return;
    std::optional<NewSlices> slices;
    for (mlir::Operation *created : result.created) {
      auto op = llvm::dyn_cast<linalg::LinalgOp>(created);
      if (!op)
        continue;
      for (auto [operand, map] : llvm::enumerate(op.getIndexingMapsArray()))
        for (mlir::AffineExpr index : map.getResults())
          if (periodOf(index) > 1 && !context.hasFinding(step.op))
            check(step.op, op, operand, index, slices ? *slices : slices.emplace(result));
    }
  }

private:
  void check(mlir::Operation *step, linalg::LinalgOp op, std::size_t operand,
             mlir::AffineExpr index, const NewSlices &slices) {
    for (const Tile &tile : sampleTiles(op, loopRangesOf(op, slices))) {
      std::optional<Misread> misread = findMisread(index, tile);
      if (!misread)
        continue;
      Finding finding{rule::kMisalignedTile, Severity::Warning, source.nameSpan(step),
                      concat(displayName(step), " cuts dimension ", misread->loop, " of the ",
                             op->getName(), " at ", misread->cut, ", but operand ", operand,
                             " is indexed by ", index,
                             ", which each tile starts afresh: iteration ", misread->iteration,
                             " gets element ", misread->wrong, " in place of ", misread->right,
                             "; cut only at multiples of ", periodOf(index))};
      relate(finding, source.span(op.getLoc()), concat("the ", op->getName(), " comes from here"));
      context.report(step, std::move(finding));
      return;
    }
  }
};

} // namespace

#define TLSP_FLOORDIV_EXAMPLE(sizes)                                                               \
  TLSP_PAYLOAD_EXAMPLE(                                                                            \
      "linalg.generic",                                                                            \
      "    %tile, %loop = transform.structured.tile_using_for %op tile_sizes " sizes "\n"          \
      "      : (!transform.any_op) -> (!transform.any_op, !transform.any_op)\n",                   \
      "func.func @upsample(%x: tensor<6xf32>, %out: tensor<12xf32>) -> tensor<12xf32> {\n"         \
      "  %y = linalg.generic {iterator_types = [\"parallel\"],\n"                                  \
      "      indexing_maps = [affine_map<(i) -> (i floordiv 2)>, affine_map<(i) -> (i)>]}\n"       \
      "      ins(%x : tensor<6xf32>) outs(%out : tensor<12xf32>) {\n"                              \
      "  ^bb0(%in: f32, %old: f32):\n"                                                             \
      "    linalg.yield %in : f32\n"                                                               \
      "  } -> tensor<12xf32>\n"                                                                    \
      "  return %y : tensor<12xf32>\n"                                                             \
      "}\n")

extern const Rule kMisalignedTileRule{
    .id = rule::kMisalignedTile,
    .severity = Severity::Warning,
    .summary =
        "A tile starts in the middle of a `floordiv`, `ceildiv` or `mod` of an indexing map.",
    .explanation =
        "A tile keeps the op's indexing maps, and counts its loops from 0. That gives the same "
        "elements only if no tile straddles a step of the division. The IR verifies, and the "
        "numbers "
        "are wrong. The tiles of every tiling, fusing and splitting step are checked, and the "
        "message names an iteration that goes wrong. A dynamic size is assumed not to divide.",
    .broken = TLSP_FLOORDIV_EXAMPLE("[3]"),
    .repaired = TLSP_FLOORDIV_EXAMPLE("[4]"),
    .watchRun = makeObserver<MisalignedTileObserver>,
};

} // namespace tlsp
