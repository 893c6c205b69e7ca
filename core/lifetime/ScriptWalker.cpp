#include "core/lifetime/ScriptWalker.h"

#include "core/ir/OpaqueOp.h"
#include "core/ir/ScriptOps.h"
#include "core/lifetime/Results.h"

#include "mlir/Dialect/Transform/IR/TransformOps.h"

namespace tlsp::lifetime {
namespace {

bool isHandleOrParam(mlir::Type type) {
  return llvm::isa<transform::TransformHandleTypeInterface, transform::TransformParamTypeInterface,
                   transform::TransformValueHandleTypeInterface>(type);
}

bool allowsRepeats(mlir::Operation *op) {
  auto step = llvm::dyn_cast<transform::TransformOpInterface>(op);
  return !step || llvm::isa<OpaqueOp>(op) || step.allowsRepeatedHandleOperands();
}

} // namespace

mlir::Operation *WalkContext::findCallee(mlir::Operation *user, mlir::Attribute symbol) {
  auto reference = llvm::dyn_cast_or_null<mlir::SymbolRefAttr>(symbol);
  if (!reference)
    return nullptr;
  auto callee = symbols.lookupNearestSymbolFrom<transform::NamedSequenceOp>(user, reference);
  return callee && !callee.getBody().empty() ? callee.getOperation() : nullptr;
}

const WalkContext::Effects &WalkContext::effectsOf(mlir::Operation *op) {
  std::unique_ptr<Effects> &known = effects[op];
  if (!known) {
    known = std::make_unique<Effects>();
    for (mlir::OpOperand *operand : consumedOperands(op))
      known->consumed.push_back(operand->get());
    auto step = llvm::dyn_cast<transform::TransformOpInterface>(op);
    // For ops that run others the answer is dear, and the walk of those others gives it.
    known->writesPayload =
        step &&
        (llvm::isa<OpaqueOp, transform::IncludeOp, transform::ForeachOp, transform::SequenceOp>(
             op) ||
         transform::doesModifyPayload(step));
  }
  return *known;
}

Summary ScriptWalker::walk(mlir::Operation *script, bool isEntry) {
  auto sequence = llvm::dyn_cast<transform::NamedSequenceOp>(script);
  if (!sequence) {
    walkOp(script, false);
    return {};
  }
  if (sequence.getBody().empty())
    return {};
  mlir::Block &body = sequence.getBody().front();
  Values arguments;
  for (unsigned i = 0; i < body.getNumArguments(); ++i) {
    arguments.push_back(isEntry && i == 0 ? payloadRoot() : unrelatedContents(handles));
    summary.addArgument(arguments.back());
  }
  active.push_back(script);
  // Any other sequence may be included with `failures(suppress)`.
  const Values results = walkBlock(body, std::move(arguments), !isEntry);
  return summary.finish(results, steps);
}

Contents ScriptWalker::payloadRoot() {
  if (!root)
    root = handles.model.root();
  return {.ops = {root}, .filledIn = handles.era(), .single = true};
}

ScriptWalker::Values ScriptWalker::operandContents(mlir::Operation *op) {
  Values values;
  for (const mlir::Value operand : op->getOperands())
    values.push_back(handles.contents(operand));
  return values;
}

ScriptWalker::Values ScriptWalker::walkBlock(mlir::Block &block, Values arguments, bool lenient) {
  llvm::SmallVector<Handle *> local;
  const auto bind = [&](mlir::ValueRange values, Values contents) {
    for (const auto [position, value] : llvm::enumerate(values)) {
      if (!isHandleOrParam(value.getType()))
        continue;
      handles.bind(value, position < contents.size() ? std::move(contents[position])
                                                     : unrelatedContents(handles));
      local.push_back(&handles.all.back());
    }
  };
  bind(block.getArguments(), std::move(arguments));

  Values yielded;
  for (mlir::Operation &op : block) {
    if (!isScriptOp(&op) || llvm::isa<transform::NamedSequenceOp>(op))
      continue;
    if (op.hasTrait<mlir::OpTrait::IsTerminator>()) {
      useOperands(&op);
      yielded = operandContents(&op);
      continue;
    }
    bind(op.getResults(), walkOp(&op, lenient));
  }
  for (Handle *handle : local)
    handle->inScope = false;
  return yielded;
}

ScriptWalker::Values ScriptWalker::walkOp(mlir::Operation *op, bool lenient) {
  ++steps;
  if (!handles.calls.empty())
    ++context.stepsInCallees;
  // As in the interpreter, operands are consumed before any region or callee runs.
  useOperands(op);
  if (std::optional<Values> results = followControlFlow(op, lenient))
    return std::move(*results);
  return applyStep(op, lenient);
}

ScriptWalker::Values ScriptWalker::applyStep(mlir::Operation *op, bool lenient) {
  if (auto check = llvm::dyn_cast<transform::MatchOperationNameOp>(op))
    handles.narrow(handles.contents(op->getOperand(0)),
                   context.classes.listed(stringsOf(check.getOpNames())));
  // A match ends the run unless it is given one op to look in.
  if (isTransformOp(op, "structured.match") && op->getOperand(0).getParentBlock() == op->getBlock())
    if (Handle *scope = handles.find(op->getOperand(0)))
      scope->contents.single = true;
  const WalkContext::Effects &effects = context.effectsOf(op);
  if (effects.writesPayload) {
    handles.model.payloadChanged();
    const KnownOp &known = knownOp(op);
    // Nothing says that an op without a row keeps to the ops that it consumes.
    const bool keepsToTarget =
        !effects.consumed.empty() && !known.name.empty() && !known.changesOthers;
    if (!keepsToTarget && !llvm::isa<transform::AnnotateOp>(op))
      handles.mayHaveErased();
  }
  return resultsOf(op, handles, lenient);
}

void ScriptWalker::useOperands(mlir::Operation *op) {
  const llvm::ArrayRef<mlir::Value> consumed = context.effectsOf(op).consumed;
  const auto check = [&](mlir::OpOperand &operand) {
    Handle *handle = handles.find(operand.get());
    if (!handle)
      return;
    handle->uses.emplace_back(&operand, ++handles.clock);
    if (!handle->invalidation)
      return;
    StaticStaleUse stale = handles.explain(*handle);
    handles.suggestRepairs(*handle, stale);
    reportStale(operand, std::move(stale));
  };

  // Most ops may not be given a handle that one of their earlier operands takes with it.
  const bool checkFirst = consumed.empty() || allowsRepeats(op);
  if (checkFirst)
    llvm::for_each(op->getOpOperands(), check);
  for (mlir::OpOperand &operand : op->getOpOperands()) {
    if (!checkFirst)
      check(operand);
    const Handle *handle = handles.find(operand.get());
    // The interpreter never invalidates a parameter.
    if (!handle || !llvm::is_contained(consumed, operand.get()) ||
        handleKind(operand.get().getType()) == HandleKind::Param)
      continue;
    // What a dead handle would take with it would only repeat the mistake.
    if (handle->invalidation && handle->invalidation->certain)
      continue;
    if (handle->contents.repeatedBy && !handle->invalidation && !allowsRepeats(op) &&
        handles.calls.empty())
      context.lifetimes.repeatedOperands.insert({&operand, handle->contents.repeatedBy});
    handles.consumeHandle(operand);
    consume(handle->contents, operand);
  }
}

void ScriptWalker::consume(const Contents &consumed, mlir::OpOperand &operand,
                           llvm::ArrayRef<mlir::Operation *> deeper) {
  handles.consumeOps(consumed, operand, deeper);
  llvm::SmallVector<mlir::Operation *> calls = handles.calls;
  llvm::append_range(calls, deeper);
  summary.addConsumption(consumed, operand, calls);
}

void ScriptWalker::reportStale(mlir::OpOperand &use, StaticStaleUse stale) {
  if (!handles.calls.empty()) {
    // The callee's own walk came first and has reported what holds for every call.
    stale.call = handles.calls.back();
    stale.invalidation.certain = false;
    // An operand that was stale at the call has been reported there.
    for (mlir::Operation *call : handles.calls)
      for (mlir::OpOperand &operand : call->getOpOperands())
        if (context.lifetimes.staleUses.contains(&operand))
          return;
  }
  const auto [known, isNew] = context.lifetimes.staleUses.try_emplace(&use, stale);
  if (!isNew && known->second.call && !stale.call)
    known->second = std::move(stale);
}

} // namespace tlsp::lifetime
