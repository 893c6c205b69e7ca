#include "core/lifetime/OpClass.h"

#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "mlir/Interfaces/TilingInterface.h"

#include <algorithm>

namespace tlsp::lifetime {
namespace {

bool implements(mlir::RegisteredOperationName op, MatchedInterface interface) {
  switch (interface) {
  case MatchedInterface::Linalg:
    return op.hasInterface<mlir::linalg::LinalgOp>();
  case MatchedInterface::Tiling:
    return op.hasInterface<mlir::TilingInterface>();
  case MatchedInterface::LoopLike:
    return op.hasInterface<mlir::LoopLikeOpInterface>();
  }
  return false;
}

bool includes(mlir::DictionaryAttr whole, mlir::DictionaryAttr part) {
  return llvm::all_of(part, [&](mlir::NamedAttribute entry) {
    return whole.get(entry.getName()) == entry.getValue();
  });
}

} // namespace

bool NameSet::mayBeBuiltinModule() const {
  return (levels & kModule) && (!isNamed() || llvm::is_contained(names, "builtin.module"));
}

unsigned OpClasses::levelOf(llvm::StringRef name) const {
  auto op = mlir::RegisteredOperationName::lookup(name, &context);
  if (!op)
    return kUnknownLevel;
  if (op->hasTrait<mlir::OpTrait::SymbolTable>())
    return kModule;
  if (op->hasInterface<mlir::FunctionOpInterface>())
    return kFunction;
  if (op->hasInterface<mlir::SymbolOpInterface>())
    return kGlobal;
  if (op->hasInterface<mlir::linalg::LinalgOp>() || name == "tensor.pad" ||
      name == "tensor.generate")
    return kStructured;
  if (llvm::is_contained({"scf.forall", "scf.parallel", "affine.parallel", "gpu.launch"}, name))
    return kParallel;
  if (!op->hasTrait<mlir::OpTrait::ZeroRegions>())
    return kControl;
  if (op->hasTrait<mlir::OpTrait::ConstantLike>())
    return kLeaf;
  const bool scalar = llvm::is_contained({"arith", "math", "complex"}, op->getDialectNamespace()) ||
                      llvm::is_contained({"linalg.index", "linalg.yield", "tensor.yield"}, name);
  return scalar ? kScalar : kLeaf;
}

const NameSet *OpClasses::intern(NameSet::Kind kind, std::vector<std::string> names,
                                 unsigned levels) {
  auto &set = sets[{kind, levels, names}];
  if (!set) {
    for (const std::string &name : names)
      levels |= levelOf(name);
    set = std::make_unique<NameSet>(NameSet{kind, std::move(names), levels});
  }
  return set.get();
}

const NameSet *OpClasses::listed(std::vector<std::string> names) {
  if (names.empty())
    return unknown();
  llvm::sort(names);
  names.erase(llvm::unique(names), names.end());
  return intern(NameSet::Kind::Listed, std::move(names), 0);
}

const NameSet *OpClasses::implementing(MatchedInterface interface) {
  const NameSet *&set = interfaces[interface];
  if (!set) {
    std::vector<std::string> names;
    for (mlir::RegisteredOperationName op : context.getRegisteredOperations())
      if (implements(op, interface))
        names.push_back(op.getStringRef().str());
    llvm::sort(names);
    set = names.empty() ? unknown() : intern(NameSet::Kind::Interface, std::move(names), 0);
  }
  return set;
}

const NameSet *OpClasses::usual(std::vector<std::string> sortedNames) {
  return intern(NameSet::Kind::Usual, std::move(sortedNames), 0);
}

const NameSet *OpClasses::unknown(unsigned levels) {
  return intern(NameSet::Kind::Unknown, {}, levels);
}

const NameSet *OpClasses::everything() {
  return intern(NameSet::Kind::Everything, {}, kUnknownLevel);
}

const NameSet *OpClasses::intersect(const NameSet *a, const NameSet *b) {
  if (a == b || !b->isNamed())
    return a;
  if (!a->isNamed())
    return b;
  auto [entry, isNew] = intersections.try_emplace({a, b}, nullptr);
  if (isNew) {
    std::vector<std::string> both;
    std::ranges::set_intersection(a->names, b->names, std::back_inserter(both));
    if (!both.empty())
      entry->second = intern(std::min(a->kind, b->kind), std::move(both), 0);
  }
  return entry->second;
}

const NameSet *OpClasses::refine(const NameSet *known, const NameSet *learnt) {
  return known->kind == NameSet::Kind::Usual && learnt->isNamed() ? learnt
                                                                  : intersect(known, learnt);
}

bool OpClasses::likelySame(const NameSet *a, const NameSet *b) {
  if (a->isNamed() && b->isNamed())
    return intersect(a, b) != nullptr;
  if (a->kind == NameSet::Kind::Everything || b->kind == NameSet::Kind::Everything)
    return true;
  return (a->levels & b->levels & ~kUnknownLevel) != 0;
}

bool OpClasses::likelySame(OpClass a, OpClass b) {
  if (!a.filter || !b.filter)
    return likelySame(a.names, b.names);
  return !filteredApart(a, b) && intersect(a.names, b.names);
}

bool OpClasses::filteredApart(OpClass a, OpClass b) {
  return a.filter && b.filter && !includes(a.filter, b.filter) && !includes(b.filter, a.filter);
}

bool OpClasses::likelyContains(const NameSet *outer, const NameSet *inner) {
  constexpr unsigned kInLoop = kLoopLevels | kStructured | kScalar | kLeaf | kUnknownLevel;
  unsigned held = 0;
  if (outer->levels & kModule)
    held |= kInLoop | kFunction | kGlobal;
  if (outer->mayBeBuiltinModule())
    held |= kModule;
  if (outer->levels & (kFunction | kLoopLevels))
    held |= kInLoop;
  if (outer->levels & kStructured)
    held |= kScalar;
  return (held & inner->levels) != 0;
}

} // namespace tlsp::lifetime
