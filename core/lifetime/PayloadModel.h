#pragma once

#include "core/lifetime/OpClass.h"

#include "mlir/IR/Value.h"
#include "llvm/ADT/SetVector.h"

#include <deque>

namespace tlsp::lifetime {

/// Counts the abstract ops made so far, and so orders them.
using Time = std::uint32_t;

/// A set of payload ops that the script cannot tell apart. A value handle stands for the ops that
/// define its values. Abstract ops form trees, in which each is placed relative to its parent.
struct AbstractOp {
  enum class Origin : std::uint8_t {
    /// The root of a tree. Nothing in one tree is related to anything in another.
    Root,
    /// Some of the parent's ops.
    Part,
    /// Ops that existed already, at any depth in the parent; its own ops may be among them.
    Found,
    /// New ops inside the parent.
    MadeInside,
    /// New ops that lie where the parent's lie or lay.
    MadeBeside,
  };
  Origin origin = Origin::Root;
  OpClass opClass;
  AbstractOp *parent = nullptr;
  /// The nearest of itself and its ancestors that is not a `Part`.
  AbstractOp *whole = nullptr;
  AbstractOp *root = nullptr;
  /// A distant ancestor, which makes `ancestorAt` logarithmic.
  AbstractOp *jump = nullptr;
  unsigned depth = 0;
  /// Its relation to ancestors of a lesser depth than this rests on a guess.
  unsigned sureDepth = 0;

  /// The nearest ancestor that holds it, and whether nothing can lie between the two.
  AbstractOp *container = nullptr;
  bool directlyContained = false;
  /// Whether the step that made what lies in it may have made no such ops around that.
  bool mayBeAbsent = false;
  /// Whether its ops hold one another, and the outer ones are listed first.
  bool outerFirst = false;
  /// Set if these are the parents of those ops.
  AbstractOp *around = nullptr;

  /// Set if these are producers or users of those ops.
  AbstractOp *tiedTo = nullptr;

  /// When its ops were picked or made.
  Time time = 0;
  /// Its ops, and all in them, are no older than this.
  Time born = 0;

  /// Parts with one `split` and different `splitIndex` share no op.
  const void *split = nullptr;
  unsigned splitIndex = 0;
  /// For a loop made by tiling: the structured ops that it was made to hold.
  OpClass body;
  /// What the step that made its ops made to feed them; null if nothing.
  const NameSet *producers = nullptr;
  /// What a step that consumed it returned in its place.
  AbstractOp *successor = nullptr;
  /// The first handle to it, for messages.
  mlir::Value name;
  /// Its place among all of its model, from 0.
  unsigned id = 0;

  bool isMatch() const { return origin == Origin::Found && !around && !tiedTo; }
  bool isMade() const { return origin == Origin::MadeInside || origin == Origin::MadeBeside; }
};

/// Whether `op` is `ancestor` or lies below it in the tree, however it is placed.
bool descendsFrom(const AbstractOp *op, const AbstractOp *ancestor);
/// Whether each of its ops is one of `outer`'s.
bool isPartOf(const AbstractOp *op, const AbstractOp *outer);
/// Whether each of its ops is one of `outer`'s or lies inside one.
bool liesWithin(const AbstractOp *op, const AbstractOp *outer);

/// What `get_parent_op` looks for.
struct ParentQuery {
  /// Null for a parent of any name.
  const NameSet *names = nullptr;
  bool isolated = false;
};

/// Makes and owns the abstract ops of one script.
class PayloadModel {
public:
  explicit PayloadModel(OpClasses &classes) : classes(classes) {}

  OpClasses &classes;

  /// The whole payload.
  AbstractOp *root();
  /// Ops that are related to nothing so far, with room around them for their parents.
  AbstractOp *unrelated();
  AbstractOp *part(AbstractOp *of, OpClass opClass);
  AbstractOp *splitPart(AbstractOp *of, const void *split, unsigned index);
  AbstractOp *found(AbstractOp *scope, OpClass opClass);
  AbstractOp *madeInside(AbstractOp *parent, OpClass opClass, bool directly);
  AbstractOp *madeBeside(AbstractOp *place, OpClass opClass);
  /// New ops at any depth in `scope`. If `near` is set, they lie in no loop but those around it.
  AbstractOp *madeSomewhere(AbstractOp *scope, OpClass opClass, AbstractOp *near = nullptr);
  AbstractOp *parentOf(AbstractOp *child, ParentQuery query);
  /// Ops tied to `op` by a use of a value; `link` tells one such tie from another.
  AbstractOp *neighbour(AbstractOp *op, std::int64_t link, OpClass opClass);
  /// The nearest ancestor that is taken to be on one of these levels, or above them.
  static AbstractOp *enclosing(const AbstractOp *op, unsigned levels);

  /// The same query may give other ops from now on.
  void payloadChanged();
  /// Notes that there may now be more ops of these names, also in loops that were made for others.
  void introduce(const NameSet *names);
  /// Whether that was noted at a time from `first` up to, but not including, `last`.
  bool wereIntroduced(const NameSet *names, Time first, Time last) const;
  /// Whether a loop made by tiling may have held ops like these when they were found.
  bool bodyMayHold(const AbstractOp *loop, const AbstractOp *op) const;

  /// Ops of the first names may have given way to ops of the second, in this order.
  llvm::SetVector<std::pair<const NameSet *, const NameSet *>> replacements;

  /// Ops may have been moved out of their loops, or those erased, up to this time.
  Time lastMove = 0;

  Time now() const { return static_cast<Time>(ops.size()); }

private:
  AbstractOp *add(AbstractOp::Origin origin, AbstractOp *parent, OpClass opClass);

  std::deque<AbstractOp> ops;
  /// Answers to queries since the payload last changed.
  llvm::DenseMap<std::tuple<AbstractOp *, const NameSet *, mlir::Attribute>, AbstractOp *> matches;
  llvm::DenseMap<std::pair<AbstractOp *, std::int64_t>, AbstractOp *> neighbours;
  llvm::DenseMap<const NameSet *, std::vector<Time>> introduced;
};

} // namespace tlsp::lifetime
