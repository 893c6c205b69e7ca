#include "core/lifetime/Results.h"

#include "core/ir/ScriptOps.h"
#include "core/lifetime/Placing.h"

#include "mlir/Dialect/Transform/IR/TransformOps.h"
#include "mlir/IR/SymbolTable.h"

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
    if (auto get = llvm::dyn_cast<transform::GetResultOp>(op))
      return {getResult(get)};
    if (llvm::isa<transform::ReplicateOp>(op))
      return replicate();
    if (name == "transform.structured.match")
      return {foundInOperand(matchedClass())};
    if (name == "transform.structured.replace")
      return replace();
    if (name == "transform.pdl_match")
      return {foundInOperand(patternClass())};
    if (name == "transform.match.structured.result") {
      const bool isValue = handleKind(op->getResult(0).getType()) == HandleKind::Value;
      return placeResults(op, handles, {{.where = isValue ? Where::Same : Where::User}});
    }
    return placeResults(op, handles, knownOp(op).placeResults(op->getNumResults()));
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
    auto interface = op->getAttrOfType<mlir::IntegerAttr>("interface");
    if (interface && names->isNamed())
      filter.set("interface", interface);
    else if (interface)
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
    if (!parent.getAllowEmptyResults() && parent.getNthParent() <= kMaxNth)
      parents.filledIn = operand(0).filledIn;
    else
      parents.mayHaveFailed = true;
    return parents;
  }

  Contents getResult(transform::GetResultOp get) {
    Contents values = placeResults(op, handles, {{.where = Where::Same}}).front();
    // An op may have no results, or only those that are left out.
    values.mayHaveFailed = values.mayHaveFailed || get.getIsAll() || get.getIsInverted();
    return values;
  }

  std::vector<Contents> replace() {
    const auto body = op->getRegion(0).getOps();
    const std::string name = body.empty() ? "" : body.begin()->getName().getStringRef().str();
    return placeResults(op, handles,
                        {{.where = Where::Beside, .names = name.c_str(), .succeeds = true}});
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
