#pragma once

#include "core/lifetime/Lifetimes.h"
#include "core/lifetime/LiveIndex.h"

namespace tlsp::lifetime {

/// How many of the calls that lead to a consumer are kept.
inline constexpr std::size_t kMaxCalls = 8;

/// What a handle holds.
struct Contents {
  llvm::SmallVector<AbstractOp *, 1> ops = {};
  /// The era in which it was known not to be empty, or 0. See `Handles::mayHaveErased`.
  unsigned filledIn = 0;
  /// Whether it holds at most one op.
  bool single = false;
  /// Whether it may hold less than `ops` says, since a step on its way may have failed or not run.
  bool mayHaveFailed = false;
  /// Whether `ops` lacks some, because there were too many.
  bool truncated = false;
  /// The op that made it list one op twice; else null.
  mlir::Operation *repeatedBy = nullptr;

  /// Adds the ops of `other`, and returns whether any was there already.
  bool append(const Contents &other);
};

/// One binding of a value of the script.
struct Handle {
  mlir::Value value;
  Contents contents;
  /// How many calls deep it is bound.
  unsigned frame = 0;
  bool inScope = true;
  std::optional<Invalidation> invalidation = {};
  /// For an invalidation through another handle: its own op that was reached, and the consumed one.
  AbstractOp *reached = nullptr;
  AbstractOp *reachedFrom = nullptr;
  /// The first invalidation, if it was consumed itself after that.
  std::optional<Invalidation> earlierInvalidation = {};
  /// See `HandleFacts::killingLoop`.
  mlir::Operation *killingLoop = nullptr;
  /// Its uses so far, each with the value of `Handles::clock`.
  llvm::SmallVector<std::pair<mlir::OpOperand *, unsigned>, 2> uses = {};
};

/// The handles of one walk, and which of them are dead.
class Handles {
public:
  explicit Handles(OpClasses &classes) : model(classes), index(model) {}

  PayloadModel model;
  std::deque<Handle> all;
  /// The calls that the walk is in, outermost first.
  llvm::SmallVector<mlir::Operation *> calls;
  /// The handles that have died, in order.
  std::vector<HandleId> invalidations;
  /// Counts uses.
  unsigned clock = 0;

  void bind(mlir::Value value, Contents contents);
  /// Null if the value is not a handle or parameter of the script.
  Handle *find(mlir::Value value);
  const Contents &contents(mlir::Value value);
  /// Records that all its ops have one of these names.
  void narrow(const Contents &contents, const NameSet *names);

  /// A step may have erased or moved ops that it did not consume, so a new era starts.
  void mayHaveErased() {
    ++currentEra;
    model.lastMove = model.now();
  }
  unsigned era() const { return currentEra; }
  bool isFilled(const Contents &contents) const { return contents.filledIn == currentEra; }

  /// Kills the operand's handle.
  void consumeHandle(mlir::OpOperand &operand);
  /// Kills the handles to these ops and to all in them. `deeper` lists the calls between the walk
  /// and the consumer.
  void consumeOps(const Contents &consumed, mlir::OpOperand &operand,
                  llvm::ArrayRef<mlir::Operation *> deeper = {});
  void revive(HandleId id);

  /// Why a dead handle is dead.
  StaticStaleUse explain(const Handle &handle) const;
  /// Adds what could be used in place of a dead handle at this point of the walk. It never holds
  /// more than what became of the handle's ops, as far as the script shows.
  void suggestRepairs(const Handle &handle, StaticStaleUse &use);

private:
  std::vector<ReachedHandle> reachedBy(AbstractOp *op, mlir::Operation *consumer);
  bool certainlyReaches(const Contents &consumed, const Contents &victim) const;
  mlir::Value liveSuccessor(const AbstractOp *op, const Handle &dead);
  mlir::Value replacementFor(const Handle &handle);
  std::optional<StaticStaleUse::Rematch> repeatMatch(const Handle &handle);

  LiveIndex index;
  llvm::DenseMap<mlir::Value, HandleId> current;
  unsigned currentEra = 1;
};

} // namespace tlsp::lifetime
