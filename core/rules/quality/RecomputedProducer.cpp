#include "core/ir/ScriptOps.h"
#include "core/rules/quality/ResultObserver.h"
#include "core/rules/support/DeadOps.h"
#include "core/rules/support/Example.h"
#include "core/rules/support/Loops.h"
#include "core/rules/support/Passes.h"
#include "core/rules/support/Wording.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace tlsp {

namespace {

namespace tensor = mlir::tensor;

bool isProducer(mlir::Operation *op) {
  return op->getNumResults() != 0 && op->getName().getDialectNamespace() == "linalg" &&
         llvm::isa<mlir::TilingInterface>(op);
}

bool isFusingStep(mlir::Operation *op) {
  return isTransformOp(op, "structured.fuse") ||
         isTransformOp(op, "structured.fuse_into_containing_op");
}

/// An op that uses the values of `op`, not only their shape; null if there is none.
mlir::Operation *readerOf(mlir::Operation *op) {
  auto reader = llvm::find_if(op->getUsers(), [](mlir::Operation *user) {
    return !llvm::isa<tensor::DimOp>(user) && !isDead(user);
  });
  return reader == op->user_end() ? nullptr : *reader;
}

/// Equal for the tiles of one op. The ops that one op was decomposed into share its location.
std::vector<const void *> lineageOf(mlir::Operation *op) {
  std::vector<const void *> lineage{op->getBlock(), op->getLoc().getAsOpaquePointer(),
                                    op->getAttrDictionary().getAsOpaquePointer()};
  op->walk(
      [&](mlir::Operation *inner) { lineage.push_back(inner->getName().getAsOpaquePointer()); });
  return lineage;
}

class RecomputedProducerObserver : public ResultObserver {
public:
  explicit RecomputedProducerObserver(RuleContext &context) : ResultObserver(context, isProducer) {}

private:
  /// Tiling a fused op again makes a new one, of which fusion knows nothing.
  bool isOrigin(mlir::Operation *) const override { return true; }

  /// On memrefs, CSE can no longer merge the copies.
  bool isDeadline(mlir::Operation *step) const override {
    return isBufferizingStep(step) || isLoweringStep(step);
  }

  void judge(mlir::Operation *maker, llvm::ArrayRef<mlir::Operation *> ops) override {
    constexpr std::size_t kManyCopies = 4;
    if (!isFusingStep(maker))
      return;
    std::map<std::vector<const void *>, std::size_t> copies;
    std::pair<std::size_t, mlir::Operation *> most;
    for (mlir::Operation *op : ops) {
      if (!readerOf(op))
        continue;
      if (isUntiled(op))
        return reportUntiled(maker, op);
      if (std::size_t count = ++copies[lineageOf(op)];
          count > most.first && !llvm::isa<mlir::UnknownLoc>(op->getLoc()))
        most = {count, op};
    }
    if (most.first >= kManyCopies)
      warn(rule::kRecomputedProducer, maker, most.second,
           concat("leaves ", most.first, " copies of the ", most.second->getName(),
                  " in the loop, one for each path to it; run apply_cse to merge those of the same "
                  "tile, or fuse fewer producers"));
  }

  /// Whether it works on the same whole tensors in every iteration, for a slice of its result.
  static bool isUntiled(mlir::Operation *op) {
    mlir::Operation *loop = op->getParentOp();
    return isLoop(loop) && tripCountOf(loop).value_or(2) > 1 &&
           !llvm::isa<mlir::linalg::FillOp>(op) &&
           llvm::all_of(op->getOperands(), [&](mlir::Value operand) {
             return !loop->isAncestor(operand.getParentRegion()->getParentOp());
           });
  }

  void reportUntiled(mlir::Operation *maker, mlir::Operation *op) {
    mlir::Operation *reader = readerOf(op);
    warn(rule::kRecomputedProducer, maker, op,
         concat("copies the whole ", op->getName(), " into the loop, where it runs ",
                repetitionsOf(op).text(), ", since ",
                llvm::isa<tensor::ExtractSliceOp>(reader)
                    ? "MLIR cannot compute a slice of its result"
                    : concat("the ", reader->getName(), " there uses all of its result"),
                llvm::isa<mlir::linalg::SoftmaxOp>(op) ? "; apply decompose_interface first"
                                                       : "; leave it outside"));
  }
};

} // namespace

#define TLSP_DIAMOND_EXAMPLE(lines)                                                                \
  TLSP_PAYLOAD_EXAMPLE(                                                                            \
      "linalg.mul",                                                                                \
      "    %tile, %loop = transform.structured.fuse %op tile_sizes [8]\n"                          \
      "      : (!transform.any_op) -> (!transform.any_op, !transform.any_op)\n" lines,             \
      "!row = tensor<64xf32>\n"                                                                    \
      "func.func @diamonds(%x: !row, %out: !row) -> !row {\n"                                      \
      "  %a = linalg.exp ins(%x : !row) outs(%out : !row) -> !row\n"                               \
      "  %b = linalg.add ins(%a, %a : !row, !row) outs(%out : !row) -> !row\n"                     \
      "  %c = linalg.mul ins(%b, %b : !row, !row) outs(%out : !row) -> !row\n"                     \
      "  return %c : !row\n"                                                                       \
      "}\n")

extern const Rule kRecomputedProducerRule{
    .id = rule::kRecomputedProducer,
    .severity = Severity::Warning,
    .summary = "Fusion makes a loop compute a producer many times, or all of it in each iteration.",
    .explanation =
        "Fusion makes a tile of a producer for each use, so the copies double with every op that "
        "uses a value twice. Four or more are reported. Where `fuse_into_containing_op` cannot "
        "tile "
        "a producer, it copies the whole op into the loop, and succeeds. Either is reported if it "
        "is "
        "still so at bufferization or at the end of the script.",
    .broken = TLSP_DIAMOND_EXAMPLE(""),
    .repaired = TLSP_DIAMOND_EXAMPLE("    transform.apply_cse to %loop : !transform.any_op\n"),
    .watchRun = makeObserver<RecomputedProducerObserver>,
};

} // namespace tlsp
