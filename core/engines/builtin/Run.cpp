#include "core/engines/builtin/Run.h"

#include "core/engines/builtin/Preparation.h"
#include "core/engines/builtin/RunState.h"
#include "core/ir/ScriptOps.h"
#include "core/source/Assert.h"
#include "core/trace/Activity.h"

#include "mlir/Dialect/Transform/IR/TransformOps.h"
#include "llvm/Support/SaveAndRestore.h"

namespace tlsp {
namespace {

using Status = mlir::DiagnosedSilenceableFailure;

/// Takes each step from the interpreter through admission and execution.
class StepDriver final : public InterpreterHooks {
public:
  StepDriver(const Program &program, Run &owner) : run(program, owner), lastId(run.options.base) {}

  RunResult applyEntries(mlir::Operation *root) {
    const Program &program = run.program;
    Interception interception(program.context, *this);
    if (run.options.onPause) {
      Activity::current().isObserving = true;
      run.options.onPause({nullptr, lastId, {}, [](std::span<const TextMove>) {}});
      Activity::current().isObserving = false;
    }
    run.result.run = {RunStatus::Applied, "", run.source.nameSpan(program.entries.front())};
    for (mlir::Operation *entry : program.entries) {
      bool applied = mlir::succeeded(
          transform::applyTransforms(root, llvm::cast<transform::TransformOpInterface>(entry),
                                     bindTrailingArguments(program, root),
                                     transform::TransformOptions().enableExpensiveChecks(false),
                                     /*enforceToplevelTransformOp=*/false));
      std::vector<MlirDiagnostic> said = run.takeDiagnostics();
      if (applied)
        continue;
      if (run.result.run.status == RunStatus::Applied)
        reportRefusedEntry(entry, said);
      break;
    }
    run.result.matchesUpstream = program.isWhole() && !run.cutShort;
    return std::move(run.result);
  }

  bool hasUnsafeOperand(mlir::Operation *op) override {
    return llvm::any_of(op->getOperands(),
                        [&](mlir::Value handle) { return run.handles.isUnsafe(handle); });
  }

  Status step(mlir::Operation *op, transform::TransformState &state,
              PendingApply &pending) override {
    if (run.halted)
      return unwind(op, top);
    if (top && skipsAttempt(run, *top, op, state)) {
      ++lastId;
      return pending.applyUnwatched();
    }
    // Not by a scope: a job that starts from a checkpoint has its activity elsewhere.
    Activity::current().isObserving = !run.options.timesObservers;
    Status status = observe(op, state, pending);
    Activity::current().isObserving = false;
    return status;
  }

private:
  Status observe(mlir::Operation *op, transform::TransformState &state, PendingApply &pending) {
    auto entered = std::chrono::steady_clock::now();
    Frame frame;
    frame.id = ++lastId;
    frame.op = op;
    frame.parent = frame.above = top;
    enterParent(run, frame, state);
    std::uint32_t iteration = top ? top->blocks - 1 : 0;
    ActivityScope activity(run.source.nameSpan(op), run.source.statementSpan(op), writtenName(op),
                           frame.id, iteration, sequenceName(op));
    frame.draft = run.trace.begin(frame, top ? &top->draft : nullptr, iteration);
    if (top && !op->getPrevNode())
      defineArguments(frame, state);
    llvm::SaveAndRestore nesting(top, &frame);

    Status status =
        admit(run, frame, state) ? execute(run, frame, state, pending) : Status::definiteFailure();
    leaveParent(run, frame);
    if (run.options.onPause && frame.above && !frame.above->above && status.succeeded() &&
        !run.halted)
      pause(frame, state);
    if (frame.above)
      frame.above->overhead += std::chrono::steady_clock::now() - entered - frame.own;
    else
      run.result.run.microseconds += frame.own / std::chrono::microseconds(1);
    if (!run.halted)
      return status;
    (void)status.silence();
    return unwind(op, frame.above);
  }

  void defineArguments(Frame &frame, const transform::TransformState &state) {
    for (mlir::Value argument : frame.op->getBlock()->getArguments()) {
      Payload payload = run.readable(mappedPayload(state, argument));
      run.define(frame, argument, payload);
      run.trace.addDefinition(frame.draft, Association::Role::Argument, argument, payload);
    }
  }

  void pause(Frame &frame, const transform::TransformState &state) {
    if (run.sawScript || !frame.op->getNextNode() || terminatorAfter(frame.op))
      return;
    auto isAsDefined = [&](mlir::Value handle) {
      HandleTracker::Identities given = run.asDefined.lookup(handle);
      // The results of the last step are not mapped yet.
      return handleKind(handle.getType()) == HandleKind::Param ||
             (!given.empty() && (handle.getDefiningOp() == frame.op ||
                                 (!run.handles.isUnsafe(handle) &&
                                  given == run.handles.identify(mappedPayload(state, handle)))));
    };
    auto follow = [&](std::span<const TextMove> moves) {
      Activity::Frame &entry = Activity::current().frames.front();
      moveSpans(entry.name, moves);
      moveSpans(entry.statement, moves);
      moveSpans(frame.above->draft.step, moves);
      moveSpans(run.result, moves);
      run.handles.follow(moves);
      run.trace.forgetSpans();
    };
    run.options.onPause({frame.op, lastId, isAsDefined, follow});
  }

  /// `collect_matching` crashes on a definite failure, so its matcher says no until it returns.
  static Status unwind(mlir::Operation *op, const Frame *above) {
    for (; above; above = above->above)
      if (llvm::isa<transform::CollectMatchingOp>(above->op))
        return mlir::emitSilenceableFailure(op) << "the run has ended";
    return Status::definiteFailure();
  }

  void reportRefusedEntry(mlir::Operation *entry, std::vector<MlirDiagnostic> said) {
    run.endWith(RunStatus::Failed, entry,
                said.empty() ? "the interpreter refused the entry point" : said.front().message);
    StepResult result{StepOutcome::DefiniteFailure,
                      Failure{.definite = true, .diagnostics = std::move(said)}};
    for (StepObserver *observer : run.options.observers)
      observer->afterStep({.id = ++lastId, .op = entry}, result);
  }

  RunState run;
  StepId lastId;
  Frame *top = nullptr;
};

} // namespace

Run::Run(const Program &program)
    : program(program), root(preparePayload(program, refusal)), table(program.payload()),
      printer(program, table) {}

RunResult Run::execute() {
  precondition(root && !program.entries.empty(), "the script has a root and an entry point");
  Activity::current().phase = Activity::Phase::Running;
  return StepDriver(program, *this).applyEntries(root);
}

} // namespace tlsp
