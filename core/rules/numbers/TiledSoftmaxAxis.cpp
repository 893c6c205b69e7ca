#include "core/ir/ScriptOps.h"
#include "core/rules/numbers/Tiles.h"
#include "core/rules/support/Example.h"
#include "core/rules/support/Wording.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace tlsp {

namespace {

class TiledSoftmaxAxisObserver : public RuleObserver {
public:
  using RuleObserver::RuleObserver;

  void afterStep(const RunningStep &step, const StepResult &result) override {
    if (result.outcome != StepOutcome::Success || result.created.empty() || !cutsTiles(step.op))
      return;
    std::optional<NewSlices> slices;
    for (mlir::Operation *op : result.created)
      if (auto softmax = llvm::dyn_cast<mlir::linalg::SoftmaxOp>(op))
        if (context.hasFinding(step.op) ||
            check(step.op, softmax, slices ? *slices : slices.emplace(result)))
          return;
  }

private:
  bool check(mlir::Operation *step, mlir::linalg::SoftmaxOp softmax, const NewSlices &slices) {
    std::optional<SliceRange> axis = slices.rangeOf(softmax.getOutput(), softmax.getDimension());
    if (!axis || llvm::all_of(sampleTiles(softmax, *axis),
                              [](const Tile &tile) { return tile.offsets.front() == 0; }))
      return false;
    Finding finding{rule::kTiledSoftmaxAxis, Severity::Warning, source.nameSpan(step),
                    concat(displayName(step), " cuts dimension ", softmax.getDimension(),
                           " of the linalg.softmax, the one that it normalises, so each tile sums "
                           "to 1 on its own; give that dimension the size 0, or apply "
                           "decompose_interface first")};
    relate(finding, source.span(softmax.getLoc()), "the softmax");
    context.report(step, std::move(finding));
    return true;
  }
};

} // namespace

#define TLSP_SOFTMAX_EXAMPLE(sizes)                                                                \
  TLSP_PAYLOAD_EXAMPLE(                                                                            \
      "linalg.softmax",                                                                            \
      "    %tile, %loop = transform.structured.tile_using_for %op tile_sizes " sizes "\n"          \
      "      : (!transform.any_op) -> (!transform.any_op, !transform.any_op)\n",                   \
      "func.func @scores(%x: tensor<8x64xf32>, %out: tensor<8x64xf32>) -> tensor<8x64xf32> {\n"    \
      "  %y = linalg.softmax dimension(1) ins(%x : tensor<8x64xf32>)\n"                            \
      "                      outs(%out : tensor<8x64xf32>) -> tensor<8x64xf32>\n"                  \
      "  return %y : tensor<8x64xf32>\n"                                                           \
      "}\n")

extern const Rule kTiledSoftmaxAxisRule{
    .id = rule::kTiledSoftmaxAxis,
    .severity = Severity::Warning,
    .summary = "A step tiles the dimension that a softmax normalises.",
    .explanation = "MLIR tiles a `linalg.softmax` along any dimension, and makes each tile a "
                   "softmax of its own. The IR verifies, and the numbers are wrong.",
    .broken = TLSP_SOFTMAX_EXAMPLE("[0, 16]"),
    .repaired = TLSP_SOFTMAX_EXAMPLE("[2, 0]"),
    .watchRun = makeObserver<TiledSoftmaxAxisObserver>,
};

} // namespace tlsp
