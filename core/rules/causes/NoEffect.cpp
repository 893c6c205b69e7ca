#include "core/rules/causes/Shortfalls.h"
#include "core/rules/support/Example.h"
#include "core/rules/support/OpSketch.h"
#include "core/rules/support/Passes.h"
#include "core/rules/support/Wording.h"

#include "llvm/ADT/MapVector.h"

namespace tlsp {

namespace {

class NoEffectObserver : public RuleObserver {
public:
  using RuleObserver::RuleObserver;

  bool beforeStep(const RunningStep &step) override {
    shortfall = step.matcher || step.operands.empty() ? nullptr : shortfallOf(step.op);
    pending.reset();
    if (shortfall && !shortfall->isAfterwards && !settled.contains(step.op))
      pending = examine(step, step.operands.front().ops);
    return true;
  }

  void afterStep(const RunningStep &step, const StepResult &result) override {
    // No op that has a shortfall runs steps of its own.
    if (shortfall && result.outcome == StepOutcome::Success && !settled.contains(step.op) &&
        !step.operands.front().empty())
      conclude(step, shortfall->isAfterwards ? examine(step, result.results.front().ops)
                                             : std::move(pending));
    shortfall = nullptr;
  }

  void afterRun(const RunSummary &summary) override {
    // Past the place where a run stopped, a later call might have had work to do.
    if (summary.status == RunStatus::Applied)
      for (auto &[op, finding] : idle)
        if (!settled.contains(op))
          context.report(op, std::move(finding));
  }

  std::vector<Finding *> heldFindings() override {
    std::vector<Finding *> held;
    for (auto &[op, finding] : idle)
      held.push_back(&finding);
    return held;
  }

private:
  std::optional<Finding> examine(const RunningStep &step,
                                 llvm::ArrayRef<mlir::Operation *> targets) const {
    bool isPart = shortfall->extent == Shortfall::Extent::Part;
    std::optional<Finding> finding;
    for (mlir::Operation *target : targets) {
      std::string why = shortfall->explain({source, step, target});
      if (why.empty() && !isPart)
        return std::nullopt;
      if (why.empty() || finding)
        continue;
      finding = {
          rule::kNoEffect, Severity::Warning, source.nameSpan(step.op),
          concat(stepName(step.op), isPart ? " falls short on " : " does nothing to ",
                 targets.size() == 1 ? concat("the ", target->getName()) : anOp(target->getName()),
                 ": ", why)};
      OpSketch(target).linkFrom(*finding, source);
      if (isPart)
        break;
    }
    return finding;
  }

  void conclude(const RunningStep &step, std::optional<Finding> finding) {
    bool isPart = shortfall->extent == Shortfall::Extent::Part;
    // A step of the entry point runs once, so there is no need to wait.
    bool isFinal = isPart || (step.parent && !step.parent->parent);
    if (finding && !isFinal) {
      idle.try_emplace(step.op, std::move(*finding));
      return;
    }
    if (finding || !isPart)
      settled.insert(step.op);
    if (finding && !context.hasFinding(step.op))
      context.report(step.op, std::move(*finding));
  }

  /// Of the step that is running.
  const Shortfall *shortfall = nullptr;
  std::optional<Finding> pending;
  /// The steps that have been reported, or have had something to do.
  llvm::DenseSet<mlir::Operation *> settled;
  llvm::MapVector<mlir::Operation *, Finding> idle;
};

} // namespace

extern const Rule kNoEffectRule{
    .id = rule::kNoEffect,
    .severity = Severity::Warning,
    .summary = "A step succeeds and does nothing, or only part of its job.",
    .explanation =
        "Many steps pass by what they cannot handle, and say nothing: hoisting leaves an "
        "accumulator that is a tensor or lies behind a subview, `multibuffer` a buffer with a user "
        "outside the loop, `promote` an operand that is no subview, `fuse` a producer behind a "
        "reshape. The message gives the cause. A step that has nothing to do is reported only if "
        "that holds for every op that it is given. Clean-ups, such as `apply_cse`, `apply_licm` "
        "and "
        "patterns, are never reported: `--trace` and the editor mark them when they change "
        "nothing.",
    .broken = TLSP_EXAMPLE(R"(
    %tile, %loop = transform.structured.tile_using_for %mm tile_sizes [24]
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    %padded, %pads, %copies = transform.structured.pad %tile {padding_dimensions = [1]}
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op))"),
    .repaired = TLSP_EXAMPLE(R"(
    %tile, %loop = transform.structured.tile_using_for %mm tile_sizes [24]
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    %padded, %pads, %copies = transform.structured.pad %tile {padding_dimensions = [0]}
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op))"),
    .turn = Turn::General,
    .watchRun = makeObserver<NoEffectObserver>,
};

} // namespace tlsp
