#include "core/run/Run.h"

#include "core/ir/Activity.h"
#include "core/ir/Diagnostics.h"
#include "core/ir/ScriptOps.h"
#include "core/run/Bindings.h"
#include "core/run/FailureFate.h"
#include "core/run/Frame.h"
#include "core/run/HandleTracker.h"
#include "core/run/Interception.h"
#include "core/run/LostTrack.h"
#include "core/run/TraceRecorder.h"

#include "mlir/Dialect/Transform/IR/TransformOps.h"
#include "llvm/Support/SaveAndRestore.h"

#include <chrono>

namespace tlsp {
namespace {

namespace transform = mlir::transform;
using Status = mlir::DiagnosedSilenceableFailure;
using Clock = std::chrono::steady_clock;
using Role = Holding::Role;
using DiagnosticKind = MlirDiagnostic::Kind;

class Runner final : public InterpreterHooks {
public:
  Runner(const Program &program, PayloadTable &table, const RunOptions &options)
      : program(program), source(program.source), table(table), options(options),
        handles(source, table), trace(source, table, options.onStep),
        capture(program.context, source), lastId(options.base) {}

  RunResult run(mlir::Operation *root) {
    Interception interception(program.context, *this);
    outcome.summary = {RunStatus::Applied, "", source.nameSpan(program.entries.front())};
    for (mlir::Operation *entry : program.entries) {
      bool applied = mlir::succeeded(
          transform::applyTransforms(root, llvm::cast<transform::TransformOpInterface>(entry),
                                     bindTrailingArguments(program, root),
                                     transform::TransformOptions().enableExpensiveChecks(false),
                                     /*enforceToplevelTransformOp=*/false));
      std::vector<MlirDiagnostic> said = takeDiagnostics();
      if (applied)
        continue;
      if (outcome.summary.status == RunStatus::Applied)
        reportRefusedEntry(entry, said);
      break;
    }
    return std::move(outcome);
  }

  bool hasUnsafeOperand(mlir::Operation *op) override {
    return llvm::any_of(op->getOperands(),
                        [&](mlir::Value handle) { return handles.isUnsafe(handle); });
  }

  Status step(mlir::Operation *op, transform::TransformState &state,
              PendingApply &pending) override {
    if (halted)
      return unwind(op, top);
    Clock::time_point entered = Clock::now();
    Frame frame;
    frame.id = ++lastId;
    frame.op = op;
    frame.parent = frame.above = top;
    enterParent(frame, state);
    std::uint32_t iteration = top ? top->blocks - 1 : 0;
    ActivityScope activity(source.nameSpan(op), source.statementSpan(op), writtenName(op), frame.id,
                           iteration, sequenceName(op));
    frame.draft = trace.begin(frame, top ? &top->draft : nullptr, iteration);
    if (top && !op->getPrevNode())
      defineArguments(frame, state);

    llvm::SaveAndRestore nesting(top, &frame);
    Clock::duration own{};
    Status status =
        admit(frame, state) ? execute(frame, state, pending, own) : Status::definiteFailure();
    leaveParent(frame);
    if (options.onPause && frame.above && !frame.above->above && status.succeeded() && !halted)
      pause(frame, state);
    if (frame.above)
      frame.above->overhead += Clock::now() - entered - own;
    else
      outcome.summary.microseconds += microseconds(own);
    if (!halted)
      return status;
    (void)status.silence();
    return unwind(op, frame.above);
  }

private:
  static std::uint64_t microseconds(Clock::duration time) {
    return std::chrono::duration_cast<std::chrono::microseconds>(time).count();
  }

  std::vector<MlirDiagnostic> takeDiagnostics() {
    constexpr std::size_t kMostKept = 20000;
    std::vector<MlirDiagnostic> said = capture.take();
    if (outcome.diagnostics.size() < kMostKept)
      llvm::append_range(outcome.diagnostics, said);
    return said;
  }

  void define(const Frame &frame, mlir::Value handle, const Payload &payload) {
    handles.define(handle, payload);
    sawScript |= llvm::any_of(payload.ops, [&](mlir::Operation *op) { return !table.find(op); });
    if (options.onPause && frame.above && !frame.above->above)
      asDefined[handle] = handles.identify(payload);
  }

  void pause(const Frame &frame, const transform::TransformState &state) {
    if (sawScript || !frame.op->getNextNode() || terminatorAfter(frame.op))
      return;
    auto isAsDefined = [&](mlir::Value handle) {
      HandleTracker::Identities given = asDefined.lookup(handle);
      // The results of the last step are not mapped yet.
      return handleKind(handle.getType()) == HandleKind::Param ||
             (!given.empty() && (handle.getDefiningOp() == frame.op ||
                                 (!handles.isUnsafe(handle) &&
                                  given == handles.identify(mappedPayload(state, handle)))));
    };
    options.onPause({frame.op, lastId, isAsDefined});
  }

