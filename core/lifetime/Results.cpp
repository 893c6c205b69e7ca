#include "core/lifetime/Results.h"

#include "core/ir/ScriptOps.h"
#include "core/source/Assert.h"

#include "mlir/Dialect/Transform/IR/TransformOps.h"
#include "mlir/IR/SymbolTable.h"
#include "llvm/ADT/StringExtras.h"

namespace tlsp::lifetime {
namespace {

using Where = Placement::Where;

/// The name that a PDL pattern asks of its root; empty if it asks for none.
std::vector<std::string> patternRootName(mlir::Operation *match, mlir::SymbolRefAttr symbol) {
  mlir::Operation *pattern = mlir::SymbolTable::lookupNearestSymbolFrom(match, symbol);
  if (!pattern || pattern->getNumRegions() != 1 || pattern->getRegion(0).empty() ||
      pattern->getRegion(0).front().empty())
    return {};
  mlir::Operation &rewrite = pattern->getRegion(0).front().back();
  mlir::Operation *root =
      rewrite.getNumOperands() ? rewrite.getOperand(0).getDefiningOp() : nullptr;
  auto name = root ? root->getAttrOfType<mlir::StringAttr>("opName") : nullptr;
  return name ? std::vector{name.str()} : std::vector<std::string>();
}

/// Works out the results of one step.
class Step {
public:
  Step(mlir::Operation *op, Handles &handles)
      : op(op), handles(handles), model(handles.model), classes(model.classes) {}

  std::vector<Contents> results() {
    const llvm::StringRef name = op->getName().getStringRef();
    if (op->getNumOperands() == 0)
      return {};
    if (auto split = llvm::dyn_cast<transform::SplitHandleOp>(op))
      return splitHandle(split);
    if (auto merge = llvm::dyn_cast<transform::MergeHandlesOp>(op))
      return {mergeHandles(merge)};
    if (auto parent = llvm::dyn_cast<transform::GetParentOp>(op))
      return {getParent(parent)};
    if (auto select = llvm::dyn_cast<transform::SelectOp>(op))
      return {selectName(select.getOpName())};
    if (llvm::isa<transform::ReplicateOp>(op))
      return replicate();
    if (name == "transform.structured.match")
      return {foundInOperand(matchedClass())};
    if (name == "transform.pdl_match")
      return {foundInOperand(patternClass())};
    if (name == "transform.match.structured.result") {
      const bool isValue = handleKind(op->getResult(0).getType()) == HandleKind::Value;
      return {place({.where = isValue ? Where::Same : Where::User})};
    }
    return fromTable(knownOp(op).placeResults(op->getNumResults()));
  }

private:
  const Contents &operand(unsigned position) { return handles.contents(op->getOperand(position)); }

  Contents foundInOperand(OpClass opClass) {
    return mapOps(operand(0), [&](AbstractOp *scope) { return model.found(scope, opClass); });
  }

  OpClass matchedClass() {
    mlir::NamedAttrList filter(op->getAttrOfType<mlir::DictionaryAttr>("op_attrs"));
    for (const char *name : {"filter_result_type", "filter_operand_types"})
      if (const mlir::Attribute types = op->getAttr(name))
        filter.set(name, types);

    const NameSet *names = classes.listed(stringsOf(op->getAttrOfType<mlir::ArrayAttr>("ops")));
    if (auto interface = op->getAttrOfType<mlir::IntegerAttr>("interface");
        interface && !names->isNamed())
      names = classes.implementing(static_cast<MatchedInterface>(interface.getInt()));
    if (!names->isNamed() && filter.empty())
      names = classes.everything();
    else if (!names->isNamed() && filter.get("sym_name"))
      names = classes.unknown(kFunction);
    return {names, filter.empty() ? nullptr : filter.getDictionary(op->getContext())};
  }

  OpClass patternClass() {
    auto symbol = op->getAttrOfType<mlir::SymbolRefAttr>("pattern_name");
    mlir::NamedAttrList filter;
    filter.set("pattern_name", symbol);
    return {classes.listed(patternRootName(op, symbol)), filter.getDictionary(op->getContext())};
  }

  Contents selectName(llvm::StringRef name) {
    const NameSet *names = classes.listed({name.str()});
    return mapOps(operand(0), [&](AbstractOp *from) -> AbstractOp * {
      if (from->opClass.names == names)
        return from;
      if (!classes.refine(from->opClass.names, names))
        return nullptr;
      return model.part(from, {names, from->opClass.filter});
    });
  }

