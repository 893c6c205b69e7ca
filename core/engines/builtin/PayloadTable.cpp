#include "core/engines/builtin/PayloadTable.h"

#include "core/engines/builtin/Hash.h"
#include "core/engines/builtin/OpMemory.h"
#include "core/ir/ScriptOps.h"

#include "mlir/IR/BuiltinOps.h"

namespace tlsp {

mlir::Operation *ownerOf(mlir::Value value) {
  mlir::Operation *definer = value.getDefiningOp();
  return definer ? definer : value.getParentBlock()->getParentOp();
}

namespace {

std::uint64_t hashAttributes(mlir::Operation *op, std::uint32_t place) {
  return Hash()
      .add(place)
      .add(op->getRawDictionaryAttrs().getAsOpaquePointer())
      .add(op->hashProperties())
      .value;
}

/// Changes if one of the ops is moved or changed in place.
std::uint64_t hashInPlace(llvm::ArrayRef<mlir::Operation *> ops) {
  Hash hash;
  for (mlir::Operation *op : ops) {
    hash.add(hashAttributes(op, 0)).add(op->getBlock());
    hash.add(op->getBlock() ? op->getPrevNode() : nullptr);
    for (mlir::Value operand : op->getOperands())
      hash.add(operand.getAsOpaquePointer());
    for (mlir::Type type : op->getResultTypes())
      hash.add(type.getAsOpaquePointer());
  }
  return hash.value;
}

} // namespace

std::uint64_t PayloadTable::Unit::share() const { return Hash().add(order).add(fingerprint).value; }

class PayloadTable::Update {
public:
  Update(PayloadTable &table, StepId step) : table(table), step(step), stamp(++table.updates) {}

  Changes run() {
    std::vector<mlir::Operation *> freed = takeFreedOps();
    std::optional<LocalStep> local = std::exchange(table.localStep, {});
    if (!hasSameUnits())
      visitAll();
    else if (local && table.touchedUnits.size() == 1)
      visitNeighbourhood(*local, freed);
    else
      visitTouched();
    table.touchedUnits.clear();
    for (auto [address, id] : unconfirmed) {
      auto entry = table.entries.find(address);
      if (entry != table.entries.end() && entry->second.id == id && entry->second.seenIn != stamp)
        remove(address, entry->second);
    }
    return std::move(changes);
  }

private:
  static bool isSame(const Entry &entry, mlir::Operation *op) {
    return !entry.erased && entry.name == op->getName() && entry.location == op->getLoc();
  }

  /// Far cheaper than looking each unit up, which counts where there are thousands.
  bool hasSameUnits() const {
    auto isModule = [&](mlir::Operation *op) {
      const Entry *entry = table.find(op);
      return !entry || entry->name == table.top->getName();
    };
    if (table.layout.empty() || !table.trials.empty() || llvm::any_of(table.touchedUnits, isModule))
      return false;
    return llvm::all_of(table.layout, [](const auto &module) {
      auto ops = module.first->getRegion(0).getOps();
      return std::equal(ops.begin(), ops.end(), module.second.begin(), module.second.end(),
                        [](mlir::Operation &op, const Child &known) {
                          return &op == known.op && op.getName() == known.name &&
                                 op.getLoc() == known.location;
                        });
    });
  }

  void visitTouched() {
    llvm::sort(table.touchedUnits, [&](mlir::Operation *a, mlir::Operation *b) {
      return table.units.at(a).order < table.units.at(b).order;
    });
    for (mlir::Operation *op : table.touchedUnits) {
      Unit &unit = table.units[op];
      table.total -= unit.share();
      walk(op, unit);
      table.total += unit.share();
    }
  }

  void visitNeighbourhood(const LocalStep &local, llvm::ArrayRef<mlir::Operation *> freed) {
    for (mlir::Operation *address : freed)
      if (const Entry *entry = table.find(address))
        remove(address, *entry);
    Unit &unit = table.units[local.unit];
    local.neighbourhood.findNewOps([&](mlir::Operation *op) { return table.find(op); },
                                   [&](mlir::Operation *op) {
                                     Entry &entry = visitOp(op);
                                     entry.attributes = hashAttributes(op, entry.place);
                                     unit.ops.emplace_back(op, entry.id);
                                   });
    if (!changes.added.empty() || !changes.removed.empty() ||
        hashInPlace(local.neighbourhood.ops()) != local.hashBefore) {
      table.total -= unit.share();
      ++unit.fingerprint;
      table.total += unit.share();
    }
    unit.touched = false;
    if (std::exchange(unit.unwalkedStep, step) == kNoStep)
      table.unwalkedUnits.push_back(local.unit);
  }

