#include "core/engines/builtin/Summaries.h"

#include "core/ir/Shapes.h"

#include "mlir/IR/AsmState.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "llvm/ADT/StringExtras.h"

namespace tlsp {
namespace {

constexpr std::size_t kLongestText = 240;
constexpr std::size_t kMostIds = 1000;
constexpr std::size_t kMostTypes = 8;

constexpr llvm::StringLiteral kOutsideValue = "<<UNKNOWN SSA VALUE>>";

/// `operands` spell the first values that the printer had no name for.
std::string oneLine(llvm::StringRef text, llvm::ArrayRef<std::string> operands = {}) {
  std::string line;
  while (!text.empty() && line.size() < kLongestText) {
    if (text.consume_front(kOutsideValue)) {
      line += operands.empty() ? "%_" : operands.consume_front();
    } else if (text.consume_front("\n")) {
      text = text.ltrim();
      line += ' ';
    } else {
      line += text.front();
      text = text.drop_front();
    }
  }
  return text.empty() ? line : line + "…";
}

template <typename Printable>
std::string printed(Printable printable) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  printable.print(stream);
  return oneLine(text);
}

/// A loop's operands as they are printed, with numbers for the constant ones. Only SCF's loops are
/// known to print each operand once and in order.
std::vector<std::string> loopOperands(mlir::Operation *op) {
  std::vector<std::string> operands;
  if (op->getName().getDialectNamespace() != "scf" || !llvm::isa<mlir::LoopLikeOpInterface>(op))
    return operands;
  for (mlir::Value operand : op->getOperands()) {
    llvm::APInt number;
    operands.push_back(mlir::matchPattern(operand, mlir::m_ConstantInt(&number)) &&
                               operand.getType().isIntOrIndex()
                           ? llvm::toString(number, 10, /*Signed=*/number.getBitWidth() > 1)
                           : "%_");
  }
  return operands;
}

std::string shortText(mlir::Operation *op) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  // The printer would number every value in their bodies first.
  if (op->hasTrait<mlir::OpTrait::IsIsolatedFromAbove>()) {
    stream << op->getName();
    if (auto name = op->getAttrOfType<mlir::StringAttr>("sym_name"))
      stream << " @" << name.getValue();
    if (auto type = op->getAttrOfType<mlir::TypeAttr>("function_type"))
      stream << " : " << type.getValue();
    return oneLine(text);
  }
  mlir::OpPrintingFlags flags;
  flags.skipRegions().useLocalScope().elideLargeElementsAttrs().assumeVerified();
  // An op's own printer may crash on IR that a step left invalid.
  mlir::ScopedDiagnosticHandler silence(op->getContext(), [](mlir::Diagnostic &) {});
  if (mlir::failed(op->getName().verifyInvariants(op)))
    flags.printGenericOpForm();
  mlir::AsmState state(op, flags);
  op->print(stream, state);
  llvm::StringRef rest = text;
  return oneLine(op->getNumResults() > 0 ? rest.split(" = ").second : rest, loopOperands(op));
}

std::vector<std::string> effectsOf(mlir::Operation *op) {
  std::vector<std::string> described;
  auto withEffects = llvm::dyn_cast<mlir::MemoryEffectOpInterface>(op);
  if (!withEffects)
    return described;
  llvm::SmallVector<mlir::MemoryEffects::EffectInstance> effects;
  withEffects.getEffects(effects);
  for (const auto &effect : effects) {
    std::string text = "frees";
    if (llvm::isa<mlir::MemoryEffects::Read>(effect.getEffect()))
      text = "reads";
    else if (llvm::isa<mlir::MemoryEffects::Write>(effect.getEffect()))
      text = "writes";
    else if (llvm::isa<mlir::MemoryEffects::Allocate>(effect.getEffect()))
      text = "allocates";
    if (auto *operand = effect.getEffectValue<mlir::OpOperand *>())
      text += " operand " + std::to_string(operand->getOperandNumber());
    else if (auto result = llvm::dyn_cast_or_null<mlir::OpResult>(effect.getValue()))
      text += " result " + std::to_string(result.getResultNumber());
    else if (llvm::isa<mlir::SideEffects::DefaultResource>(effect.getResource()))
      text += " memory";
    else
      text += " " + effect.getResource()->getName().str();
    if (!llvm::is_contained(described, text))
      described.push_back(std::move(text));
  }
  return described;
}

PayloadItem itemFor(mlir::Operation *op, const PayloadTable &table, const SourceIndex &source) {
  PayloadItem item{.opName = op->getName().getStringRef().str(),
                   .text = shortText(op),
                   .source = source.span(op->getLoc())};
  if (const PayloadTable::Entry *entry = table.find(op)) {
    item.id = entry->id;
    item.madeBy = entry->madeBy;
  }
  return item;
}

} // namespace

void summarise(Association &association, const Payload &payload, const PayloadTable &table,
               const SourceIndex &source, std::size_t mostItems) {
  association.count = static_cast<std::uint32_t>(payload.size());
  OpCounts names;
  auto count = [&](mlir::Operation *op) {
    names.add(op->getName().getStringRef());
    bool described = association.items.size() < mostItems;
    const PayloadTable::Entry *entry = association.ids.size() < kMostIds ? table.find(op) : nullptr;
    if (entry)
      association.ids.push_back(entry->id);
    if (entry && !described && association.role != Association::Role::Operand)
      if (std::optional<Span> span = source.span(op->getLoc()))
        association.moreOrigins.push_back({entry->id, *span, entry->madeBy != kNoStep});
    return described;
  };
  for (mlir::Operation *op : payload.ops) {
    if (!count(op))
      continue;
    PayloadItem &item = association.items.emplace_back(itemFor(op, table, source));
    mlir::ValueRange typed = op->getResults();
    for (mlir::Value value : (typed.empty() ? op->getOperands() : typed).take_front(kMostTypes))
      item.types.push_back(printed(value.getType()));
    item.effects = effectsOf(op);
  }
  for (mlir::Value value : payload.values) {
    if (!count(ownerOf(value)))
      continue;
    PayloadItem &item = association.items.emplace_back(itemFor(ownerOf(value), table, source));
    auto argument = llvm::dyn_cast<mlir::BlockArgument>(value);
    item.text =
        (argument
             ? "argument " + std::to_string(argument.getArgNumber())
             : "result " + std::to_string(llvm::cast<mlir::OpResult>(value).getResultNumber())) +
        " of " + item.text;
    item.shape = shapeOf(value.getType());
    item.types.push_back(printed(value.getType()));
  }
  for (mlir::Attribute parameter : llvm::ArrayRef(payload.params).take_front(mostItems)) {
    PayloadItem &item = association.items.emplace_back(PayloadItem{.text = printed(parameter)});
    llvm::raw_string_ostream number(item.number);
    if (llvm::isa<mlir::IntegerAttr, mlir::FloatAttr>(parameter))
      parameter.print(number, /*elideType=*/true);
  }
  association.byName = names.sorted();
}

} // namespace tlsp
