#include "core/run/PayloadTable.h"

#include "core/ir/ScriptOps.h"

#include "mlir/IR/BuiltinOps.h"

namespace tlsp {

mlir::Operation *ownerOf(mlir::Value value) {
  mlir::Operation *definer = value.getDefiningOp();
  return definer ? definer : value.getParentBlock()->getParentOp();
}

class PayloadTable::Update {
public:
  Update(PayloadTable &table, StepId step) : table(table), step(step), stamp(++table.updates) {}

  Changes run() {
    visitUnit(table.top);
    for (const Trial &trial : table.trials)
      visitUnit(trial.first);
    for (auto unit = table.units.begin(); unit != table.units.end(); ++unit) {
      if (unit->second.seenIn != stamp) {
        llvm::append_range(unconfirmed, unit->second.ops);
        table.units.erase(unit);
      }
    }
    for (mlir::Operation *address : unconfirmed) {
      auto entry = table.entries.find(address);
      if (entry != table.entries.end() && entry->second.seenIn != stamp) {
        changes.removed.push_back({address, entry->second});
        table.entries.erase(entry);
      }
    }
    return std::move(changes);
  }

private:
  static bool isSame(const Entry &entry, mlir::Operation *op) {
    return !entry.erased && entry.name == op->getName() && entry.location == op->getLoc();
  }

  void visitUnit(mlir::Operation *op) {
    if (table.scriptOps.contains(op))
      return;
    if (isScriptOp(op) && step == kNoStep) {
      table.noteScript(op);
      return;
    }
    auto module = llvm::dyn_cast<mlir::ModuleOp>(op);
    Unit &unit = table.units[op];
    unit.seenIn = stamp;
    auto entry = table.entries.find(op);
    if (unit.touched || entry == table.entries.end() || !isSame(entry->second, op)) {
      unit.touched = false;
      llvm::append_range(unconfirmed, unit.ops);
      unit.ops.clear();
      op->walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation *inner) {
        unit.ops.push_back(inner);
        visitOp(inner);
        return module ? mlir::WalkResult::skip() : mlir::WalkResult::advance();
      });
    }
    if (module)
      for (mlir::Operation &child : module.getOps())
        visitUnit(&child);
  }

  void visitOp(mlir::Operation *op) {
    ++place;
    auto known = table.entries.find(op);
    if (known != table.entries.end()) {
      if (isSame(known->second, op)) {
        known->second.seenIn = stamp;
        return;
      }
      changes.removed.push_back({op, known->second});
      table.entries.erase(known);
    }
    table.entries.try_emplace(op, Entry{nextId(), step, step == kNoStep ? 0 : ++table.serials,
                                        op->getName(), op->getLoc(), false, stamp});
    changes.added.push_back(op);
  }

  /// From the op's place in the walk, not from a count of new ops: whether an address happens to
  /// be reused differs between two runs, and must not shift the ids of other ops.
  PayloadId nextId() const {
    constexpr unsigned kPlaceBits = 25;
    constexpr PayloadId kUpdateMask = (PayloadId{1} << (53 - kPlaceBits)) - 1;
    return ((stamp - 1) & kUpdateMask) << kPlaceBits | place;
  }

  PayloadTable &table;
  StepId step;
  std::uint32_t stamp;
  PayloadId place = 0;
  /// What the units held before this walk.
  std::vector<mlir::Operation *> unconfirmed;
  Changes changes;
};

PayloadTable::PayloadTable(mlir::Operation *root) : top(root) { update(kNoStep); }

const PayloadTable::Entry *PayloadTable::find(mlir::Operation *op) const {
  auto found = entries.find(op);
  return found == entries.end() ? nullptr : &found->second;
}

void PayloadTable::touch(mlir::Operation *op) {
  if (auto module = llvm::dyn_cast<mlir::ModuleOp>(op); module && units.contains(op))
    for (mlir::Operation &child : module.getOps())
      touch(&child);
  for (; op; op = op->getParentOp()) {
    if (auto unit = units.find(op); unit != units.end()) {
      unit->second.touched = true;
      return;
    }
  }
}

void PayloadTable::noteErased(mlir::Operation *op) {
  if (auto found = entries.find(op); found != entries.end()) {
    found->second.erased = true;
    touch(op);
  }
}

void PayloadTable::noteScript(mlir::Operation *root) {
  root->walk([&](mlir::Operation *op) { scriptOps.insert(op); });
}

PayloadTable::Changes PayloadTable::update(StepId step) { return Update(*this, step).run(); }

} // namespace tlsp