  // Ending the run.

  /// Only the first cause counts.
  void endWith(RunStatus status, mlir::Operation *op, std::string reason) {
    if (outcome.summary.status != RunStatus::Applied)
      return;
    outcome.summary.status = status;
    outcome.summary.reason = std::move(reason);
    outcome.summary.stoppedAt = source.nameSpan(op);
  }

  std::string where(mlir::Operation *op) const {
    return source.describeLine(source.nameSpan(op), {});
  }

  bool halt(Frame &frame, RunStatus status, mlir::Operation *op, const std::string &reason) {
    endWith(status, op, reason);
    halted = outcome.cutShort = true;
    if (op == frame.op) {
      frame.result.outcome =
          status == RunStatus::Failed ? StepOutcome::DefiniteFailure : StepOutcome::Stopped;
      frame.draft.step.message = reason;
    }
    return false;
  }

  /// `collect_matching` crashes on a definite failure, so its matcher says no until it returns.
  static Status unwind(mlir::Operation *op, const Frame *above) {
    for (; above; above = above->above)
      if (llvm::isa<transform::CollectMatchingOp>(above->op))
        return mlir::emitSilenceableFailure(op) << "the run has ended";
    return Status::definiteFailure();
  }

  void reportRefusedEntry(mlir::Operation *entry, std::vector<MlirDiagnostic> said) {
    endWith(RunStatus::Failed, entry,
            said.empty() ? "the interpreter refused the entry point" : said.front().message);
    StepResult result{StepOutcome::DefiniteFailure,
                      Failure{.definite = true, .diagnostics = std::move(said)}};
    for (StepObserver *observer : options.observers)
      observer->afterStep({.id = ++lastId, .op = entry}, result);
  }

  // A step's place under its parent.

  void enterParent(Frame &frame, const transform::TransformState &state) {
    Frame *parent = frame.above;
    if (!parent)
      return;
    if (!frame.op->getPrevNode() || parent->blocks == 0) {
      ++parent->blocks;
      if (llvm::isa<transform::ForeachMatchOp, transform::CollectMatchingOp>(parent->op))
        startCallee(*parent, frame.op->getBlock(), state);
      else if (llvm::isa<transform::AlternativesOp>(parent->op))
        startAlternative(*parent, frame.op->getBlock(), state);
    }
    frame.matcher = parent->tryingMatcher ? parent->tryingMatcher : parent->matcher;
  }

  void startAlternative(Frame &alternatives, mlir::Block *body,
                        const transform::TransformState &state) {
    // The copies of a failed alternative are gone, and the new ones may have their addresses.
    table.trials.resize(alternatives.outerTrials);
    table.update(alternatives.id);
    alternatives.added = alternatives.removed = {};
    Payload originals = alternatives.operands.empty() ? Payload{.ops = {state.getTopLevel()}}
                                                      : alternatives.operands.front();
    Payload copies = mappedPayload(state, body->getArgument(0));
    for (auto [copy, original] : llvm::zip(copies.ops, originals.ops))
      table.trials.emplace_back(copy, original);
    table.update(alternatives.id);
  }

  void defineArguments(Frame &frame, const transform::TransformState &state) {
    for (mlir::Value argument : frame.op->getBlock()->getArguments()) {
      Payload payload = readable(mappedPayload(state, argument));
      define(frame, argument, payload);
      trace.addDefinition(frame.draft, Role::Argument, argument, payload);
    }
  }

  static mlir::Operation *terminatorAfter(mlir::Operation *op) {
    mlir::Operation *next = op->getNextNode();
    return next && next->hasTrait<mlir::OpTrait::IsTerminator>() ? next : nullptr;
  }

  void leaveParent(Frame &frame) {
    Step &record = frame.draft.step;
    record.outcome = frame.result.outcome;
    record.payloadOps = static_cast<std::uint32_t>(table.size());
    if (frame.draft.mostItems) {
      record.added = frame.added.sorted();
      record.removed = frame.removed.sorted();
    }
    bool failed = record.outcome != StepOutcome::Success;
    bool changed = record.changedPayload;
    trace.finish(frame.op, std::move(frame.draft));

    Frame *parent = frame.above;
    if (!parent)
      return;
    parent->added.add(frame.added);
    parent->removed.add(frame.removed);
    parent->draft.step.changedPayload |= changed;
    if (failed &&
        (frame.result.outcome != StepOutcome::SilenceableFailure || !parentAbsorbsFailure(frame)))
      parent->inheritsFailure = true;
    if (frame.matcher && frame.result.failure)
      for (Frame *matching = parent; matching; matching = matching->above)
        if (matching->tryingMatcher)
          matching->rejectedBy = frame.op;
    if (isMatcherStatement(frame) && (failed || halted || terminatorAfter(frame.op)))
      endAttempt(*parent, failed ? frame.op : nullptr);
  }

