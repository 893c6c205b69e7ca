#include "core/rules/run/MatchFilters.h"

#include "core/ir/ScriptOps.h"
#include "core/rules/support/Scripts.h"
#include "core/rules/support/Wording.h"
#include "core/source/Spelling.h"

namespace tlsp {

namespace {

/// How an op fails a filter, the nearest miss first.
enum class Miss : std::uint8_t { AttributeType, AttributeName, AttributeValue, Types, None };

struct FilterMiss {
  Miss kind = Miss::None;
  std::string text;
};

/// The number that a reader sees in `1 : i32`, `1.0` or `"1"`.
std::optional<double> numberIn(mlir::Attribute attribute) {
  if (auto integer = llvm::dyn_cast<mlir::IntegerAttr>(attribute))
    return integer.getValue().roundToDouble(/*isSigned=*/integer.getValue().getBitWidth() > 1);
  if (auto real = llvm::dyn_cast<mlir::FloatAttr>(attribute))
    return static_cast<float>(real.getValueAsDouble());
  double number = 0;
  auto text = llvm::dyn_cast<mlir::StringAttr>(attribute);
  return text && !text.getValue().getAsDouble(number) ? std::optional(number) : std::nullopt;
}

FilterMiss missOfAttribute(mlir::Operation *op, mlir::NamedAttribute wanted) {
  llvm::StringRef name = wanted.getName();
  mlir::Attribute actual = op->getAttr(name);
  if (!actual) {
    NearestName nearest(name, name.size() > 4 ? 2 : 1);
    for (mlir::NamedAttribute other : op->getAttrs())
      nearest.consider(other.getName().getValue());
    if (!nearest.best())
      return {};
    return {Miss::AttributeName, concat("has the attribute ", *nearest.best(), ", not ", name)};
  }
  // Such an attribute may hold a model's weights.
  constexpr std::int64_t kMostElements = 64;
  auto elements = llvm::dyn_cast<mlir::ElementsAttr>(actual);
  if (actual == wanted.getValue() || (elements && elements.getNumElements() > kMostElements))
    return {};
  bool isAlike = numberIn(actual) && numberIn(actual) == numberIn(wanted.getValue());
  return {isAlike ? Miss::AttributeType : Miss::AttributeValue,
          concat("has ", name, " = ", tidyMessage(concat(actual)), ", and the filter asks for ",
                 tidyMessage(concat(wanted.getValue())),
                 isAlike ? ", which differs only in its type" : "")};
}

FilterMiss missOfTypes(mlir::Operation *op, mlir::Operation *match) {
  auto result = match->getAttrOfType<mlir::TypeAttr>("filter_result_type");
  if (result && op->getNumResults() == 1 && op->getResult(0).getType() != result.getValue())
    return {Miss::Types, concat("has the result type ", op->getResult(0).getType(), ", not ",
                                result.getValue())};
  auto operands = match->getAttrOfType<mlir::ArrayAttr>("filter_operand_types");
  if (!operands || operands.empty() || op->getNumOperands() == 0)
    return {};
  // A single type stands for all the operands.
  auto wanted = llvm::to_vector(operands.getAsValueRange<mlir::TypeAttr>());
  if (wanted.size() == 1)
    wanted.resize(op->getNumOperands(), mlir::Type(wanted.front()));
  if (llvm::equal(wanted, op->getOperandTypes()))
    return {};
  auto types =
      llvm::map_to_vector(op->getOperandTypes(), [](mlir::Type type) { return concat(type); });
  return {Miss::Types, "has the operand types " + listOf(types)};
}

} // namespace

bool explainFilters(Finding &finding, const SourceIndex &source, const RunningStep &step) {
  // Each miss is put into words, so only this many are looked at.
  constexpr unsigned kMostMisses = 256;
  if (!isTransformOp(step.op, "structured.match"))
    return false;
  llvm::SmallVector<llvm::StringRef> sought = opNamesSought(step.op);
  auto attributes = step.op->getAttrOfType<mlir::DictionaryAttr>("op_attrs");
  FilterMiss best;
  mlir::Operation *nearest = nullptr;
  unsigned misses = 0;
  auto consider = [&](mlir::Operation *op, FilterMiss miss) {
    misses += miss.kind != Miss::None ? 1 : 0;
    if (miss.kind < best.kind) {
      best = std::move(miss);
      nearest = op;
    }
  };
  for (mlir::Operation *root : step.operands[0].ops)
    root->walk([&](mlir::Operation *op) {
      if (misses > kMostMisses || isScriptOp(op) ||
          (!sought.empty() && !llvm::is_contained(sought, op->getName().getStringRef())))
        return;
      if (attributes)
        for (mlir::NamedAttribute wanted : attributes)
          consider(op, missOfAttribute(op, wanted));
      if (!sought.empty())
        consider(op, missOfTypes(op, step.op));
    });
  if (!nearest)
    return false;
  finding.message += concat(": ", anOp(nearest->getName()), " there ", best.text);
  relate(finding, source.span(nearest->getLoc()), "the nearest op");
  return true;
}

} // namespace tlsp
