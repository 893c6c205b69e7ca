#include "core/ir/ScriptOps.h"
#include "core/rules/result/Vectorizing.h"
#include "core/rules/support/DeadOps.h"
#include "core/rules/support/Example.h"
#include "core/rules/support/Sizes.h"
#include "core/rules/support/Wording.h"

#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"
#include "mlir/IR/Verifier.h"
#include "llvm/Support/MathExtras.h"

namespace tlsp {

namespace {

bool isHuge(llvm::ArrayRef<std::int64_t> shape) {
  constexpr std::uint64_t kMostElements = std::uint64_t{1} << 20U;
  std::uint64_t elements = 1;
  for (std::int64_t size : shape)
    if (size >= 0)
      elements = llvm::SaturatingMultiply(elements, static_cast<std::uint64_t>(size));
  return elements > kMostElements;
}

mlir::VectorType hugeResultOf(mlir::Operation *op) {
  for (mlir::Type type : op->getResultTypes())
    if (auto vector = llvm::dyn_cast<mlir::VectorType>(type); vector && isHuge(vector.getShape()))
      return vector;
  return nullptr;
}

/// Given too few sizes, upstream takes the others from past the end of their list.
bool allVerify(llvm::ArrayRef<mlir::Operation *> ops) {
  mlir::ScopedDiagnosticHandler silence(ops.front()->getContext(), [](mlir::Diagnostic &) {});
  return llvm::all_of(ops, [](mlir::Operation *op) {
    return mlir::succeeded(mlir::verify(op, /*verifyRecursively=*/false));
  });
}

class HugeVectorObserver : public RuleObserver {
public:
  explicit HugeVectorObserver(RuleContext &context) : RuleObserver(context) {
    context.program.payload()->walk(
        [&](mlir::Operation *op) { hasHugeVector = hasHugeVector || hugeResultOf(op); });
  }

  /// A vectorized op has the shape of its loops. That must be seen beforehand: patterns fold a
  /// matmul into one `vector.contract`, whose operands hide how much it unrolls to.
  bool beforeStep(const RunningStep &step) override {
    pending.reset();
    if (!isVectorizingStep(step.op))
      return true;
    std::optional<Sizes> sizes = vectorSizesOf(step.op, &step);
    for (mlir::Operation *root : step.operands[0].ops) {
      if (sizes && !sizes->values.empty()) {
        consider(step.op, root, sizes->values);
        continue;
      }
      root->walk([&](mlir::linalg::LinalgOp op) {
        llvm::SmallVector<std::int64_t> shape = op.getStaticLoopRanges();
        if (!pending && isHuge(shape) && canVectorize(op) && (sizes || !isDead(op)))
          consider(step.op, op, shape);
      });
    }
    return true;
  }

  void afterStep(const RunningStep &step, const StepResult &result) override {
    std::optional<Finding> finding = std::exchange(pending, std::nullopt);
    if (result.outcome != StepOutcome::Success)
      return;
    // Once there is such a vector, every later step makes more of them.
    for (mlir::Operation *op : result.created) {
      if (finding || hasHugeVector)
        break;
      mlir::VectorType vector = hugeResultOf(op);
      if (vector && !allVerify(result.created))
        return;
      if (vector)
        finding = describe(step.op, op, concat("makes a ", vector));
    }
    if (finding) {
      hasHugeVector = true;
      context.report(step.op, std::move(*finding));
    }
  }

private:
  void consider(mlir::Operation *step, mlir::Operation *target,
                llvm::ArrayRef<std::int64_t> shape) {
    if (!pending && isHuge(shape))
      pending = describe(step, target,
                         concat("turns the ", target->getName(), " into vector code over ",
                                shapeText(shape), " elements"));
  }

  Finding describe(mlir::Operation *step, mlir::Operation *payload, const std::string &deed) const {
    Finding finding{rule::kHugeVector, Severity::Warning, source.nameSpan(step),
                    concat(displayName(step), " ", deed,
                           ", which lowering unrolls piece by piece; tile first")};
    relate(finding, source.span(payload->getLoc()), "it comes from here");
    return finding;
  }

  bool hasHugeVector = false;
  std::optional<Finding> pending;
};

} // namespace

extern const Rule kHugeVectorRule{
    .id = rule::kHugeVector,
    .severity = Severity::Warning,
    .summary = "A step makes a vector of more than 2^20 elements.",
    .explanation = "Vectorizing does not tile: the whole op becomes one vector operation, which "
                   "lowering then unrolls until time or memory runs out. For a contraction, the "
                   "size that counts is the product of all its loops.",
    .broken = TLSP_EXAMPLE(R"(
    transform.structured.vectorize %mm : !transform.any_op)"),
    .repaired = TLSP_EXAMPLE(R"(
    %tile, %loops:2 = transform.structured.tile_using_for %mm tile_sizes [8, 8]
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    transform.structured.vectorize %tile : !transform.any_op)"),
    .watchRun = makeObserver<HugeVectorObserver>,
};

} // namespace tlsp
