#include "core/engines/builtin/HandleTracker.h"

#include "core/engines/builtin/Interception.h"

namespace tlsp {
namespace {

using Cause = InvalidationCause;
using Handles = llvm::SmallVector<mlir::Value>;

bool allowsRepeats(mlir::Operation *op) {
  return llvm::cast<mlir::transform::TransformOpInterface>(op).allowsRepeatedHandleOperands();
}

/// The interpreter's own invalidation ends at the nearest op that is isolated from above.
bool isInScope(mlir::Value handle, mlir::Operation *op) {
  for (mlir::Region *region = op->getParentRegion(); region; region = region->getParentRegion()) {
    if (region == handle.getParentRegion())
      return true;
    if (region->getParentOp()->hasTrait<mlir::OpTrait::IsIsolatedFromAbove>())
      break;
  }
  return false;
}

llvm::SmallVector<mlir::Operation *, 1> callsFrom(mlir::Value handle, const RunningStep &step) {
  llvm::SmallVector<mlir::Operation *, 1> calls;
  for (const RunningStep *inner = &step;
       inner->parent && !handle.getParentRegion()->findAncestorOpInRegion(*inner->op);
       inner = inner->parent)
    if (inner->op->getParentOp() != inner->parent->op)
      calls.insert(calls.begin(), inner->parent->op);
  return calls;
}

} // namespace

PayloadNote noteOf(const SourceIndex &source, mlir::Operation *op) {
  return {op->getName().getStringRef().str(), source.span(op->getLoc())};
}

void HandleTracker::define(mlir::Value handle, const Payload &payload) {
  dead.erase(handle);
  ++definitions[handle];
  for (mlir::Value value : payload.values)
    owners[value] = ownerOf(value);
}

void HandleTracker::follow(std::span<const TextMove> moves) {
  for (auto &[handle, entry] : dead) {
    moveSpans(entry.invalidation.victim, moves);
    moveSpans(entry.invalidation.ancestor, moves);
  }
}

bool HandleTracker::isUnsafe(mlir::Value handle) const {
  auto found = dead.find(handle);
  return found != dead.end() && (found->second.knownToInterpreter || found->second.dangling);
}

HandleTracker::Identities HandleTracker::identify(const Payload &payload) const {
  Identities held;
  auto idOf = [&](mlir::Operation *op) {
    const PayloadTable::Entry *entry = table.find(op);
    return entry ? entry->id : 0;
  };
  for (mlir::Operation *op : payload.ops)
    held.emplace_back(op, idOf(op));
  for (mlir::Value value : payload.values)
    held.emplace_back(value.getAsOpaquePointer(), idOf(owners.lookup(value)));
  return held;
}

void HandleTracker::check(mlir::OpOperand &operand, const State &state, Verdict &verdict) const {
  auto found = dead.find(operand.get());
  if (found == dead.end())
    return;
  const Dead &entry = found->second;
  bool unsafe = entry.knownToInterpreter || entry.dangling;
  bool intact = !unsafe && identify(mappedPayload(state, operand.get())) == entry.held;
  verdict.stale.emplace_back(&operand, entry.invalidation).invalidation.certain =
      expensiveChecks ? !intact : unsafe;
  verdict.stops |= unsafe;
}

HandleTracker::Verdict HandleTracker::checkOperands(mlir::Operation *op, const State &state) const {
  Verdict verdict;
  for (mlir::OpOperand &operand : op->getOpOperands())
    check(operand, state, verdict);
  // The interpreter does not check a terminator. It passes on a dead handle whose ops all exist.
  verdict.stops = llvm::any_of(verdict.stale, [&](const StaleUse &stale) {
    return stale.invalidation.cause == Cause::Consumed || dead.at(stale.use->get()).dangling;
  });
  return verdict;
}

HandleTracker::Verdict HandleTracker::checkAndConsume(const RunningStep &step, const State &state,
                                                      llvm::ArrayRef<mlir::OpOperand *> consumed) {
  Verdict verdict;
  for (mlir::OpOperand &operand : step.op->getOpOperands())
    check(operand, state, verdict);
  if (verdict.stops || consumed.empty())
    return verdict;
  bool repeatsAllowed = allowsRepeats(step.op);
  for (mlir::OpOperand &operand : step.op->getOpOperands()) {
    if (!repeatsAllowed && isUnsafe(operand.get()))
      check(operand, state, verdict);
    else if (llvm::is_contained(consumed, &operand))
      consume(step, state, operand);
  }
  return verdict;
}

void HandleTracker::invalidate(const RunningStep &step, const State &state, mlir::Value handle,
                               llvm::function_ref<Invalidation()> describe) {
  bool inScope = isInScope(handle, step.op);
  auto [entry, isNew] = dead.try_emplace(handle);
  if (!isNew && (entry->second.knownToInterpreter || entry->second.dangling || !inScope))
    return;
  Dead &fresh = entry->second;
  fresh.invalidation = describe();
  fresh.invalidation.calls = callsFrom(handle, step);
  fresh.knownToInterpreter =
      inScope && (expensiveChecks || fresh.invalidation.cause == Cause::Consumed);
  if (!fresh.knownToInterpreter)
    fresh.held = identify(mappedPayload(state, handle));
  invalidated.emplace_back(handle, fresh.invalidation);
}

void HandleTracker::consume(const RunningStep &step, const State &state, mlir::OpOperand &operand) {
  invalidate(step, state, operand.get(),
             [&] { return Invalidation{Cause::Consumed, step.op, &operand}; });
  const Payload &payload = step.operands[operand.getOperandNumber()];
  llvm::SmallDenseSet<mlir::Operation *> seen;
  for (mlir::Operation *op : payload.ops)
    if (seen.insert(op).second)
      invalidateUnder(step, state, operand, op);
  for (mlir::Value value : payload.values) {
    Handles aliases;
    (void)state.getHandlesForPayloadValue(value, aliases, /*includeOutOfScope=*/true);
    for (mlir::Value alias : aliases)
      invalidate(step, state, alias, [&] {
        return Invalidation{Cause::Alias, step.op, &operand, {}, noteOf(source, ownerOf(value))};
      });
    if (mlir::Operation *definer = value.getDefiningOp())
      invalidateUnder(step, state, operand, definer);
    else
      for (mlir::Operation &op : *value.getParentBlock())
        invalidateUnder(step, state, operand, &op);
  }
}

void HandleTracker::invalidateUnder(const RunningStep &step, const State &state,
                                    mlir::OpOperand &operand, mlir::Operation *root) {
  Handles handles;
  root->walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation *op) {
    auto invalidateAll = [&](Cause cause) {
      for (mlir::Value handle : handles)
        invalidate(step, state, handle, [&] {
          return Invalidation{
              cause, step.op, &operand, {}, noteOf(source, op), noteOf(source, root)};
        });
      handles.clear();
    };
    addHandlesOf(state, op, handles);
    invalidateAll(op == root ? Cause::Alias : Cause::Nested);
    if (owners.empty())
      return;
    for (mlir::Value result : op->getResults())
      (void)state.getHandlesForPayloadValue(result, handles, /*includeOutOfScope=*/true);
    invalidateAll(op == root ? Cause::Alias : Cause::Nested);
    for (mlir::Region &region : op->getRegions())
      for (mlir::Block &block : region)
        for (mlir::Value argument : block.getArguments())
          (void)state.getHandlesForPayloadValue(argument, handles, /*includeOutOfScope=*/true);
    invalidateAll(Cause::Nested);
  });
}

