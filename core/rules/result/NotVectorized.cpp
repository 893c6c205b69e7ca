#include "core/ir/ScriptOps.h"
#include "core/rules/causes/Preconditions.h"
#include "core/rules/result/Vectorizing.h"
#include "core/rules/support/Example.h"
#include "core/rules/support/Failures.h"
#include "core/rules/support/Wording.h"

#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"

namespace tlsp {

namespace {

/// `vectorize` fails on an op that it cannot do, but points at the payload and gives no reason.
std::optional<Prediction> predictFailure(RuleContext &context, const RunningStep &step) {
  if (!isTransformOp(step.op, "structured.vectorize"))
    return std::nullopt;
  Cause cause = findCause({context.source, step, nullptr}, [](const Attempt &attempt) {
    return whyNotVectorized(attempt.target, attempt.step.op);
  });
  if (cause.culprits.empty())
    return std::nullopt;
  Finding finding{rule::kNotVectorized, Severity::Error, context.source.nameSpan(step.op),
                  "vectorize fails on " + describeCause(context.source, step, cause)};
  cause.culprits.front().linkFrom(finding, context.source);
  return Prediction{Prediction::Effect::Fails, std::move(finding)};
}

class NotVectorizedObserver : public RuleObserver {
public:
  explicit NotVectorizedObserver(RuleContext &context)
      : RuleObserver(context), failures(watchFor(context, predictFailure)) {}

  bool beforeStep(const RunningStep &step) override { return failures->beforeStep(step); }

  void afterStep(const RunningStep &step, const StepResult &result) override {
    failures->afterStep(step, result);
    if (!isVectorizingStep(step.op) || result.outcome != StepOutcome::Success)
      return;
    // A later vectorizing step may be meant for what an earlier one left.
    if (step.op != pendingOp)
      pending.reset();
    pendingOp = step.op;
    if (!pending && !result.results.empty())
      pending = describeLeftovers(step.op, result.results[0].ops);
  }

  void afterRun(const RunSummary &summary) override {
    if (pending && summary.status == RunStatus::Applied)
      context.report(pendingOp, std::move(*pending));
  }

  std::vector<Finding *> heldFindings() override {
    return pending ? std::vector{&*pending} : std::vector<Finding *>();
  }

private:
  std::optional<Finding> describeLeftovers(mlir::Operation *step,
                                           llvm::ArrayRef<mlir::Operation *> roots) const {
    constexpr std::size_t kMostExplained = 8;
    Finding finding{rule::kNotVectorized, Severity::Warning, source.nameSpan(step), ""};
    OpCounts left;
    std::size_t count = 0;
    std::string firstReason;
    for (mlir::Operation *root : roots)
      root->walk([&](mlir::linalg::LinalgOp op) {
        left.add(op->getName().getStringRef());
        if (++count > kMostExplained)
          return;
        std::string why = whyNotVectorized(op, step);
        relate(finding, source.span(op->getLoc()),
               concat(op->getName(), " is left", why.empty() ? "" : ": ", why));
        if (firstReason.empty() && !why.empty())
          firstReason = count == 1 ? ": " + why : concat("; of the ", op->getName(), ", ", why);
      });
    if (count == 0)
      return std::nullopt;
    finding.message =
        concat(displayName(step), " leaves ", listOf(left.sorted()), " unvectorized", firstReason);
    return finding;
  }

  std::unique_ptr<StepObserver> failures;
  mlir::Operation *pendingOp = nullptr;
  std::optional<Finding> pending;
};

} // namespace

extern const Rule kNotVectorizedRule{
    .id = rule::kNotVectorized,
    .severity = Severity::Warning,
    .summary = "A structured op could not be vectorized.",
    .explanation =
        "`vectorize_children_and_apply_patterns` skips what it cannot do, and succeeds. The "
        "finding lists the ops that the script's last vectorizing step left, and why: most often a "
        "dynamic shape, from a tile size that does not divide the op's size. `vectorize` fails on "
        "such an op, which is an error.",
    .broken = TLSP_EXAMPLE(R"(
    %tile, %loops:2 = transform.structured.tile_using_for %mm tile_sizes [6, 8]
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    %vectorized = transform.structured.vectorize_children_and_apply_patterns %fn
      : (!transform.any_op) -> !transform.any_op)"),
    .repaired = TLSP_EXAMPLE(R"(
    %tile, %loops:2 = transform.structured.tile_using_for %mm tile_sizes [8, 8]
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    %vectorized = transform.structured.vectorize_children_and_apply_patterns %fn
      : (!transform.any_op) -> !transform.any_op)"),
    .turn = Turn::General,
    .watchRun = makeObserver<NotVectorizedObserver>,
};

} // namespace tlsp
