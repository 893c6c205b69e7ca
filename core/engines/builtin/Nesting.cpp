#include "core/engines/builtin/RunState.h"
#include "core/ir/MatchedKind.h"
#include "core/ir/ScriptOps.h"

#include "mlir/Dialect/Transform/IR/TransformOps.h"

namespace tlsp {

/// `foreach_match` or `collect_matching` enters `body`, which is a matcher's or an action's.
static void startCallee(Frame &matching, mlir::Block *body,
                        const transform::TransformState &state) {
  mlir::Operation *callee = body->getParentOp();
  mlir::StringAttr name = mlir::SymbolTable::getSymbolName(callee);
  auto each = llvm::dyn_cast<transform::ForeachMatchOp>(matching.op);
  bool isMatcher =
      std::exchange(matching.dueAction, {}) != name &&
      (!each || llvm::is_contained(each.getMatchers(), mlir::FlatSymbolRefAttr::get(name)));
  matching.tryingMatcher = isMatcher ? callee : nullptr;
  matching.rejectedBy = nullptr;
  Payload first = body->getNumArguments() ? mappedPayload(state, body->getArgument(0)) : Payload();
  matching.candidate = first.ops.empty() ? nullptr : first.ops.front();
}

static void startAlternative(RunState &run, Frame &alternatives, mlir::Block *body,
                             const transform::TransformState &state) {
  // The copies of a failed alternative are gone, and the new ones may have their addresses.
  run.table.trials.resize(alternatives.outerTrials);
  run.table.update(alternatives.id);
  alternatives.added = alternatives.removed = {};
  Payload originals = alternatives.operands.empty() ? Payload{.ops = {state.getTopLevel()}}
                                                    : alternatives.operands.front();
  Payload copies = mappedPayload(state, body->getArgument(0));
  for (auto [copy, original] : llvm::zip(copies.ops, originals.ops))
    run.table.trials.emplace_back(copy, original);
  run.table.update(alternatives.id);
}

void enterParent(RunState &run, Frame &frame, const transform::TransformState &state) {
  Frame *parent = frame.above;
  if (!parent)
    return;
  if (!frame.op->getPrevNode() || parent->blocks == 0) {
    ++parent->blocks;
    if (llvm::isa<transform::ForeachMatchOp, transform::CollectMatchingOp>(parent->op))
      startCallee(*parent, frame.op->getBlock(), state);
    else if (llvm::isa<transform::AlternativesOp>(parent->op))
      startAlternative(run, *parent, frame.op->getBlock(), state);
  }
  frame.matcher = parent->tryingMatcher ? parent->tryingMatcher : parent->matcher;
}

bool skipsAttempt(RunState &run, Frame &parent, mlir::Operation *op,
                  const transform::TransformState &state) {
  auto skipped = parent.skippedAttempts.find(op);
  if (skipped == parent.skippedAttempts.end() ||
      (parent.dueAction && parent.dueAction == mlir::SymbolTable::getSymbolName(op->getParentOp())))
    return false;
  Payload first = mappedPayload(state, op->getOperand(0));
  if (first.ops.size() != 1 || !run.table.find(first.ops.front()) ||
      !rejectsByKind(op, first.ops.front()))
    return false;
  ++skipped->second;
  ++parent.draft.step.rejections;
  parent.dueAction = {};
  return true;
}

static void tellSkippedAttempts(RunState &run, const Frame &matching) {
  for (auto [statement, count] : matching.skippedAttempts)
    for (StepObserver *observer : run.options.observers)
      observer->skippedAttempts(matching, statement->getParentOp(), count);
}

mlir::Operation *terminatorAfter(mlir::Operation *op) {
  mlir::Operation *next = op->getNextNode();
  return next && next->hasTrait<mlir::OpTrait::IsTerminator>() ? next : nullptr;
}

/// Whether `step` stands directly in a matcher that its parent is trying.
static bool isMatcherStatement(const RunningStep &step) {
  return step.matcher && step.parent->matcher != step.matcher;
}

/// Whether a silenceable failure of `step` goes no further than its parent.
static bool parentAbsorbsFailure(const RunningStep &step) {
  return step.parent && (isMatcherStatement(step) || suppressesFailures(step.parent->op) ||
                         llvm::isa<transform::AlternativesOp>(step.parent->op));
}

void predictEffect(const RunningStep &step, Failure &failure) {
  if (failure.definite)
    return;
  const RunningStep *last = &step;
  while (last->parent && !parentAbsorbsFailure(*last))
    last = last->parent;
  if (!last->parent)
    return;
  bool suppressed = !step.matcher && suppressesFailures(last->parent->op);
  failure.effect = suppressed ? FailureEffect::Suppressed : FailureEffect::Rejection;
  failure.suppressor = suppressed ? last->parent->op : nullptr;
}

static void noteVerdict(Frame &matching, mlir::Operation *matcher, bool accepted) {
  if (!accepted) {
    ++matching.draft.step.rejections;
    // Iterations count the blocks that are in the trace.
    --matching.blocks;
  } else if (auto each = llvm::dyn_cast<transform::ForeachMatchOp>(matching.op)) {
    for (auto [tried, action] : llvm::zip(each.getMatchers(), each.getActions()))
      if (llvm::cast<mlir::SymbolRefAttr>(tried).getLeafReference() ==
          mlir::SymbolTable::getSymbolName(matcher))
        matching.dueAction = llvm::cast<mlir::SymbolRefAttr>(action).getLeafReference();
  }
}

static void endAttempt(RunState &run, Frame &matching, mlir::Operation *failedStatement) {
  mlir::Operation *matcher = std::exchange(matching.tryingMatcher, nullptr);
  if (!matching.matcher)
    run.trace.endMatcherAttempt(!failedStatement || run.halted);
  if (run.halted)
    return;
  mlir::Operation *rejectedBy =
      failedStatement && matching.rejectedBy ? matching.rejectedBy : failedStatement;
  for (StepObserver *observer : run.options.observers)
    observer->triedMatcher(matching, matcher, matching.candidate, rejectedBy);
  noteVerdict(matching, matcher, /*accepted=*/!failedStatement);
  if (failedStatement && !matching.matcher && run.table.find(matching.candidate) &&
      rejectsByKind(failedStatement, matching.candidate) &&
      llvm::none_of(run.options.observers, std::mem_fn(&StepObserver::watchesEveryAttempt)))
    matching.skippedAttempts.try_emplace(failedStatement, 0);
}

void leaveParent(RunState &run, Frame &frame) {
  tellSkippedAttempts(run, frame);
  Step &record = frame.draft.step;
  record.outcome = frame.result.outcome;
  record.payloadOps = static_cast<std::uint32_t>(run.table.size());
  if (frame.draft.mostItems) {
    record.added = frame.added.sorted();
    record.removed = frame.removed.sorted();
  }
  bool failed = record.outcome != StepOutcome::Success;
  bool changed = record.changedPayload;
  bool idle = record.changedNothing &= !changed && !failed;
  run.trace.finish(frame.op, std::move(frame.draft));

  Frame *parent = frame.above;
  if (!parent)
    return;
  parent->added.add(frame.added);
  parent->removed.add(frame.removed);
  parent->draft.step.changedPayload |= changed;
  parent->draft.step.changedNothing |= idle;
  if (failed &&
      (frame.result.outcome != StepOutcome::SilenceableFailure || !parentAbsorbsFailure(frame)))
    parent->inheritsFailure = true;
  if (frame.matcher && frame.result.failure)
    for (Frame *matching = parent; matching; matching = matching->above)
      if (matching->tryingMatcher)
        matching->rejectedBy = frame.op;
  if (isMatcherStatement(frame) && (failed || run.halted || terminatorAfter(frame.op)))
    endAttempt(run, *parent, failed ? frame.op : nullptr);
}

} // namespace tlsp