void HandleTracker::addHandlesOf(const State &state, mlir::Operation *op,
                                 llvm::SmallVectorImpl<mlir::Value> &handles) const {
  (void)state.getHandlesForPayloadOp(op, handles, /*includeOutOfScope=*/true);
  if (auto found = followed.find(op); found != followed.end())
    for (auto [handle, definition] : found->second)
      if (definition == definitions.lookup(handle) && isMapped(state, handle) &&
          !llvm::is_contained(handles, handle))
        handles.push_back(handle);
}

void HandleTracker::noteReplacing(const State &state, mlir::Operation *op,
                                  llvm::function_ref<mlir::Operation *()> findReplacement) {
  Handles handles;
  addHandlesOf(state, op, handles);
  followed.erase(op);
  llvm::erase_if(handles, [&](mlir::Value handle) { return dead.contains(handle); });
  if (mlir::Operation *replacement = handles.empty() ? nullptr : findReplacement())
    for (mlir::Value handle : handles)
      followed[replacement].emplace_back(handle, definitions.lookup(handle));
}

void HandleTracker::noteRemoved(const RunningStep &step, const State &state,
                                llvm::ArrayRef<PayloadTable::Removed> removed) {
  llvm::DenseMap<mlir::Operation *, const PayloadTable::Entry *> unnoticed;
  auto markDangling = [&](const Handles &handles, const PayloadTable::Entry &entry, bool gone) {
    for (mlir::Value handle : handles) {
      // With its address in use again, the op may only have changed its location.
      if (!gone && !dead.contains(handle))
        continue;
      if (!dead.contains(handle))
        invalidate(step, state, handle, [&] {
          PayloadNote victim{entry.name.getStringRef().str(), source.span(entry.location)};
          return Invalidation{Cause::Erased, step.op, nullptr, {}, victim};
        });
      dead[handle].dangling = true;
    }
  };
  for (const auto &[address, entry] : removed) {
    // The listener has dropped what it saw erased from every handle.
    if (entry.erased)
      continue;
    Handles handles;
    addHandlesOf(state, address, handles);
    followed.erase(address);
    markDangling(handles, entry, !table.find(address));
    if (!owners.empty())
      unnoticed[address] = &entry;
  }
  if (unnoticed.empty())
    return;
  for (auto [value, owner] : owners) {
    if (const PayloadTable::Entry *entry = unnoticed.lookup(owner)) {
      Handles handles;
      (void)state.getHandlesForPayloadValue(value, handles, /*includeOutOfScope=*/true);
      markDangling(handles, *entry, !table.find(owner));
    }
  }
}

std::optional<RepeatedPayload> findRepeatedPayload(const SourceIndex &source,
                                                   const RunningStep &step,
                                                   llvm::ArrayRef<mlir::OpOperand *> consumed) {
  if (!consumed.empty() && !allowsRepeats(step.op)) {
    for (mlir::OpOperand *operand : consumed) {
      const Payload &payload = step.operands[operand->getOperandNumber()];
      llvm::SmallDenseSet<const void *> seen;
      for (mlir::Operation *op : payload.ops)
        if (!seen.insert(op).second)
          return RepeatedPayload{operand, noteOf(source, op)};
      for (mlir::Value value : payload.values)
        if (!seen.insert(value.getAsOpaquePointer()).second)
          return RepeatedPayload{operand, noteOf(source, ownerOf(value))};
    }
  }
  if (consumed.empty() || !step.op->hasTrait<mlir::transform::TransformEachOpTrait>())
    return std::nullopt;
  llvm::SmallDenseSet<mlir::Operation *> earlier;
  for (mlir::Operation *op : step.operands.front().ops) {
    for (mlir::Operation *above = op->getParentOp(); above; above = above->getParentOp())
      if (earlier.contains(above))
        return RepeatedPayload{consumed.front(), noteOf(source, above), noteOf(source, op)};
    earlier.insert(op);
  }
  return std::nullopt;
}

} // namespace tlsp
