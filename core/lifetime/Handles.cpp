#include "core/lifetime/Handles.h"

#include "core/ir/ScriptOps.h"
#include "core/source/Assert.h"

#include "mlir/Dialect/Transform/IR/TransformTypes.h"
#include "llvm/ADT/SmallPtrSet.h"

namespace tlsp::lifetime {
namespace {

using Origin = AbstractOp::Origin;
using Cause = InvalidationCause;

constexpr std::size_t kMaxOpsInHandle = 128;

/// How far an explanation or a repair follows a chain of handles.
constexpr unsigned kMaxLinks = 8;
constexpr unsigned kMaxSuccessors = 256;

bool isBelowChildOf(const AbstractOp *op, const AbstractOp *parent) {
  return parent->around && descendsFrom(op, parent->around);
}

/// Ops may have been hoisted out of loops up to the time `moved`.
bool surelyWithin(const AbstractOp *op, const AbstractOp *outer, Time moved) {
  const auto stayedBelow = [&](const AbstractOp *ancestor) {
    return op->sureDepth <= ancestor->depth &&
           (ancestor->time > moved || outer->opClass.names->only(kFunction | kModule) ||
            outer == outer->root);
  };
  return (isPartOf(op, outer) && op->sureDepth <= outer->depth) ||
         (liesWithin(op, outer) && stayedBelow(outer)) ||
         (isBelowChildOf(op, outer) && stayedBelow(outer->around));
}

/// Adds the links from `op` up to `ancestor`, passing over ops that no handle holds.
void addLinks(const AbstractOp *op, const AbstractOp *ancestor, std::vector<HandleLink> &links) {
  for (const AbstractOp *inner = op; op != ancestor && links.size() < kMaxLinks; op = op->parent) {
    if (!op->parent->name)
      continue;
    const auto kind = isPartOf(inner, op->parent)     ? HandleLink::Kind::Part
                      : liesWithin(inner, op->parent) ? HandleLink::Kind::Inside
                                                      : HandleLink::Kind::InPlaceOf;
    if (inner->name && inner->name != op->parent->name)
      links.push_back({kind, inner->name, op->parent->name});
    inner = op->parent;
  }
}

void addSameLink(mlir::Value handle, const AbstractOp *op, std::vector<HandleLink> &links) {
  if (op->name && op->name != handle)
    links.push_back({HandleLink::Kind::Same, handle, op->name});
}

/// Whether two abstract ops are one, or come from the same query.
bool areSameOps(const AbstractOp *a, const AbstractOp *b) {
  return a == b ||
         (a->isMatch() && b->isMatch() && a->parent == b->parent && a->opClass == b->opClass);
}

/// Whether a match in these ops finds all that a match in the ops around them would.
bool areAllFunctions(const Contents &contents) {
  return llvm::all_of(contents.ops, [](const AbstractOp *op) {
    return op->opClass.names->only(kFunction) && !op->opClass.filter;
  });
}

mlir::Operation *definingOp(mlir::Value value, llvm::StringRef name) {
  mlir::Operation *op = value.getDefiningOp();
  return op && op->getName().getStringRef() == name ? op : nullptr;
}

} // namespace

bool Contents::append(const Contents &other) {
  llvm::SmallPtrSet<AbstractOp *, 8> seen(ops.begin(), ops.end());
  bool repeats = false;
  truncated = truncated || other.truncated;
  mayHaveFailed = mayHaveFailed || other.mayHaveFailed;
  for (AbstractOp *op : other.ops) {
    if (!seen.insert(op).second)
      repeats = true;
    else if (ops.size() < kMaxOpsInHandle)
      ops.push_back(op);
    else
      truncated = true;
  }
  return repeats;
}

void Handles::bind(mlir::Value value, Contents contents) {
  if (handleKind(value.getType()) == HandleKind::Param)
    contents.ops.clear();
  if (auto typed = llvm::dyn_cast<mlir::transform::OperationType>(value.getType()))
    narrow(contents, model.classes.listed({typed.getOperationName().str()}));
  const auto id = static_cast<HandleId>(all.size());
  for (AbstractOp *op : contents.ops) {
    if (!op->name)
      op->name = value;
    index.add(id, op);
  }
  all.push_back({value, std::move(contents), static_cast<unsigned>(calls.size())});
  current[value] = id;
}

Handle *Handles::find(mlir::Value value) {
  const auto entry = current.find(value);
  return entry == current.end() ? nullptr : &all[entry->second];
}

const Contents &Handles::contents(mlir::Value value) {
  static const Contents kNothing;
  const Handle *handle = find(value);
  return handle ? handle->contents : kNothing;
}

void Handles::narrow(const Contents &contents, const NameSet *names) {
  for (AbstractOp *op : contents.ops) {
    const NameSet *both = model.classes.refine(op->opClass.names, names);
    if (!both || both == op->opClass.names)
      continue;
    op->opClass.names = both;
    index.reclassify(op);
  }
}

void Handles::consumeHandle(mlir::OpOperand &operand) {
  const auto entry = current.find(operand.get());
  if (entry == current.end())
    return;
  Handle &handle = all[entry->second];
  if (handle.invalidation && handle.invalidation->certain)
    return;
  if (handle.invalidation && !handle.earlierInvalidation)
    handle.earlierInvalidation = handle.invalidation;
  handle.invalidation = Invalidation{Cause::Consumed, operand.getOwner(), &operand};
  handle.reached = handle.reachedFrom = nullptr;
  invalidations.push_back(entry->second);
}

bool Handles::certainlyReaches(const Contents &consumed, const Contents &victim) const {
  const auto each = [](const Contents &inner, const Contents &outer, auto related) {
    return !inner.truncated && !inner.ops.empty() &&
           llvm::all_of(inner.ops, [&](const AbstractOp *op) {
             return llvm::any_of(outer.ops,
                                 [&](const AbstractOp *other) { return related(op, other); });
           });
  };
  return (isFilled(victim) && !consumed.mayHaveFailed &&
          each(victim, consumed,
               [&](const AbstractOp *op, const AbstractOp *outer) {
                 return surelyWithin(op, outer, model.lastMove);
               })) ||
         (isFilled(consumed) && !victim.mayHaveFailed &&
          each(consumed, victim, [](const AbstractOp *op, const AbstractOp *outer) {
            return isPartOf(op, outer) && op->sureDepth <= outer->depth;
          }));
}

std::vector<ReachedHandle> Handles::reachedBy(AbstractOp *op, mlir::Operation *consumer) {
  // The guess holds for this step alone: its result may as well be a module.
  const NameSet *names = op->opClass.names;
  const bool isPicked = op->whole->around || op->opClass.filter;
  if (isPicked && !names->isNamed() && (names->levels & (kFunction | kModule)) == 0 &&
      knownOp(consumer).takesWholeFunctions)
    op->opClass.names = model.classes.unknown(kFunction | kUnknownLevel);
  std::vector<ReachedHandle> victims = index.take(op);
  op->opClass.names = names;
  // An op that takes two loops at once shows that they are not nested.
  if (consumer->getNumOperands() == 1)
    llvm::append_range(victims, index.takeInnerParts(op));
  if (op->whole->around)
    llvm::append_range(victims, index.takeInnerParts(op->whole->around));
  return victims;
}

void Handles::consumeOps(const Contents &consumed, mlir::OpOperand &operand,
                         llvm::ArrayRef<mlir::Operation *> deeper) {
  for (AbstractOp *op : consumed.ops) {
    for (const ReachedHandle &victim : reachedBy(op, operand.getOwner())) {
      Handle &handle = all[victim.handle];
      if (!handle.inScope || handle.invalidation)
        continue;
      Invalidation invalidation{victim.nested ? Cause::Nested : Cause::Alias, operand.getOwner(),
                                &operand};
      for (mlir::Operation *call : llvm::concat<mlir::Operation *const>(
               llvm::ArrayRef(calls).drop_front(handle.frame), deeper))
        if (invalidation.calls.size() < kMaxCalls)
          invalidation.calls.push_back(call);
      invalidation.derived =
          liesWithin(victim.op, op) || isPartOf(op, victim.op) || isBelowChildOf(victim.op, op);
      // The interpreter does not look beyond the sequence that it is in, and the ops may survive.
      invalidation.certain = invalidation.derived && invalidation.calls.empty() &&
                             certainlyReaches(consumed, handle.contents);
      handle.invalidation = std::move(invalidation);
      handle.reached = victim.op;
      handle.reachedFrom = op;
      invalidations.push_back(victim.handle);
    }
  }
}

void Handles::revive(HandleId id) {
  all[id].invalidation.reset();
  for (AbstractOp *op : all[id].contents.ops)
    index.add(id, op);
}

StaticStaleUse Handles::explain(const Handle &handle) const {
  precondition(handle.invalidation.has_value(), "the handle is dead");
  StaticStaleUse use{*handle.invalidation};
  const AbstractOp *own = handle.reached;
  const AbstractOp *consumed = handle.reachedFrom;
  if (!own || !use.invalidation.derived)
    return use;
  addSameLink(handle.value, own, use.links);
  if (liesWithin(own, consumed)) {
    addLinks(own, consumed, use.links);
  } else if (isPartOf(consumed, own)) {
    addLinks(consumed, own, use.links);
  } else {
    addLinks(own, consumed->around, use.links);
    if (consumed->name && consumed->around->name)
      use.links.push_back({HandleLink::Kind::Parent, consumed->name, consumed->around->name});
  }
  addSameLink(use.invalidation.consumed->get(), consumed, use.links);
  return use;
}

mlir::Value Handles::liveSuccessor(const AbstractOp *op, const Handle &dead) {
  for (unsigned steps = 0; op->successor && steps < kMaxSuccessors; ++steps) {
    op = op->successor;
    for (const HandleId id : index.holders(op)) {
      const Handle &holder = all[id];
      if (holder.inScope && !holder.invalidation && holder.frame == calls.size() &&
          holder.value.getType() == dead.value.getType() &&
          holder.contents.ops.size() == dead.contents.ops.size())
        return holder.value;
    }
  }
  return {};
}

mlir::Value Handles::replacementFor(const Handle &handle) {
  if (!handle.invalidation || handle.contents.ops.empty() ||
      handle.invalidation->cause == Cause::Nested)
    return {};
  // A handle that holds more or less than the consumed one is not replaced by what became of that.
  if (handle.reached &&
      (handle.contents.ops.size() > 1 || !areSameOps(handle.reached, handle.reachedFrom)))
    return {};
  return liveSuccessor(handle.reached ? handle.reachedFrom : handle.contents.ops.front(), handle);
}

std::optional<StaticStaleUse::Rematch> Handles::repeatMatch(const Handle &handle) {
  constexpr llvm::StringLiteral kMatch = "transform.structured.match";
  mlir::Operation *match = definingOp(handle.value, kMatch);
  const auto wouldFindMore = [&](const AbstractOp *op) {
    return !op->opClass.filter &&
           model.wereIntroduced(op->opClass.names, op->time, model.now() + 1);
  };
  if (llvm::any_of(handle.contents.ops, wouldFindMore))
    return std::nullopt;
  mlir::Operation *outer = match;
  for (unsigned steps = 0; outer && steps < kMaxLinks; ++steps) {
    const Handle *scope = find(outer->getOperand(0));
    if (!scope)
      break;
    const mlir::Value live = scope->invalidation ? replacementFor(*scope) : scope->value;
    if (live && live.getType() == match->getOperand(0).getType())
      return StaticStaleUse::Rematch{live, match};
    outer = areAllFunctions(scope->contents) ? definingOp(scope->value, kMatch) : nullptr;
  }
  return std::nullopt;
}

void Handles::suggestRepairs(const Handle &handle, StaticStaleUse &use) {
  use.replacement = replacementFor(handle);
  use.rematch = repeatMatch(handle);
}

} // namespace tlsp::lifetime