  void visitAll() {
    table.layout.clear();
    table.total = 0;
    visitUnit(table.top);
    for (const Trial &trial : table.trials)
      visitUnit(trial.first);
    if (!table.trials.empty())
      table.layout.clear();
    for (auto unit = table.units.begin(); unit != table.units.end(); ++unit) {
      if (unit->second.seenIn != stamp) {
        llvm::append_range(unconfirmed, unit->second.ops);
        table.units.erase(unit);
      }
    }
  }

  void walk(mlir::Operation *op, Unit &unit) {
    unit.touched = false;
    unit.unwalkedStep = kNoStep;
    llvm::append_range(unconfirmed, unit.ops);
    unit.ops.clear();
    unit.fingerprint = 0;
    ++table.walks;
    bool isModule = llvm::isa<mlir::ModuleOp>(op);
    op->walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation *inner) {
      Entry &entry = visitOp(inner);
      unit.ops.emplace_back(inner, entry.id);
      entry.walk = table.walks;
      entry.place = static_cast<std::uint32_t>(unit.ops.size());
      entry.attributes = hashAttributes(inner, entry.place);
      unit.fingerprint += entry.attributes + hashStructure(inner, entry.place);
      return isModule ? mlir::WalkResult::skip() : mlir::WalkResult::advance();
    });
  }

  /// By its place if this walk has passed it, so that an equal op in its stead hashes alike.
  void addOp(Hash &hash, mlir::Operation *op) const {
    const Entry *entry = table.find(op);
    if (entry && entry->walk == table.walks)
      hash.add(entry->place);
    else
      hash.add(op);
  }

  std::uint64_t hashStructure(mlir::Operation *op, std::uint32_t placeInUnit) const {
    Hash hash;
    hash.add(placeInUnit).add(op->getName().getAsOpaquePointer());
    hash.add(op->getLoc().getAsOpaquePointer());
    for (mlir::Value operand : op->getOperands()) {
      if (auto result = llvm::dyn_cast_if_present<mlir::OpResult>(operand)) {
        addOp(hash, result.getOwner());
        hash.add(result.getResultNumber());
      } else if (auto argument = llvm::dyn_cast_if_present<mlir::BlockArgument>(operand)) {
        addOp(hash, argument.getOwner()->empty() ? nullptr : &argument.getOwner()->front());
        hash.add(~argument.getArgNumber());
      }
    }
    for (mlir::Type type : op->getResultTypes())
      hash.add(type.getAsOpaquePointer());
    for (mlir::Block *successor : op->getSuccessors())
      hash.add(successor);
    if (mlir::Block *block = op->getBlock(); block && op == &block->front())
      for (mlir::Type type : block->getArgumentTypes())
        hash.add(type.getAsOpaquePointer());
    return hash.value;
  }

  void visitUnit(mlir::Operation *op) {
    if (table.scriptOps.contains(op))
      return;
    if (isScriptOp(op) && step == kNoStep) {
      table.noteScript(op);
      return;
    }
    Unit &unit = table.units[op];
    unit.seenIn = stamp;
    unit.order = unitsSeen++;
    auto entry = table.entries.find(op);
    if (unit.touched || entry == table.entries.end() || !isSame(entry->second, op))
      walk(op, unit);
    table.total += unit.share();
    auto module = llvm::dyn_cast<mlir::ModuleOp>(op);
    if (!module)
      return;
    table.layout.emplace_back(module, childrenOf(module));
    for (mlir::Operation &child : module.getOps())
      visitUnit(&child);
  }

  void remove(mlir::Operation *address, const Entry &entry) {
    changes.removed.push_back({address, entry});
    releaseMemory(entry.memory);
    table.entries.erase(address);
  }

  Entry &visitOp(mlir::Operation *op) {
    ++place;
    auto known = table.entries.find(op);
    if (known != table.entries.end()) {
      if (isSame(known->second, op)) {
        known->second.seenIn = stamp;
        return known->second;
      }
      remove(op, known->second);
    }
    changes.added.push_back(op);
    Entry entry{nextId(),      step,         step == kNoStep ? 0 : ++table.serials,
                op->getName(), op->getLoc(), holdMemory(op),
                false,         stamp};
    return table.entries.try_emplace(op, entry).first->second;
  }

  /// From the op's place in this walk, so that it does not depend on what earlier steps made.
  PayloadId nextId() const {
    constexpr unsigned kPlaceBits = 25;
    constexpr PayloadId kUpdateMask = (PayloadId{1} << (53 - kPlaceBits)) - 1;
    return ((stamp - 1) & kUpdateMask) << kPlaceBits | place;
  }

  PayloadTable &table;
  StepId step;
  std::uint32_t stamp;
  PayloadId place = 0;
  std::uint32_t unitsSeen = 0;
  /// What the units held before this walk.
  std::vector<std::pair<mlir::Operation *, PayloadId>> unconfirmed;
  Changes changes;
};

