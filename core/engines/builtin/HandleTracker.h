#pragma once

#include "core/engines/builtin/PayloadTable.h"
#include "core/ir/SourceIndex.h"

namespace mlir::transform {
class TransformState;
} // namespace mlir::transform

namespace tlsp {

PayloadNote noteOf(const SourceIndex &source, mlir::Operation *op);

/// Knows which handles are dead during a run.
///
/// It follows the interpreter's expensive checks, which it replaces, but goes from the consumed
/// payload to its handles, so that the cost does not grow with the number of live ones. It also
/// sees what those miss: handles of a calling sequence, and ops erased without notice.
class HandleTracker {
public:
  using State = mlir::transform::TransformState;

  HandleTracker(const SourceIndex &source, const PayloadTable &table, bool expensiveChecks)
      : source(source), table(table), expensiveChecks(expensiveChecks) {}

  /// A result or an argument gets its payload, anew if its block runs again.
  void define(mlir::Value handle, const Payload &payload);

  struct Verdict {
    llvm::SmallVector<StaleUse, 0> stale;
    /// Whether the run must end here: the interpreter would refuse, or would read freed memory.
    bool stops = false;
  };
  /// Judges the operands of a terminator.
  Verdict checkOperands(mlir::Operation *op, const State &state) const;
  /// Judges the operands of a step, and kills what it consumes. An operand can die of an earlier
  /// one of the same op.
  Verdict checkAndConsume(const RunningStep &step, const State &state,
                          llvm::ArrayRef<mlir::OpOperand *> consumed);
  /// The interpreter empties a handle that has no later use when its op is replaced. With such a
  /// use it would hold the replacement and die with that, so it is followed here.
  void noteReplacing(const State &state, mlir::Operation *op,
                     llvm::function_ref<mlir::Operation *()> findReplacement);
  void noteErased(mlir::Operation *op) { followed.erase(op); }
  /// Kills the handles that still point at ops which are gone.
  void noteRemoved(const RunningStep &step, const State &state,
                   llvm::ArrayRef<PayloadTable::Removed> removed);

  void follow(std::span<const TextMove> moves);

  bool isUnsafe(mlir::Value handle) const;
  /// Tells ops and values apart, also from later ones with their addresses.
  using Identities = llvm::SmallVector<std::pair<const void *, PayloadId>, 0>;
  Identities identify(const Payload &payload) const;
  /// The handles that died since the last call.
  std::vector<std::pair<mlir::Value, Invalidation>> takeInvalidated() {
    return std::exchange(invalidated, {});
  }

private:
  struct Dead {
    Invalidation invalidation;
    /// False if only a called sequence consumed its payload: the interpreter takes it to be alive.
    bool knownToInterpreter = true;
    bool dangling = false;
    /// What it held when it died, kept only where the interpreter does not know.
    Identities held;
  };
  void check(mlir::OpOperand &operand, const State &state, Verdict &verdict) const;

  /// Appends those that hold the op, and those that would if they were still used.
  void addHandlesOf(const State &state, mlir::Operation *op,
                    llvm::SmallVectorImpl<mlir::Value> &handles) const;
  void consume(const RunningStep &step, const State &state, mlir::OpOperand &operand);
  void invalidateUnder(const RunningStep &step, const State &state, mlir::OpOperand &operand,
                       mlir::Operation *root);
  void invalidate(const RunningStep &step, const State &state, mlir::Value handle,
                  llvm::function_ref<Invalidation()> describe);

  const SourceIndex &source;
  const PayloadTable &table;
  /// Whether the author's interpreter has them on. If not, it knows only of the consumed handle.
  bool expensiveChecks;

  llvm::DenseMap<mlir::Value, Dead> dead;
  /// For the values that handles were given: their owners, noted while both were alive.
  llvm::DenseMap<mlir::Value, mlir::Operation *> owners;
  /// By replacement: the handles that held what it replaced, each with its count of definitions.
  llvm::DenseMap<mlir::Operation *, llvm::SmallVector<std::pair<mlir::Value, unsigned>, 1>>
      followed;
  llvm::DenseMap<mlir::Value, unsigned> definitions;
  std::vector<std::pair<mlir::Value, Invalidation>> invalidated;
};

/// A consumed operand that lists its payload twice, or an op before one inside it.
std::optional<RepeatedPayload> findRepeatedPayload(const SourceIndex &source,
                                                   const RunningStep &step,
                                                   llvm::ArrayRef<mlir::OpOperand *> consumed);

} // namespace tlsp
