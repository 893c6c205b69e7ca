#include "core/lifetime/PayloadModel.h"

#include <algorithm>

namespace tlsp::lifetime {
namespace {

using Origin = AbstractOp::Origin;

/// How many containers a search for a parent climbs before it settles for the root.
constexpr unsigned kMaxClimb = 64;

const AbstractOp *ancestorAt(const AbstractOp *op, unsigned depth) {
  while (op->depth > depth)
    op = op->jump->depth >= depth ? op->jump : op->parent;
  return op;
}

unsigned levelsAbove(unsigned levels) {
  if (levels & kModule)
    return 0;
  return (levels & kFunction) ? kModule : kModule | kFunction;
}

void markGuessed(AbstractOp *op) { op->sureDepth = op->depth; }

} // namespace

bool descendsFrom(const AbstractOp *op, const AbstractOp *ancestor) {
  return op->root == ancestor->root && ancestorAt(op, ancestor->depth) == ancestor;
}

bool isPartOf(const AbstractOp *op, const AbstractOp *outer) {
  return op->whole == outer->whole && descendsFrom(op, outer);
}

bool liesWithin(const AbstractOp *op, const AbstractOp *outer) {
  if (!descendsFrom(op, outer))
    return false;
  if (op->whole == outer->whole)
    return true;
  for (unsigned depth = outer->depth + 1;; ++depth)
    if (const Origin origin = ancestorAt(op, depth)->origin; origin != Origin::Part)
      return origin != Origin::MadeBeside;
}

AbstractOp *PayloadModel::add(Origin origin, AbstractOp *parent, OpClass opClass) {
  AbstractOp &op = ops.emplace_back();
  op.id = now() - 1;
  op.origin = origin;
  op.opClass = opClass;
  op.parent = parent;
  op.whole = op.root = op.jump = &op;
  op.time = now();
  if (!parent)
    return &op;

  op.root = parent->root;
  op.depth = parent->depth + 1;
  op.sureDepth = parent->sureDepth;
  // Skew-binary jump pointers: two jumps of one length join into one.
  const AbstractOp *far = parent->jump;
  op.jump = parent->depth - far->depth == far->depth - far->jump->depth ? far->jump : parent;
  op.born = op.isMade() ? op.time : parent->born;
  const bool sameLevel = origin == Origin::Part || origin == Origin::MadeBeside;
  op.container = sameLevel ? parent->container : parent;
  op.directlyContained = sameLevel && parent->directlyContained;
  return &op;
}

AbstractOp *PayloadModel::root() { return add(Origin::Root, nullptr, {classes.unknown()}); }

AbstractOp *PayloadModel::unrelated() { return add(Origin::Found, root(), {classes.unknown()}); }

AbstractOp *PayloadModel::part(AbstractOp *of, OpClass opClass) {
  AbstractOp *op = add(Origin::Part, of, opClass);
  op->whole = of->whole;
  op->time = of->time;
  op->body = of->body;
  op->split = of->split;
  op->splitIndex = of->splitIndex;
  return op;
}

AbstractOp *PayloadModel::splitPart(AbstractOp *of, const void *split, unsigned index) {
  AbstractOp *op = part(of, of->opClass);
  op->split = split;
  op->splitIndex = index;
  return op;
}

AbstractOp *PayloadModel::found(AbstractOp *scope, OpClass opClass) {
  // Without a name or a filter there is nothing to say that two queries are the same.
  if (opClass.names->kind == NameSet::Kind::Unknown && !opClass.filter)
    return add(Origin::Found, scope, opClass);
  AbstractOp *&op = matches[{scope, opClass.names, opClass.filter}];
  if (!op)
    op = add(Origin::Found, scope, opClass);
  return op;
}

AbstractOp *PayloadModel::madeInside(AbstractOp *parent, OpClass opClass, bool directly) {
  AbstractOp *op = add(Origin::MadeInside, parent, opClass);
  op->directlyContained = directly;
  return op;
}

AbstractOp *PayloadModel::madeBeside(AbstractOp *place, OpClass opClass) {
  return add(Origin::MadeBeside, place, opClass);
}

AbstractOp *PayloadModel::madeSomewhere(AbstractOp *scope, OpClass opClass, AbstractOp *near) {
  // No handle holds the found ops. They mark a place that older loops may enclose.
  AbstractOp *place = add(Origin::Found, scope, opClass);
  AbstractOp *made = madeBeside(place, opClass);
  made->tiedTo = place->tiedTo = near;
  return made;
}

AbstractOp *PayloadModel::enclosing(const AbstractOp *op, unsigned levels) {
  const unsigned enough = levels | levelsAbove(levels) | kUnknownLevel;
  AbstractOp *outer = op->container;
  for (unsigned climbed = 0; outer && climbed < kMaxClimb; ++climbed, outer = outer->container)
    if (outer->opClass.names->only(enough))
      return outer;
  return op->root;
}

AbstractOp *PayloadModel::parentOf(AbstractOp *child, ParentQuery query) {
  const bool anyParent = !query.names && !query.isolated;
  const NameSet *names = query.names;
  if (!names && child->opClass.names->only(kFunction | kGlobal | kModule))
    names = classes.unknown(kModule);
  else if (!names)
    names = classes.unknown(query.isolated ? kFunction : kLoopLevels);

  bool direct = child->directlyContained;
  bool followed = true;
  const auto result = [&](Origin origin, AbstractOp *outer, bool sure) {
    const bool stayed = outer->time > lastMove || outer->opClass.names->only(kFunction | kModule);
    AbstractOp *op =
        origin == Origin::Part ? part(outer, outer->opClass) : add(Origin::Found, outer, {names});
    op->around = child;
    op->body = outer->body;
    if (!sure || !followed || !stayed || child->sureDepth > outer->depth)
      markGuessed(op);
    return op;
  };

  const AbstractOp *inner = child;
  for (unsigned climbed = 0; inner->container && climbed < kMaxClimb; ++climbed) {
    AbstractOp *outer = inner->container;
    const NameSet *its = outer->opClass.names;
    // A match also finds its scope, whose parent lies outside that scope.
    const bool mayBeScope =
        inner->whole->origin == Origin::Found && classes.likelySame(inner->opClass.names, its);
    if (inner->whole->origin == Origin::Found && !inner->opClass.names->isNamed() &&
        inner->opClass.filter && !its->only(kFunction | kModule))
      followed = false;
    const bool fits = anyParent || (names->isNamed() ? its == names : its->only(names->levels));
    if (fits && outer->mayBeAbsent) {
      direct = false;
    } else if (fits && !mayBeScope) {
      // A function may hold other ops that are isolated from above.
      const bool nearest = direct || (query.names && its->only(kFunction));
      return result(nearest ? Origin::Part : Origin::Found, outer,
                    nearest || !its->only(kUnknownLevel));
    }
    if (!mayBeScope && its->only(levelsAbove(names->levels) | kUnknownLevel))
      return result(Origin::Found, outer, false);
    direct = direct && outer->directlyContained && !classes.likelySame(names, its);
    inner = outer;
  }
  return result(Origin::Found, child->root, false);
}

AbstractOp *PayloadModel::neighbour(AbstractOp *op, std::int64_t link, OpClass opClass) {
  AbstractOp *&other = neighbours[{op, link}];
  if (!other) {
    other = add(Origin::Found, enclosing(op, kFunction), opClass);
    other->tiedTo = op;
    if (!other->parent->opClass.names->only(kFunction | kModule) && other->parent != other->root)
      markGuessed(other);
  }
  return other;
}

void PayloadModel::payloadChanged() {
  matches.clear();
  neighbours.clear();
}

void PayloadModel::introduce(const NameSet *names) { introduced[names].push_back(now()); }

bool PayloadModel::wereIntroduced(const NameSet *names, Time first, Time last) const {
  return llvm::any_of(introduced, [&](const auto &entry) {
    const auto since = std::ranges::lower_bound(entry.second, first);
    return since != entry.second.end() && *since < last && classes.intersect(entry.first, names);
  });
}

bool PayloadModel::bodyMayHold(const AbstractOp *loop, const AbstractOp *op) const {
  const NameSet *names = op->opClass.names;
  // Tiling adds slices and index arithmetic of its own.
  if (!loop->body.names || !names->only(kStructured | kUnknownLevel))
    return true;
  const auto isOpen = [](OpClass opClass) { return !opClass.names->isNamed() && !opClass.filter; };
  if (isOpen(loop->body) || isOpen(op->opClass) || classes.likelySame(loop->body, op->opClass))
    return true;
  return names->isNamed() && wereIntroduced(names, loop->born, op->time);
}

} // namespace tlsp::lifetime