PayloadTable::PayloadTable(mlir::Operation *root) : top(root) { update(kNoStep); }

const PayloadTable::Entry *PayloadTable::find(mlir::Operation *op) const {
  auto found = entries.find(op);
  return found == entries.end() ? nullptr : &found->second;
}

std::vector<PayloadTable::Child> PayloadTable::childrenOf(mlir::Operation *module) {
  std::vector<Child> children;
  for (mlir::Operation &child : module->getRegion(0).getOps())
    children.push_back({&child, child.getName(), child.getLoc()});
  return children;
}

mlir::Operation *PayloadTable::unitOf(mlir::Operation *op) const {
  while (op && !units.contains(op))
    op = op->getParentOp();
  return op;
}

void PayloadTable::expectChanges(llvm::ArrayRef<mlir::Operation *> ops, bool isLocal) {
  // A walk is exact. These keep the time that all walks take in proportion to the function's size.
  constexpr std::size_t kMostOpsAlwaysWalked = 256;
  constexpr std::uint32_t kStepsAlwaysWalked = 16;
  mlir::Operation *owner =
      isLocal && !ops.empty() && trials.empty() ? unitOf(ops.front()) : nullptr;
  if (owner &&
      llvm::all_of(ops, [&](mlir::Operation *op) { return op != owner && unitOf(op) == owner; })) {
    Unit &unit = units[owner];
    if (++unit.localSteps > kStepsAlwaysWalked && unit.ops.size() > kMostOpsAlwaysWalked &&
        !unit.touched && seesFreedOps()) {
      Neighbourhood neighbourhood(ops, owner);
      if (llvm::all_of(neighbourhood.ops(), [&](mlir::Operation *op) { return find(op); })) {
        std::uint64_t hash = hashInPlace(neighbourhood.ops());
        localStep = {owner, std::move(neighbourhood), hash};
        return touch(owner);
      }
    }
  }
  for (mlir::Operation *op : ops)
    if (mlir::Operation *unit = unitOf(op);
        unit && (units.at(unit).unwalkedStep != kNoStep || llvm::isa<mlir::ModuleOp>(unit)))
      catchUp();
  for (mlir::Operation *op : ops)
    touch(op);
}

void PayloadTable::catchUp() {
  for (mlir::Operation *op : std::exchange(unwalkedUnits, {})) {
    if (auto unit = units.find(op); unit != units.end() && unit->second.unwalkedStep != kNoStep) {
      touch(op);
      update(unit->second.unwalkedStep);
    }
  }
}

void PayloadTable::touch(mlir::Operation *op) {
  if (auto module = llvm::dyn_cast<mlir::ModuleOp>(op); module && units.contains(op))
    for (mlir::Operation &child : module.getOps())
      touch(&child);
  if (mlir::Operation *owner = unitOf(op); owner && !std::exchange(units[owner].touched, true))
    touchedUnits.push_back(owner);
}

void PayloadTable::noteErased(mlir::Operation *op) {
  if (auto found = entries.find(op); found != entries.end()) {
    found->second.erased = true;
    touch(op);
  }
}

void PayloadTable::noteAttributes(mlir::Operation *op) {
  auto found = entries.find(op);
  mlir::Operation *owner = found == entries.end() ? nullptr : unitOf(op);
  if (!owner)
    return;
  ++annotations;
  Entry &entry = found->second;
  Unit &unit = units[owner];
  total -= unit.share();
  unit.fingerprint -= std::exchange(entry.attributes, hashAttributes(op, entry.place));
  unit.fingerprint += entry.attributes;
  total += unit.share();
}

void PayloadTable::noteScript(mlir::Operation *root) {
  root->walk([&](mlir::Operation *op) { scriptOps.insert(op); });
}

void PayloadTable::noteSwappedScripts(llvm::ArrayRef<mlir::Operation *> scripts) {
  for (mlir::Operation *script : scripts)
    noteScript(script);
  for (auto &[module, children] : layout)
    children = childrenOf(module);
}

PayloadTable::Changes PayloadTable::update(StepId step) { return Update(*this, step).run(); }

} // namespace tlsp