  std::vector<Contents> splitHandle(transform::SplitHandleOp split) {
    const Contents &whole = operand(0);
    const unsigned count = op->getNumResults();
    const std::optional<std::uint64_t> overflow = split.getOverflowResult();
    // As many results as merged handles: the split is taken to undo the merge.
    const bool undoesMerge =
        count > 1 && count == whole.ops.size() && !whole.truncated && !overflow;
    const bool fillsAll = split.getFailOnPayloadTooSmall() &&
                          (handles.isFilled(whole) || !split.getPassThroughEmptyHandle());
    std::vector<Contents> parts;
    for (unsigned i = 0; i < count; ++i) {
      Contents part;
      if (count == 1) {
        part = whole;
      } else if (undoesMerge) {
        AbstractOp *one = model.splitPart(whole.ops[i], op, i);
        one->sureDepth = one->depth;
        part.ops = {one};
      } else {
        // Two splits of the same ops agree on what lies at each position.
        part = mapOps(whole, [&](AbstractOp *from) {
          const bool byPosition = whole.ops.size() == 1 && !overflow;
          return model.splitPart(from, byPosition ? static_cast<const void *>(from) : op, i);
        });
      }
      part.single = overflow != i;
      if (part.single)
        part.repeatedBy = nullptr;
      part.filledIn = fillsAll ? handles.era() : 0;
      parts.push_back(std::move(part));
    }
    return parts;
  }

  Contents mergeHandles(transform::MergeHandlesOp merge) {
    Contents merged;
    for (const mlir::Value handle : op->getOperands()) {
      const Contents &part = handles.contents(handle);
      const bool repeats = merged.append(part);
      merged.filledIn = std::max(merged.filledIn, part.filledIn);
      if (!merged.repeatedBy && !merge.getDeduplicate())
        merged.repeatedBy = repeats ? op : part.repeatedBy;
    }
    return merged;
  }

  std::vector<Contents> replicate() {
    std::vector<Contents> copies;
    // With an empty pattern the copies are empty, so they count as parts.
    for (unsigned i = 1; i < op->getNumOperands(); ++i)
      copies.push_back(mapOps(operand(i), [&](AbstractOp *from) {
        return handles.isFilled(operand(0)) ? from : model.part(from, from->opClass);
      }));
    return copies;
  }

  Contents getParent(transform::GetParentOp parent) {
    constexpr std::uint64_t kMaxNth = 16;
    ParentQuery query{.isolated = parent.getIsolatedFromAbove()};
    if (const std::optional<llvm::StringRef> name = parent.getOpName())
      query.names = classes.listed({name->str()});
    Contents parents = mapOps(operand(0), [&](AbstractOp *child) {
      for (std::uint64_t i = 0; i < std::min(parent.getNthParent(), kMaxNth); ++i)
        child = model.parentOf(child, query);
      return child;
    });
    parents.single = operand(0).single;
    if (!parent.getAllowEmptyResults())
      parents.filledIn = operand(0).filledIn;
    else
      parents.mayHaveFailed = true;
    return parents;
  }

  /// Tells the operands or results that one step follows from those that another does.
  std::int64_t link(Where where) {
    constexpr std::int64_t kUsers = std::int64_t{1} << 32U;
    if (auto producer = llvm::dyn_cast<transform::GetProducerOfOperand>(op))
      return static_cast<std::int64_t>(producer.getOperandNumber() % kUsers);
    if (auto users = llvm::dyn_cast<transform::GetConsumersOfResult>(op);
        users && where == Where::User)
      return kUsers + static_cast<std::int64_t>(users.getResultNumber() % kUsers);
    if (auto get = llvm::dyn_cast<transform::GetOperandOp>(op);
        get && get.getRawPositionList().size() == 1 && !get.getIsInverted() &&
        get.getRawPositionList()[0] >= 0)
      return get.getRawPositionList()[0] % kUsers;
    return -1 - static_cast<std::int64_t>(model.now());
  }

  /// In the source, structured ops as a rule feed one another, and a fill feeds only the
  /// accumulator of a contraction. Around transformed ops there are slices and much else.
  const NameSet *usualNeighbours(const AbstractOp *target, Where where) {
    constexpr std::int64_t kAccumulator = 2;
    const NameSet *own = target->opClass.names;
    if (target->born || target->whole->tiedTo || !own->only(kStructured))
      return classes.unknown();
    std::vector<std::string> names = classes.implementing(MatchedInterface::Linalg)->names;
    llvm::erase(names, "linalg.fill");
    if (where == Where::Producer && link(where) == kAccumulator)
      names = {"linalg.fill"};
    const NameSet *usual = classes.usual(std::move(names));
    for (auto [replaced, replacement] : model.replacements) {
      if (!classes.intersect(replaced, usual))
        continue;
      names = {};
      std::ranges::set_union(usual->names, replacement->names, std::back_inserter(names));
      usual = classes.usual(std::move(names));
    }
    return usual;
  }

  OpClass classOf(const Placement &placement, const AbstractOp *target) {
    const llvm::StringRef names = placement.names;
    if (names == Placement::kKept)
      return target->opClass;
    if (names == Placement::kLinalg)
      return {classes.implementing(MatchedInterface::Linalg)};
    llvm::SmallVector<llvm::StringRef> each;
    llvm::SplitString(names, each);
    return {classes.listed({each.begin(), each.end()})};
  }