  void endAttempt(Frame &matching, mlir::Operation *failedStatement) {
    mlir::Operation *matcher = std::exchange(matching.tryingMatcher, nullptr);
    if (!matching.matcher)
      trace.endMatcherAttempt(!failedStatement || halted);
    if (halted)
      return;
    mlir::Operation *rejectedBy =
        failedStatement && matching.rejectedBy ? matching.rejectedBy : failedStatement;
    for (StepObserver *observer : options.observers)
      observer->triedMatcher(matching, matcher, matching.candidate, rejectedBy);
    noteVerdict(matching, matcher, /*accepted=*/!failedStatement);
  }

  // Before a step.

  /// Leaves out pointers that may not be read: some ops return ones that they have erased.
  Payload readable(Payload payload) const {
    llvm::erase_if(payload.ops, [&](mlir::Operation *op) { return !table.isAlive(op); });
    llvm::erase_if(payload.values, [](mlir::Value value) { return !value; });
    llvm::erase_if(payload.params, [](mlir::Attribute parameter) { return !parameter; });
    return payload;
  }

  /// Whether the run may not start `op` for what is known of it, or of the patterns in it.
  bool stopsAt(Frame &frame, mlir::Operation *op) {
    auto blocker = program.blockers.find(op);
    bool hasError = options.hasError && options.hasError(op);
    if (hasError || blocker != program.blockers.end()) {
      halt(frame, hasError ? RunStatus::Failed : RunStatus::Unavailable, op,
           blocker != program.blockers.end() ? blocker->second : where(op) + " has an error");
      frame.result.outcome = StepOutcome::Stopped;
      frame.draft.step.message = outcome.summary.reason;
      return true;
    }
    if (!runsItsBody(op) && !op->hasTrait<transform::PossibleTopLevelTransformOpTrait>())
      for (mlir::Region &region : op->getRegions())
        for (mlir::Operation &inner : region.getOps())
          if (stopsAt(frame, &inner))
            return true;
    return false;
  }

  bool reportStale(Frame &frame, mlir::Operation *op, const RunningStep *inside,
                   const HandleTracker::Verdict &verdict) {
    for (StepObserver *observer : options.observers)
      observer->checkedOperands(op, inside, verdict.stale);
    if (!verdict.stops)
      return true;
    const StaleUse &first = verdict.stale.front();
    return halt(frame, RunStatus::Failed, op,
                source.name(first.use->get()) + " is stale on " + where(op) + ": " +
                    describeDeath(source, first.use->get(), first.death));
  }

  bool isRecursive(const Frame &frame) const {
    if (frame.op->getPrevNode() || !frame.above || frame.op->getParentOp() == frame.above->op)
      return false;
    for (const Frame *outer = frame.above; outer; outer = outer->above)
      if (outer->op->getBlock() == frame.op->getBlock())
        return true;
    return false;
  }

  bool admit(Frame &frame, const transform::TransformState &state) {
    if (isRecursive(frame))
      return halt(frame, RunStatus::Failed, frame.above->op,
                  displayName(frame.above->op) + " on " + where(frame.above->op) + " is recursive");
    for (mlir::Value handle : frame.op->getOperands())
      frame.operands.push_back(handles.isUnsafe(handle) ? Payload()
                                                        : readable(mappedPayload(state, handle)));
    frame.consumed = consumedOperands(frame.op);
    for (mlir::OpOperand &operand : frame.op->getOpOperands())
      if (!handles.isUnsafe(operand.get()))
        trace.addUse(frame.draft, Role::Operand, operand,
                     frame.operands[operand.getOperandNumber()],
                     llvm::is_contained(frame.consumed, &operand));
    if (stopsAt(frame, frame.op))
      return false;

    HandleTracker::Verdict verdict = handles.checkAndConsume(frame, state, frame.consumed);
    trace.addKilled(frame.draft, handles.takeKilled());
    if (!reportStale(frame, frame.op, frame.parent, verdict))
      return false;
    // No step runs in a block that only yields, so this is the last chance to check it.
    for (mlir::Region &region : frame.op->getRegions())
      if (runsItsBody(frame.op) && region.hasOneBlock() && llvm::hasSingleElement(region.front()) &&
          !reportStale(frame, &region.front().back(), &frame,
                       handles.checkOperands(&region.front().back(), state)))
        return false;
    for (StepObserver *observer : options.observers)
      if (!observer->beforeStep(frame))
        return halt(frame, RunStatus::Failed, frame.op,
                    displayName(frame.op) + " on " + where(frame.op) + " cannot be applied");
    return true;
  }

