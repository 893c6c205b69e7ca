#pragma once

#include "core/engines/StepObserver.h"
#include "core/engines/builtin/Neighbourhood.h"

#include "llvm/ADT/DenseSet.h"

namespace tlsp {

/// The op that defines a value, or whose region has it as an argument.
mlir::Operation *ownerOf(mlir::Value value);

/// Knows which payload ops exist, and gives each an id, without touching the IR.
///
/// Passes bypass the rewriter's listener, so it finds changes by walking. An op is taken to be the
/// same as long as its address, name and location are, and the listener has not seen it erased.
/// Only the functions that a step's operands lie in are walked again. Where a large function has
/// had many steps, most of them look only at the `Neighbourhood` of their operands.
class PayloadTable {
public:
  struct Entry {
    PayloadId id;
    StepId madeBy;
    /// Counts the ops that steps made, from 1; 0 in the source payload.
    std::uint32_t serial;
    mlir::OperationName name;
    mlir::Location location;
    /// Held for as long as the op is in the table.
    void *memory;
    bool erased = false;
    std::uint32_t seenIn = 0;
    /// The last walk of its unit, and its place in that.
    std::uint32_t walk = 0;
    std::uint32_t place = 0;
    /// The part of its unit's fingerprint that its attributes make.
    std::uint64_t attributes = 0;
  };
  struct Removed {
    /// Not to be read.
    mlir::Operation *address;
    Entry entry;
  };
  struct Changes {
    /// In walk order, parents first.
    std::vector<mlir::Operation *> added;
    std::vector<Removed> removed;
  };

  explicit PayloadTable(mlir::Operation *root);

  mlir::Operation *root() const { return top; }
  /// Null for a dangling pointer, and for the ops of a script that lies in the payload.
  const Entry *find(mlir::Operation *op) const;
  /// Whether the pointer may be read.
  bool isAlive(mlir::Operation *op) const { return find(op) || scriptOps.contains(op); }
  std::size_t size() const { return entries.size(); }
  /// A hash of the payload as of the last update. Equal ops in the place of others leave it alone.
  std::uint64_t fingerprint() const { return total; }
  /// Grows with each step that may have changed the payload.
  std::uint32_t version() const { return updates + annotations; }

  /// Call it before a step that may restructure these ops, and `update` after it.
  /// `isLocal` says that the step leaves alone what is far from them.
  void expectChanges(llvm::ArrayRef<mlir::Operation *> ops, bool isLocal);
  /// Takes in the ops that steps have left outside their neighbourhoods.
  void catchUp();
  /// Says that the next `update` must look at the function that `op` lies in, or in a module at
  /// all.
  void touch(mlir::Operation *op);
  void noteErased(mlir::Operation *op);
  /// Takes in new attributes of the op, without a walk.
  void noteAttributes(mlir::Operation *op);
  /// Some of these have taken the place of others.
  void noteSwappedScripts(llvm::ArrayRef<mlir::Operation *> scripts);
  Changes update(StepId step);

  /// `alternatives` works on detached copies of its scope; each is given with its original.
  using Trial = std::pair<mlir::Operation *, mlir::Operation *>;
  std::vector<Trial> trials;

private:
  class Update;
  /// These ops are part of a script, and of no payload.
  void noteScript(mlir::Operation *root);
  mlir::Operation *unitOf(mlir::Operation *op) const;

  mlir::Operation *top;
  llvm::DenseMap<mlir::Operation *, Entry> entries;
  /// The ops in each function, or other child of a module, as of its last walk.
  struct Unit {
    /// Some may be gone, and another op may have their address.
    std::vector<std::pair<mlir::Operation *, PayloadId>> ops;
    /// How many steps have worked on single ops in it.
    std::uint32_t localSteps = 0;
    /// The last of those, if it has not been walked since.
    StepId unwalkedStep = kNoStep;
    std::uint32_t seenIn = 0;
    bool touched = true;
    /// Its place among the units, in walk order.
    std::uint32_t order = 0;
    std::uint64_t fingerprint = 0;

    /// The table's fingerprint is a sum of these, so that one unit can be swapped in it.
    std::uint64_t share() const;
  };
  llvm::DenseMap<mlir::Operation *, Unit> units;
  std::vector<mlir::Operation *> touchedUnits;
  std::vector<mlir::Operation *> unwalkedUnits;
  /// Of the step that is running, if its unit is not to be walked.
  struct LocalStep {
    mlir::Operation *unit;
    Neighbourhood neighbourhood;
    std::uint64_t hashBefore;
  };
  std::optional<LocalStep> localStep;
  /// The children of each module, outer modules first. Empty if there are trials to look at too.
  struct Child {
    mlir::Operation *op;
    mlir::OperationName name;
    mlir::Location location;
  };
  static std::vector<Child> childrenOf(mlir::Operation *module);
  std::vector<std::pair<mlir::Operation *, std::vector<Child>>> layout;
  llvm::DenseSet<mlir::Operation *> scriptOps;
  std::uint32_t updates = 0;
  std::uint32_t annotations = 0;
  std::uint32_t serials = 0;
  std::uint32_t walks = 0;
  std::uint64_t total = 0;
};

} // namespace tlsp
