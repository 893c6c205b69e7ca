#include "core/rules/RuleContext.h"
#include "core/rules/support/Passes.h"
#include "core/trace/Activity.h"

namespace tlsp {

namespace {

/// Keeps the step that has blown the payload up where the front can read it after the job's death.
class GrowthObserver : public RuleObserver {
public:
  using RuleObserver::RuleObserver;

  /// Before each step, since a job that goes on from a checkpoint starts with a blank record.
  bool beforeStep(const RunningStep &step) override {
    constexpr std::int64_t kFewestOps = 1000;
    if (step.matcher)
      return true;
    std::int64_t added = growths.lookup(largest);
    // Later steps may have shrunk the payload again, or outgrown this one bit by bit.
    if (added >= kFewestOps && 2 * added >= std::max(size, peak) && 2 * size >= peak)
      Activity::current().noteGrowth(source.nameSpan(largest), stepName(largest),
                                     std::max<std::int64_t>(peak - added, 0), peak);
    else
      Activity::current().growth.to = 0;
    return true;
  }

  void afterStep(const RunningStep &step, const StepResult &result) override {
    size = static_cast<std::int64_t>(result.payloadOps);
    if (result.growth == 0)
      return;
    std::int64_t added = growths[step.op] += result.growth;
    if (added >= growths.lookup(largest)) {
      largest = step.op;
      peak = size;
    }
  }

private:
  /// Over all the executions of a script op.
  llvm::DenseMap<mlir::Operation *, std::int64_t> growths;
  mlir::Operation *largest = nullptr;
  /// The payload's size after the last execution of `largest`, and now.
  std::int64_t peak = 0;
  std::int64_t size = 0;
};

} // namespace

// Found by core/jobs, which stops the run.
extern const Rule kTimeoutRule{
    .id = rule::kTimeout,
    .summary = "A run went past its time limit.",
    .explanation =
        "The finding is on the step that was running. The usual causes are patterns in one "
        "`transform.apply_patterns` that undo each other, which belong in separate steps, and "
        "unrolling a vector that was never tiled. If an earlier step has made at least 1,000 ops "
        "and half of the payload, it is named, and gets a warning. If the script is simply slow, "
        "raise the limit "
        "with `--timeout`.",
    .watchRun = makeObserver<GrowthObserver>,
};

} // namespace tlsp
