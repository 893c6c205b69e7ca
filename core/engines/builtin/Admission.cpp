#include "core/engines/builtin/RunState.h"
#include "core/ir/ScriptOps.h"

namespace tlsp {

/// Whether the run may not start `op` for what is known of it, or of the patterns in it.
static bool stopsAt(RunState &run, Frame &frame, mlir::Operation *op) {
  auto blocker = run.program.blockers.find(op);
  bool hasError = run.options.hasError && run.options.hasError(op);
  if (hasError || blocker != run.program.blockers.end()) {
    run.halt(frame, hasError ? RunStatus::Failed : RunStatus::Unavailable, op,
             blocker != run.program.blockers.end() ? blocker->second
                                                   : run.source.lineOf(op) + " has an error");
    frame.result.outcome = StepOutcome::Stopped;
    frame.draft.step.message = run.result.run.reason;
    return true;
  }
  if (!knownOp(op).runsBody && !op->hasTrait<transform::PossibleTopLevelTransformOpTrait>())
    for (mlir::Region &region : op->getRegions())
      for (mlir::Operation &inner : region.getOps())
        if (stopsAt(run, frame, &inner))
          return true;
  return false;
}

static bool reportStale(RunState &run, Frame &frame, mlir::Operation *op, const RunningStep *inside,
                        const HandleTracker::Verdict &verdict) {
  for (StepObserver *observer : run.options.observers)
    observer->checkedOperands(op, inside, verdict.stale);
  if (!verdict.stops)
    return true;
  const StaleUse &first = verdict.stale.front();
  return run.halt(frame, RunStatus::Failed, op,
                  run.source.name(first.use->get()) + " is stale on " + run.source.lineOf(op) +
                      ": " + first.invalidation.of(first.use->get(), run.source).reason());
}

static bool isRecursive(const Frame &frame) {
  if (frame.op->getPrevNode() || !frame.above || frame.op->getParentOp() == frame.above->op)
    return false;
  for (const Frame *outer = frame.above; outer; outer = outer->above)
    if (outer->op->getBlock() == frame.op->getBlock())
      return true;
  return false;
}

bool admit(RunState &run, Frame &frame, const transform::TransformState &state) {
  if (isRecursive(frame))
    return run.halt(frame, RunStatus::Failed, frame.above->op,
                    displayName(frame.above->op) + " on " + run.source.lineOf(frame.above->op) +
                        " is recursive");
  for (mlir::Value handle : frame.op->getOperands())
    frame.operands.push_back(
        run.handles.isUnsafe(handle) ? Payload() : run.readable(mappedPayload(state, handle)));
  frame.consumed = consumedOperands(frame.op);
  for (mlir::OpOperand &operand : frame.op->getOpOperands())
    if (!run.handles.isUnsafe(operand.get()))
      run.trace.addUse(frame.draft, Association::Role::Operand, operand,
                       frame.operands[operand.getOperandNumber()],
                       llvm::is_contained(frame.consumed, &operand));
  if (stopsAt(run, frame, frame.op))
    return false;

  HandleTracker::Verdict verdict = run.handles.checkAndConsume(frame, state, frame.consumed);
  run.trace.addInvalidated(frame.draft, run.handles.takeInvalidated());
  if (!reportStale(run, frame, frame.op, frame.parent, verdict))
    return false;
  // No step runs in a block that only yields, so this is the last chance to check it.
  for (mlir::Region &region : frame.op->getRegions())
    if (knownOp(frame.op).runsBody && region.hasOneBlock() &&
        llvm::hasSingleElement(region.front()) &&
        !reportStale(run, frame, &region.front().back(), &frame,
                     run.handles.checkOperands(&region.front().back(), state)))
      return false;
  run.avertedCrash = !llvm::all_of(
      run.options.observers, [&](StepObserver *observer) { return observer->beforeStep(frame); });
  return !run.avertedCrash || run.halt(frame, RunStatus::Failed, frame.op,
                                       displayName(frame.op) + " on " +
                                           run.source.lineOf(frame.op) + " would crash MLIR");
}

void checkTerminator(RunState &run, Frame &frame, mlir::Operation *terminator,
                     const transform::TransformState &state) {
  for (mlir::OpOperand &operand : terminator->getOpOperands()) {
    auto own = llvm::dyn_cast<mlir::OpResult>(operand.get());
    if (own && own.getOwner() == frame.op)
      run.trace.addUse(frame.draft, Association::Role::Yielded, operand,
                       frame.result.results[own.getResultNumber()], false);
    else if (!run.handles.isUnsafe(operand.get()))
      run.trace.addUse(frame.draft, Association::Role::Yielded, operand,
                       run.readable(mappedPayload(state, operand.get())), false);
  }
  reportStale(run, frame, terminator, frame.parent, run.handles.checkOperands(terminator, state));
}

} // namespace tlsp
