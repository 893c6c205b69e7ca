#pragma once

#include "core/findings/Finding.h"
#include "core/ir/Invalidation.h"
#include "core/trace/Trace.h"

#include "mlir/IR/Operation.h"

namespace tlsp {

/// The ops, values or parameters that a handle holds; only the list of its kind is filled.
struct Payload {
  llvm::SmallVector<mlir::Operation *, 2> ops;
  llvm::SmallVector<mlir::Value, 1> values;
  llvm::SmallVector<mlir::Attribute, 1> params;

  std::size_t size() const { return ops.size() + values.size() + params.size(); }
  bool empty() const { return size() == 0; }
};

/// A script op that is being executed.
struct RunningStep {
  StepId id = kNoStep;
  mlir::Operation *op = nullptr;
  /// The step whose region or callee this one lies in; null for the entry point.
  const RunningStep *parent = nullptr;
  /// The matcher of a `foreach_match` or `collect_matching` that it runs under, or null.
  mlir::Operation *matcher = nullptr;
  /// What each operand held at the start. Once the op has run, the pointers may dangle.
  llvm::SmallVector<Payload, 2> operands;
  /// Whether a driver ran it. Its payload ops then have only a name and a location, and its values
  /// and parameters are null.
  bool hasStandIns = false;
};

struct StaleUse {
  mlir::OpOperand *use = nullptr;
  /// Not certain if the interpreter would not notice and the payload happens to be intact: it was
  /// consumed inside another sequence by an op that kept it. The run goes on then.
  Invalidation invalidation;
};

/// A consumed handle that lists one op or value twice, or an op before one inside it.
struct RepeatedPayload {
  mlir::OpOperand *operand = nullptr;
  PayloadNote first;
  /// Set if the trouble is nesting.
  std::optional<PayloadNote> nested;
};

/// An op that was replaced while a live handle held it, with nothing fit to take its place there.
struct TrackingFailure {
  mlir::Value handle;
  /// The use after the step that keeps the handle alive; may be null.
  mlir::OpOperand *laterUse = nullptr;
  PayloadNote replaced;
  /// What defines the new values: an op each, or `opName` empty for a block argument.
  std::vector<PayloadNote> replacements;
  /// Whether the search looked through a cast.
  bool throughCast = false;
};

/// What becomes of a step's failure.
enum class FailureEffect : std::uint8_t {
  /// It fails the run.
  Fatal,
  /// `failures(suppress)` hides it.
  Suppressed,
  /// It only makes a matcher, or one of `alternatives`, say no.
  Rejection,
};

struct Failure {
  bool definite = false;
  FailureEffect effect = FailureEffect::Fatal;
  /// The op with `failures(suppress)`.
  mlir::Operation *suppressor = nullptr;
  /// MLIR's errors, each followed by its notes. Empty if the step failed without a word.
  std::vector<MlirDiagnostic> diagnostics;
  /// The first few reasons that the step gave to `notifyMatchFailure`, which MLIR does not print.
  std::vector<MlirDiagnostic> matchFailures;
  /// The cause, where the run knows better than those.
  std::optional<RepeatedPayload> repeated;
  std::vector<TrackingFailure> tracking;
};

/// What a step did. Its pointers are valid during the call that it is passed to.
struct StepResult {
  StepOutcome outcome = StepOutcome::Success;
  /// Set on the step where a failure starts, not on those that pass it on.
  std::optional<Failure> failure;
  /// What each result holds; all are empty after a definite failure.
  llvm::SmallVector<Payload, 2> results;
  /// The payload ops that it made itself, outermost first; those of its children are not listed.
  std::vector<mlir::Operation *> created;
  /// Whether it or a child changed the payload, in place too. With a driver: whether it may have.
  bool changedPayload = false;
  /// By how many ops it made the payload grow itself, and the size after it. 0 with a driver.
  std::int64_t growth = 0;
  std::size_t payloadOps = 0;
  /// MLIR's remarks and warnings, each followed by its notes.
  std::vector<MlirDiagnostic> remarks;
  /// What it printed.
  std::string output;
};

/// Watches a run. An observer reads the script and the payload, and changes neither.
class StepObserver {
public:
  virtual ~StepObserver() = default;

  /// Called once the step's operands are known to be alive. An observer that knows the step would
  /// crash may report that and return false: the run then fails here, with no call of `afterStep`.
  virtual bool beforeStep(const RunningStep &) { return true; }
  /// Children end before their parents.
  virtual void afterStep(const RunningStep &, const StepResult &) {}
  /// The run has judged whether the operands of `op`, a step or a terminator, are alive.
  /// `inside` is the step whose block it lies in.
  virtual void checkedOperands(mlir::Operation * /*op*/, const RunningStep * /*inside*/,
                               llvm::ArrayRef<StaleUse> /*stale*/) {}
  /// A matcher of `step` has tried one candidate. `rejectedBy` is null if it accepted, and
  /// `candidate` if a driver ran it.
  virtual void triedMatcher(const RunningStep & /*step*/, mlir::Operation * /*matcher*/,
                            mlir::Operation * /*candidate*/, mlir::Operation * /*rejectedBy*/) {}
  /// Most attempts in a library of matchers end at once, on an op of the wrong kind. Once a matcher
  /// has rejected an op like that, later such attempts are not steps: they are only counted, and
  /// told of here when `step` ends.
  virtual void skippedAttempts(const RunningStep & /*step*/, mlir::Operation * /*matcher*/,
                               std::size_t /*count*/) {}
  /// Whether it needs those as steps all the same.
  virtual bool watchesEveryAttempt() const { return false; }

  /// The findings that it keeps for later. An edit of the script moves them, so between steps an
  /// observer keeps places in the text in no other form.
  virtual std::vector<Finding *> heldFindings() { return {}; }

  /// Not called if the job dies.
  virtual void afterRun(const RunSummary &) {}
};

} // namespace tlsp
