#include "core/lifetime/Overlap.h"

namespace tlsp::lifetime {
namespace {

using Origin = AbstractOp::Origin;

bool splitApart(const AbstractOp *a, const AbstractOp *b) {
  for (; a->origin == Origin::Part && a->split; a = a->parent)
    for (const AbstractOp *other = b; other->origin == Origin::Part && other->split;
         other = other->parent)
      if (a->split == other->split && a->splitIndex != other->splitIndex)
        return true;
  return false;
}

/// Whether the two were reached along different uses of values, or one from the other.
bool flowsApart(const AbstractOp *older, const AbstractOp *newer) {
  const AbstractOp *from = newer->whole->tiedTo;
  return from && (older->whole->tiedTo || from->whole == older->whole);
}

/// Whether `found` is likely to hold the root, which as a rule is a module without attributes.
bool findsRoot(const AbstractOp *root, const AbstractOp *found) {
  return root->origin == Origin::Root && !found->opClass.filter && !found->split &&
         found->opClass.names->mayBeBuiltinModule();
}

/// One question about two abstract ops, which leads to others about their scopes. Evidence for an
/// overlap lies near the two, so a search that runs out of fuel answers no.
class Question {
public:
  explicit Question(const PayloadModel &model) : model(model) {}

  bool share(const AbstractOp *a, const AbstractOp *b) {
    if (a == b)
      return true;
    if (a->root != b->root || !spend() || splitApart(a, b))
      return false;
    if (a->whole == b->whole)
      return isPartOf(a, b) || isPartOf(b, a) ||
             model.classes.intersect(a->opClass.names, b->opClass.names);
    if (a->time > b->time)
      std::swap(a, b);
    if (b->whole->origin != Origin::Found || b->born > a->time ||
        !(model.classes.likelySame(a->opClass, b->opClass) || findsRoot(a, b)))
      return false;
    if (flowsApart(a, b))
      return false;
    const AbstractOp *inA = a->whole->around;
    const AbstractOp *inB = b->whole->around;
    // Functions are few and loops are many: the loops around different ops are taken to differ.
    if (inA && inB && a->opClass.names->only(kLoopLevels) && !share(inA, inB))
      return false;
    return fitsPlaceOf(a, b->whole) && fitsPlaceOf(b, a->whole);
  }

  bool enclose(const AbstractOp *outer, const AbstractOp *found) {
    if (outer->root != found->root || outer->born > found->time || !spend() ||
        descendsFrom(outer, found) || !model.bodyMayHold(outer, found))
      return false;
    if (found->tiedTo && outer->opClass.names->only(kLoopLevels) &&
        !holds(outer, found->tiedTo, /*orIs=*/false))
      return false;
    if (found->around && descendsFrom(outer, found->around))
      return false;
    // Ops of one kind that their author marked differently are taken to lie side by side.
    const NameSet *outerNames = outer->opClass.names;
    const NameSet *foundNames = found->opClass.names;
    const bool alike = (outerNames->only(kLoopLevels) && foundNames->only(kLoopLevels)) ||
                       (outerNames->levels & foundNames->levels & kUnknownLevel) != 0;
    if (alike && OpClasses::filteredApart(outer->opClass, found->opClass))
      return false;
    const AbstractOp *whole = outer->whole;
    if (whole->origin == Origin::Found && !holds(whole->parent, found, /*orIs=*/false))
      return false;
    return holds(found->parent, outer, /*orIs=*/false);
  }

private:
  bool spend() {
    if (fuel == 0)
      return false;
    --fuel;
    return true;
  }

  /// Whether `op` can lie where `other` was looked for.
  bool fitsPlaceOf(const AbstractOp *op, const AbstractOp *other) {
    if (other->origin != Origin::Found)
      return true;
    return holds(other->parent, op, /*orIs=*/true) &&
           (!other->around || holds(op, other->around, /*orIs=*/false));
  }

  /// Whether `scope`, which is known to hold something, may hold `op`.
  bool holds(const AbstractOp *scope, const AbstractOp *op, bool orIs) {
    if ((liesWithin(op, scope) && (orIs || op->whole != scope->whole)) || isListedAround(scope, op))
      return true;
    if (const AbstractOp *child = scope->around ? scope->around : scope->whole->around;
        child && descendsFrom(op, child))
      return true;
    const NameSet *names = scope->opClass.names;
    for (; op && spend(); op = op->whole->parent) {
      if (orIs && share(scope, op))
        return true;
      const AbstractOp *whole = op->whole;
      if (whole->origin == Origin::Found &&
          ((names->levels & kUnknownLevel) ||
           OpClasses::likelyContains(names, op->opClass.names)) &&
          enclose(scope, whole))
        return true;
      orIs = whole->origin != Origin::MadeBeside;
    }
    return false;
  }

  const PayloadModel &model;
  unsigned fuel = 400;
};

} // namespace

bool isListedAround(const AbstractOp *outer, const AbstractOp *op) {
  const AbstractOp *list = outer->whole;
  if (!op->split || list != op->whole || !(list->outerFirst || list->isMatch()) ||
      !OpClasses::likelyContains(outer->opClass.names, op->opClass.names))
    return false;
  if (outer == list)
    return true;
  return outer->split == op->split && (list->outerFirst ? outer->splitIndex < op->splitIndex
                                                        : outer->splitIndex > op->splitIndex);
}

bool mayShare(const PayloadModel &model, const AbstractOp *a, const AbstractOp *b) {
  return Question(model).share(a, b);
}

bool mayEnclose(const PayloadModel &model, const AbstractOp *outer, const AbstractOp *found) {
  return Question(model).enclose(outer, found);
}

} // namespace tlsp::lifetime