  // The step itself.

  /// As the interpreter's expensive checks would fail.
  static Status refuseRepeated(mlir::Operation *op, const RepeatedPayload &repeated) {
    if (repeated.nested)
      return mlir::emitDefiniteFailure(op)
             << "transform operation consumes a handle pointing to an "
                "ancestor payload operation before its descendant";
    return mlir::emitSilenceableFailure(op)
           << "a handle passed as operand #" << repeated.operand->getOperandNumber()
           << " and consumed by this operation points to a payload entity more than once";
  }

  void touchOperands(const Frame &frame) {
    for (const Payload &payload : frame.operands) {
      for (mlir::Operation *op : payload.ops)
        table.touch(op);
      for (mlir::Value value : payload.values)
        table.touch(ownerOf(value));
    }
    if (frame.operands.empty())
      table.touch(table.root());
  }

  Status execute(Frame &frame, transform::TransformState &state, PendingApply &pending,
                 Clock::duration &own) {
    Failure failure;
    failure.repeated = findRepeatedPayload(source, frame, frame.consumed);
    if (failure.repeated)
      return conclude(frame, state, refuseRepeated(frame.op, *failure.repeated), failure, nullptr);

    sawScript |= printsScript(frame, state);
    bool modifies = mayChangePayloadItself(frame.op);
    bool restructures = modifies && !llvm::isa<transform::AnnotateOp>(frame.op);
    if (restructures)
      touchOperands(frame);
    frame.outerTrials = table.trials.size();
    auto erased = [&](mlir::Operation *op) { table.noteErased(op); };
    auto lostTrack = [&](mlir::Value handle, mlir::Operation *replaced, mlir::ValueRange with) {
      failure.tracking.push_back(describeLostTrack(source, frame, handle, replaced, with));
    };
    Clock::time_point started = Clock::now();
    PendingApply::Applied applied = pending.apply({erased, lostTrack});
    own = Clock::now() - started - frame.overhead;
    frame.draft.step.microseconds = microseconds(own);
    if (!applied.failedByTracking)
      failure.tracking.clear();

    table.trials.resize(frame.outerTrials);
    if (restructures)
      noteChanges(frame, state, applied.status.succeeded());
    frame.draft.step.changedPayload |=
        modifies &&
        llvm::any_of(frame.operands, [](const Payload &payload) { return !payload.empty(); });
    return conclude(frame, state, std::move(applied.status), failure, &pending);
  }