  /// `anchor` is the new op that holds the result, where there is one.
  AbstractOp *placeOne(const Placement &placement, AbstractOp *target, AbstractOp *anchor) {
    const OpClass opClass = classOf(placement, target);
    switch (placement.where) {
    case Where::Same:
      return target;
    case Where::Found:
      return model.found(target, opClass);
    case Where::Producer:
    case Where::User:
      return model.neighbour(
          target, link(placement.where),
          opClass.names->isNamed() ? opClass : OpClass{usualNeighbours(target, placement.where)});
    case Where::InFunction:
    case Where::InModule: {
      const unsigned level = placement.where == Where::InModule ? kModule : kFunction;
      AbstractOp *made = model.madeInside(PayloadModel::enclosing(target, level), opClass, false);
      made->sureDepth = made->depth;
      return made;
    }
    case Where::Inside:
    case Where::InResult:
    case Where::LoopNest:
    case Where::Beside:
      return anchor ? model.madeInside(anchor, opClass, placement.where != Where::Inside)
                    : model.madeBeside(target, opClass);
    case Where::NoResult:
    case Where::Unrelated:
      break;
    }
    return model.unrelated();
  }

  /// `anchors`, if given, has an op for each of the operand's.
  Contents place(const Placement &placement, llvm::ArrayRef<AbstractOp *> anchors = {}) {
    if (placement.operand >= op->getNumOperands())
      return unrelatedContents(handles);
    const Contents &targets = operand(placement.operand);
    unsigned position = 0;
    Contents placed = mapOps(targets, [&](AbstractOp *target) {
      AbstractOp *anchor = anchors.empty() ? nullptr : anchors[position++ % anchors.size()];
      AbstractOp *result = placeOne(placement, target, anchor);
      if (placement.succeeds)
        target->successor = result;
      if (result->origin == AbstractOp::Origin::MadeBeside)
        model.replacements.insert({target->opClass.names, result->opClass.names});
      const bool movesIn = placement.where == Where::Inside;
      if (result->isMade() && (movesIn || result->opClass != target->opClass) &&
          (result->opClass.names->levels & (kStructured | kUnknownLevel)))
        model.introduce(result->opClass.names);
      return result;
    });
    if (placement.where == Where::Same)
      placed.repeatedBy = targets.repeatedBy;
    if (placement.total) {
      placed.filledIn = targets.filledIn;
      placed.single = targets.single;
    }
    return placed;
  }

  std::vector<Contents> fromTable(const std::vector<Placement> &placements) {
    std::vector<Contents> placed(placements.size());
    const Contents *outerLoop = nullptr;
    for (const auto [placement, result] : llvm::zip(placements, placed)) {
      precondition(placement.anchor < std::ssize(placed), "a row names only results that exist");
      if (placement.where == Where::LoopNest) {
        // Of a nest, the outermost loop stands for the target.
        Placement loop = placement;
        loop.succeeds = loop.succeeds && !outerLoop;
        result = place(loop,
                       outerLoop ? llvm::ArrayRef(outerLoop->ops) : llvm::ArrayRef<AbstractOp *>());
        outerLoop = &result;
        for (const auto [made, target] : llvm::zip(result.ops, operand(0).ops))
          if (target->opClass.names->only(kStructured | kUnknownLevel))
            made->body = target->opClass;
      } else if (placement.where == Where::Inside) {
        result = place(placement, operand(placement.anchor).ops);
        // Nothing says which of several ops it went into.
        if (operand(placement.anchor).ops.size() > 1)
          for (AbstractOp *made : result.ops)
            made->sureDepth = made->depth;
      } else if (placement.where != Where::InResult) {
        result = place(placement);
      }
    }
    for (const auto [placement, result] : llvm::zip(placements, placed))
      if (placement.where == Where::InResult)
        result =
            place(placement, placement.anchor == Placement::kLast ? placed.back().ops
                                                                  : placed[placement.anchor].ops);
    // Tiling and fusing also puts the target's producers into the loops.
    if (isTransformOp(op, "structured.fuse"))
      model.introduce(classes.unknown());
    return placed;
  }

  mlir::Operation *op;
  Handles &handles;
  PayloadModel &model;
  OpClasses &classes;
};

} // namespace

Contents unrelatedContents(Handles &handles) { return {.ops = {handles.model.unrelated()}}; }

Contents mapOps(const Contents &from, llvm::function_ref<AbstractOp *(AbstractOp *)> map) {
  Contents mapped{.mayHaveFailed = from.mayHaveFailed, .truncated = from.truncated};
  for (AbstractOp *op : from.ops)
    if (AbstractOp *image = map(op))
      mapped.ops.push_back(image);
  return mapped;
}

std::vector<std::string> stringsOf(mlir::ArrayAttr array) {
  std::vector<std::string> strings;
  if (array)
    for (const mlir::Attribute element : array)
      if (auto string = llvm::dyn_cast<mlir::StringAttr>(element))
        strings.push_back(string.str());
  return strings;
}

std::vector<Contents> resultsOf(mlir::Operation *op, Handles &handles, bool lenient) {
  if (op->getNumResults() == 0)
    return {};
  std::vector<Contents> results = Step(op, handles).results();
  if (lenient)
    for (Contents &result : results) {
      result.filledIn = 0;
      result.mayHaveFailed = true;
    }
  return results;
}

} // namespace tlsp::lifetime
