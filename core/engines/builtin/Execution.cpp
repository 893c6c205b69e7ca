#include "core/engines/builtin/RunState.h"
#include "core/engines/builtin/TrackingFailures.h"
#include "core/ir/MlirWording.h"
#include "core/ir/ScriptOps.h"
#include "core/trace/Activity.h"

#include "mlir/Dialect/Transform/IR/TransformOps.h"

namespace tlsp {

using Status = mlir::DiagnosedSilenceableFailure;

static constexpr std::size_t kMostMatchFailures = 8;

/// As opposed to through the steps inside it.
static bool mayChangePayloadItself(mlir::Operation *op) {
  if (llvm::isa<transform::AlternativesOp>(op))
    return true;
  return !knownOp(op).runsBody && !llvm::isa<transform::IncludeOp, transform::ForeachMatchOp>(op) &&
         !op->hasTrait<transform::PossibleTopLevelTransformOpTrait>() &&
         transform::doesModifyPayload(llvm::cast<transform::TransformOpInterface>(op));
}

static bool printsScript(const Frame &frame, const transform::TransformState &state) {
  auto holdsScript = [&](mlir::Operation *op) { return op->isAncestor(frame.op); };
  return llvm::isa<transform::PrintOp>(frame.op) &&
         (frame.operands.empty() ? holdsScript(state.getTopLevel())
                                 : llvm::any_of(frame.operands.front().ops, holdsScript));
}

/// As the interpreter's expensive checks would fail.
static Status refuseRepeated(mlir::Operation *op, const RepeatedPayload &repeated) {
  if (repeated.nested)
    return mlir::emitDefiniteFailure(op) << wording::kAncestorFirst;
  return mlir::emitSilenceableFailure(op)
         << wording::kRepeatedOperand << repeated.operand->getOperandNumber()
         << wording::kRepeatedEntity;
}

static void expectChanges(RunState &run, const Frame &frame) {
  llvm::SmallVector<mlir::Operation *> ops;
  for (const Payload &payload : frame.operands) {
    llvm::append_range(ops, payload.ops);
    llvm::append_range(ops, llvm::map_range(payload.values, ownerOf));
  }
  if (frame.operands.empty())
    ops.push_back(run.table.root());
  const KnownOp &known = knownOp(frame.op);
  run.table.expectChanges(ops, /*isLocal=*/!known.name.empty() && !known.takesWholeFunctions &&
                                   frame.op->getNumRegions() == 0);
}

static void noteChanges(RunState &run, Frame &frame, const transform::TransformState &state,
                        bool succeeded) {
  PayloadTable::Changes changes = run.table.update(frame.id);
  run.handles.noteRemoved(frame, state, changes.removed);
  run.trace.addInvalidated(frame.draft, run.handles.takeInvalidated());
  // Swapping the scope for its copy is no change beyond what the children did to that.
  if (llvm::isa<transform::AlternativesOp>(frame.op)) {
    if (!succeeded)
      frame.added = frame.removed = {};
    return;
  }
  for (mlir::Operation *op : changes.added)
    frame.added.add(op->getName().getStringRef());
  for (const PayloadTable::Removed &gone : changes.removed)
    frame.removed.add(gone.entry.name.getStringRef());
  frame.result.growth += std::ssize(changes.added) - std::ssize(changes.removed);
  llvm::append_range(frame.result.created, changes.added);
}

/// The interpreter checks typed results only after the hook returns, too late to blame the step.
static bool fitsItsType(mlir::OpResult handle, const Payload &payload) {
  if (auto type = llvm::dyn_cast<transform::TransformHandleTypeInterface>(handle.getType()))
    return mlir::succeeded(type.checkPayload(handle.getLoc(), payload.ops).checkAndReport());
  if (auto type = llvm::dyn_cast<transform::TransformParamTypeInterface>(handle.getType()))
    return mlir::succeeded(type.checkPayload(handle.getLoc(), payload.params).checkAndReport());
  return true;
}

static bool readResults(RunState &run, Frame &frame, const transform::TransformState &state,
                        const PendingApply &pending) {
  for (mlir::OpResult handle : frame.op->getResults()) {
    Payload payload = pending.result(handle.getResultNumber());
    auto isKnown = [&] {
      return llvm::all_of(payload.ops, [&](mlir::Operation *op) { return run.table.isAlive(op); });
    };
    if (!isKnown())
      run.table.catchUp();
    if (!isKnown()) {
      run.table.touch(run.table.root());
      noteChanges(run, frame, state, true);
      frame.draft.step.changedPayload = true;
    }
    payload = run.readable(std::move(payload));
    if (!fitsItsType(handle, payload))
      return false;
    frame.result.results[handle.getResultNumber()] = std::move(payload);
  }
  return true;
}

static void noteFailure(RunState &run, Frame &frame, Status &status, Failure &failure,
                        llvm::ArrayRef<MlirDiagnostic> said) {
  failure.definite = status.isDefiniteFailure();
  frame.result.outcome =
      failure.definite ? StepOutcome::DefiniteFailure : StepOutcome::SilenceableFailure;
  if (frame.inheritsFailure && !failure.definite)
    return;
  predictEffect(frame, failure);
  for (const auto &group : groupsOf(said, MlirDiagnostic::Kind::Error))
    llvm::append_range(failure.diagnostics, group);
  if (!failure.definite) {
    llvm::SmallVector<mlir::Diagnostic> diagnostics;
    status.takeDiagnostics(diagnostics);
    for (const mlir::Diagnostic &diagnostic : diagnostics)
      appendDiagnostic(failure.diagnostics, diagnostic, run.source);
    status = Status::silenceableFailure(std::move(diagnostics));
  }
  std::string &message = frame.draft.step.message;
  message =
      failure.diagnostics.empty() ? "MLIR gives no reason" : failure.diagnostics.front().message;
  if (failure.effect == FailureEffect::Fatal && run.result.run.status == RunStatus::Applied &&
      !failure.repeated && mayChangePayloadItself(frame.op))
    run.result.failedStep = {frame.id, run.source.statementSpan(frame.op)};
  if (failure.effect == FailureEffect::Fatal)
    run.endWith(RunStatus::Failed, frame.op,
                displayName(frame.op) + " failed on " + run.source.lineOf(frame.op) + ": " +
                    message);
  run.cutShort |= failure.repeated.has_value();
  frame.result.failure = std::move(failure);
}

static Status conclude(RunState &run, Frame &frame, transform::TransformState &state, Status status,
                       Failure &failure, const PendingApply *pending) {
  StepResult &result = frame.result;
  result.results.resize(frame.op->getNumResults());
  if (!run.halted && !status.isDefiniteFailure() && pending &&
      !readResults(run, frame, state, *pending)) {
    (void)status.silence();
    status = Status::definiteFailure();
    result.results.assign(frame.op->getNumResults(), {});
  }
  std::vector<MlirDiagnostic> said = run.takeDiagnostics();
  for (MlirDiagnostic::Kind kind : {MlirDiagnostic::Kind::Warning, MlirDiagnostic::Kind::Remark})
    for (const auto &group : groupsOf(said, kind))
      llvm::append_range(result.remarks, group);
  // Looking costs system calls, and ops that only match or navigate do not print.
  bool isQuiet = frame.matcher || frame.op->hasTrait<transform::NavigationTransformOpTrait>();
  if (run.options.takeOutput && (!isQuiet || llvm::isa<transform::PrintOp>(frame.op)))
    frame.draft.step.output = result.output = run.options.takeOutput();

  if (run.halted)
    result.outcome = run.outcomeOfHalt();
  else if (!status.succeeded())
    noteFailure(run, frame, status, failure, said);
  if (!run.halted && !status.isDefiniteFailure()) {
    for (auto [handle, payload] : llvm::zip(frame.op->getResults(), result.results)) {
      run.define(frame, handle, payload);
      run.trace.addDefinition(frame.draft, Association::Role::Result, handle, payload);
    }
  }
  result.changedPayload = frame.draft.step.changedPayload;
  result.payloadOps = run.table.size();
  for (StepObserver *observer : run.options.observers)
    observer->afterStep(frame, result);

  run.halted |= status.isDefiniteFailure();
  bool goesOn =
      status.succeeded() ||
      (result.failure && result.failure->suppressor == (frame.above ? frame.above->op : frame.op));
  if (mlir::Operation *terminator = frame.above ? terminatorAfter(frame.op) : nullptr;
      terminator && goesOn && !run.halted)
    checkTerminator(run, frame, terminator, state);
  return status;
}

Status execute(RunState &run, Frame &frame, transform::TransformState &state,
               PendingApply &pending) {
  Failure failure;
  if (run.program.inputs.runLine.expensiveChecks)
    failure.repeated = findRepeatedPayload(run.source, frame, frame.consumed);
  if (failure.repeated)
    return conclude(run, frame, state, refuseRepeated(frame.op, *failure.repeated), failure,
                    nullptr);

  run.sawScript |= printsScript(frame, state);
  bool modifies = mayChangePayloadItself(frame.op);
  bool restructures = modifies && !llvm::isa<transform::AnnotateOp>(frame.op);
  if (restructures)
    expectChanges(run, frame);
  frame.outerTrials = run.table.trials.size();
  auto erased = [&](mlir::Operation *op) {
    run.table.noteErased(op);
    run.handles.noteErased(op);
  };
  auto replacing = [&](mlir::Operation *op, llvm::function_ref<mlir::Operation *()> find) {
    run.handles.noteReplacing(state, op, find);
  };
  auto replacementNotFound = [&](mlir::Value handle, mlir::Operation *replaced,
                                 mlir::ValueRange with) {
    failure.tracking.push_back(describeTrackingFailure(run.source, frame, handle, replaced, with));
  };
  // Most patterns of a greedy rewrite do not match, which is not why such a step fails.
  bool triesPatterns = frame.op->getNumRegions() != 0 || knownOp(frame.op).takesWholeFunctions;
  auto matchFailed = [&](mlir::Location at, llvm::function_ref<void(mlir::Diagnostic &)> word) {
    if (triesPatterns || failure.matchFailures.size() >= kMostMatchFailures)
      return;
    mlir::Diagnostic reason(at, mlir::DiagnosticSeverity::Remark);
    word(reason);
    appendDiagnostic(failure.matchFailures, reason, run.source);
  };
  std::uint64_t fingerprint = run.table.fingerprint();
  auto started = std::chrono::steady_clock::now();
  bool wasObserving = std::exchange(Activity::current().isObserving, false);
  PendingApply::Applied applied =
      pending.apply({erased, replacing, replacementNotFound, matchFailed});
  Activity::current().isObserving = wasObserving;
  frame.own = std::chrono::steady_clock::now() - started - frame.overhead;
  frame.draft.step.microseconds = frame.own / std::chrono::microseconds(1);
  if (!applied.failedByTracking)
    failure.tracking.clear();

  run.table.trials.resize(frame.outerTrials);
  if (restructures)
    noteChanges(run, frame, state, applied.status.succeeded());
  else if (modifies)
    for (mlir::Operation *annotated : frame.operands.front().ops)
      run.table.noteAttributes(annotated);
  if (modifies) {
    frame.draft.step.changedPayload = run.table.fingerprint() != fingerprint;
    frame.draft.step.changedNothing = !frame.draft.step.changedPayload;
  }
  return conclude(run, frame, state, std::move(applied.status), failure, &pending);
}

} // namespace tlsp