  void noteChanges(Frame &frame, const transform::TransformState &state, bool succeeded) {
    PayloadTable::Changes changes = table.update(frame.id);
    handles.noteRemoved(frame, state, changes.removed);
    trace.addKilled(frame.draft, handles.takeKilled());
    // Swapping the scope for its copy is no change beyond what the children did to that.
    if (llvm::isa<transform::AlternativesOp>(frame.op)) {
      if (!succeeded)
        frame.added = frame.removed = {};
      return;
    }
    for (mlir::Operation *op : changes.added)
      frame.added.add(op->getName());
    for (const PayloadTable::Removed &gone : changes.removed)
      frame.removed.add(gone.entry.name);
    frame.draft.step.changedPayload |= !changes.added.empty() || !changes.removed.empty();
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

  bool readResults(Frame &frame, const transform::TransformState &state,
                   const PendingApply &pending) {
    for (mlir::OpResult handle : frame.op->getResults()) {
      Payload payload = pending.result(handle.getResultNumber());
      if (!llvm::all_of(payload.ops, [&](mlir::Operation *op) { return table.isAlive(op); })) {
        table.touch(table.root());
        noteChanges(frame, state, true);
      }
      payload = readable(std::move(payload));
      if (!fitsItsType(handle, payload))
        return false;
      frame.result.results[handle.getResultNumber()] = std::move(payload);
    }
    return true;
  }

  Status conclude(Frame &frame, transform::TransformState &state, Status status, Failure &failure,
                  const PendingApply *pending) {
    StepResult &result = frame.result;
    result.results.resize(frame.op->getNumResults());
    if (!halted && !status.isDefiniteFailure() && pending && !readResults(frame, state, *pending)) {
      (void)status.silence();
      status = Status::definiteFailure();
      result.results.assign(frame.op->getNumResults(), {});
    }
    std::vector<MlirDiagnostic> said = takeDiagnostics();
    for (DiagnosticKind kind : {DiagnosticKind::Warning, DiagnosticKind::Remark})
      for (const auto &group : groupsOf(said, kind))
        llvm::append_range(result.remarks, group);
    // Looking costs system calls, and ops that only match or navigate do not print.
    bool isQuiet = frame.matcher || frame.op->hasTrait<transform::NavigationTransformOpTrait>();
    if (options.takeOutput && (!isQuiet || llvm::isa<transform::PrintOp>(frame.op)))
      frame.draft.step.output = result.output = options.takeOutput();

    if (halted)
      result.outcome = outcome.summary.status == RunStatus::Failed ? StepOutcome::DefiniteFailure
                                                                   : StepOutcome::Stopped;
    else if (!status.succeeded())
      noteFailure(frame, status, failure, said);
    if (!halted && !status.isDefiniteFailure()) {
      for (auto [handle, payload] : llvm::zip(frame.op->getResults(), result.results)) {
        define(frame, handle, payload);
        trace.addDefinition(frame.draft, Role::Result, handle, payload);
      }
    }
    result.changedPayload = frame.draft.step.changedPayload;
    for (StepObserver *observer : options.observers)
      observer->afterStep(frame, result);

    halted |= status.isDefiniteFailure();
    bool goesOn = status.succeeded() ||
                  (result.failure &&
                   result.failure->suppressor == (frame.above ? frame.above->op : frame.op));
    if (mlir::Operation *terminator = frame.above ? terminatorAfter(frame.op) : nullptr;
        terminator && goesOn && !halted)
      checkTerminator(frame, terminator, state);
    return status;
  }

  void noteFailure(Frame &frame, Status &status, Failure &failure,
                   llvm::ArrayRef<MlirDiagnostic> said) {
    failure.definite = status.isDefiniteFailure();
    frame.result.outcome =
        failure.definite ? StepOutcome::DefiniteFailure : StepOutcome::SilenceableFailure;
    if (frame.inheritsFailure && !failure.definite)
      return;
    predictFate(frame, failure);
    for (const auto &group : groupsOf(said, DiagnosticKind::Error))
      llvm::append_range(failure.diagnostics, group);
    if (!failure.definite) {
      llvm::SmallVector<mlir::Diagnostic> diagnostics;
      status.takeDiagnostics(diagnostics);
      for (const mlir::Diagnostic &diagnostic : diagnostics)
        appendDiagnostic(failure.diagnostics, diagnostic, source);
      status = Status::silenceableFailure(std::move(diagnostics));
    }
    std::string &message = frame.draft.step.message;
    message =
        failure.diagnostics.empty() ? "MLIR gives no reason" : failure.diagnostics.front().message;
    if (failure.fate == FailureFate::Fatal)
      endWith(RunStatus::Failed, frame.op,
              displayName(frame.op) + " failed on " + where(frame.op) + ": " + message);
    outcome.cutShort |= failure.repeated.has_value();
    frame.result.failure = std::move(failure);
  }

  void checkTerminator(Frame &frame, mlir::Operation *terminator,
                       const transform::TransformState &state) {
    for (mlir::OpOperand &operand : terminator->getOpOperands()) {
      auto own = llvm::dyn_cast<mlir::OpResult>(operand.get());
      if (own && own.getOwner() == frame.op)
        trace.addUse(frame.draft, Role::Yielded, operand,
                     frame.result.results[own.getResultNumber()], false);
      else if (!handles.isUnsafe(operand.get()))
        trace.addUse(frame.draft, Role::Yielded, operand,
                     readable(mappedPayload(state, operand.get())), false);
    }
    reportStale(frame, terminator, frame.parent, handles.checkOperands(terminator, state));
  }

  const Program &program;
  const SourceIndex &source;
  PayloadTable &table;
  const RunOptions &options;
  HandleTracker handles;
  TraceRecorder trace;
  DiagnosticCapture capture;

  RunResult outcome;
  StepId lastId;
  Frame *top = nullptr;
  /// Whether a step has taken the script for payload, and so depends on the statements after it.
  bool sawScript = false;
  /// For the handles of the entry point.
  llvm::DenseMap<mlir::Value, HandleTracker::Identities> asDefined;
  /// Whether the run is over, and the interpreter is only returning.
  bool halted = false;
};

} // namespace

RunResult runScript(const Program &program, mlir::Operation *root, PayloadTable &table,
                    const RunOptions &options) {
  Activity::current().phase = Activity::Phase::Running;
  return Runner(program, table, options).run(root);
}

} // namespace tlsp
