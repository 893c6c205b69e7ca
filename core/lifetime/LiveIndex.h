#pragma once

#include "core/lifetime/PayloadModel.h"

#include "llvm/ADT/MapVector.h"

#include <map>

namespace tlsp::lifetime {

using HandleId = std::uint32_t;

/// A handle that a consumption reaches.
struct ReachedHandle {
  HandleId handle = 0;
  /// Which of its abstract ops is reached.
  AbstractOp *op = nullptr;
  /// Whether that lies inside the consumed ops, as opposed to being among them.
  bool nested = false;
};

/// Finds the handles that a consumption reaches without looking at all of them. A handle is listed
/// once: whatever a consumption reaches leaves the index, which keeps the total work near linear.
class LiveIndex {
public:
  explicit LiveIndex(const PayloadModel &model) : model(model) {}

  void add(HandleId handle, AbstractOp *op);
  /// To be called when more has been learnt of an op's class.
  void reclassify(AbstractOp *op);
  /// The handles that were added for this very op and not taken since.
  llvm::ArrayRef<HandleId> holders(const AbstractOp *op) { return entry(op).holders; }

  /// Removes the handles that consuming `op` is likely to reach. Those derived from it come first.
  std::vector<ReachedHandle> take(AbstractOp *op);
  /// If `op` is a part of a split, removes the handles to the other parts that it is likely to
  /// hold.
  std::vector<ReachedHandle> takeInnerParts(const AbstractOp *op);

private:
  using Parts = std::multimap<unsigned, AbstractOp *>;
  struct Entry {
    llvm::SmallVector<HandleId, 2> holders;
    /// Those that have holders at or below them. The parts of a split are kept by their position,
    /// so that consuming one of thousands need not look at the others.
    llvm::SmallVector<AbstractOp *, 2> children;
    llvm::SmallMapVector<const void *, Parts, 1> splits;
    /// Whether it is among its parent's children.
    bool attached = false;
    /// Whether it has holders, or ops in it have.
    bool occupied = false;
    bool inOccupied = false;
    bool inPlaces = false;
  };
  struct Listed {
    AbstractOp *op = nullptr;
    Time since = 0;
  };
  /// In the order of `since`.
  using List = std::vector<Listed>;
  using ByFilter = llvm::MapVector<mlir::Attribute, List>;

  /// How much of a subtree a consumption reaches.
  struct Reach {
    /// If set, only the parts that may share an op with this.
    const AbstractOp *probe = nullptr;
    /// Whether the consumed ops lie around it, and so take what was made beside it too.
    bool nested = false;
  };

  Entry &entry(const AbstractOp *op);
  void sweep(AbstractOp *start, Reach reach);
  void takeSharing(AbstractOp *probe, bool nested);
  void takeEnclosed(AbstractOp *outer);
  /// Visits the entries listed since `from`, and drops those for which `visit` returns false.
  void scan(List &list, Time from, llvm::function_ref<bool(AbstractOp *)> visit);

  const PayloadModel &model;
  std::deque<Entry> entries;
  /// Occupied ops, by class.
  llvm::MapVector<const NameSet *, ByFilter> occupied;
  /// Attached `Found` ops. One that was consumed still marks the place of what replaced it.
  llvm::MapVector<const NameSet *, List> places;
  std::vector<ReachedHandle> victims;
  std::size_t misses = 0;
  std::size_t partsSpared = 0;
};

} // namespace tlsp::lifetime
