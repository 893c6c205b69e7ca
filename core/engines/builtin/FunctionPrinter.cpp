#include "core/engines/builtin/FunctionPrinter.h"

#include "core/syntax/Outline.h"

#include "mlir/IR/OpImplementation.h"
#include "llvm/ADT/StringExtras.h"

namespace tlsp {

/// MLIR's printer takes names from locations, so while this lives they stand in for the real ones.
class FunctionPrinter::Names {
public:
  Names(FunctionPrinter &printer, mlir::Operation *root) : printer(printer) {
    root->walk([&](mlir::Operation *op) {
      if (const PayloadTable::Entry *entry = printer.table.find(op))
        nameValues(op, *entry);
    });
  }

  ~Names() {
    for (auto [op, location] : ops)
      op->setLoc(location);
    for (auto [argument, location] : arguments)
      argument.setLoc(location);
  }

  Names(const Names &) = delete;
  Names &operator=(const Names &) = delete;

private:
  static mlir::Location named(mlir::MLIRContext *context, llvm::StringRef name) {
    // The printer keeps names that start with a digit for itself.
    return mlir::NameLoc::get(
        mlir::StringAttr::get(context, (llvm::isDigit(name.front()) ? "v" : "") + name));
  }

  void nameValues(mlir::Operation *op, const PayloadTable::Entry &entry) {
    bool isNew = entry.serial != 0;
    std::string serial = "_" + std::to_string(isNew ? entry.serial : entry.id);
    unsigned position = 0;
    for (mlir::Region &region : op->getRegions()) {
      for (mlir::Block &block : region) {
        for (mlir::BlockArgument argument : block.getArguments()) {
          // A new loop's index has the location of the op that was tiled, but is not its result.
          std::string name = argument.getLoc() == entry.location
                                 ? ""
                                 : printer.writtenName(argument.getLoc()).str();
          if (name.empty() || (isNew && !op->hasTrait<mlir::OpTrait::IsIsolatedFromAbove>()))
            name = (name.empty() ? "arg" + std::to_string(position) : name) + serial;
          arguments.emplace_back(argument, argument.getLoc());
          argument.setLoc(named(op->getContext(), name));
          ++position;
        }
      }
    }
    if (op->getNumResults() == 0)
      return;
    std::string name = isNew ? "" : printer.writtenName(entry.location).str();
    if (name.empty()) {
      if (auto hinting = llvm::dyn_cast<mlir::OpAsmOpInterface>(op))
        hinting.getAsmResultNames([&](mlir::Value, llvm::StringRef hint) { name = hint; });
      name = (name.empty() ? op->getName().stripDialect().str() : name) + serial;
    }
    ops.emplace_back(op, op->getLoc());
    op->setLoc(named(op->getContext(), name));
  }

  FunctionPrinter &printer;
  std::vector<std::pair<mlir::Operation *, mlir::Location>> ops;
  std::vector<std::pair<mlir::BlockArgument, mlir::Location>> arguments;
};

std::optional<Span> FunctionPrinter::spanOf(mlir::Location location) {
  auto [known, isNew] = spans.try_emplace(location);
  if (isNew)
    known->second = source.span(location);
  return known->second;
}

/// `%a`, for text that ends in `%a, %b:2 =`; empty if it ends otherwise.
static llvm::StringRef firstResultName(llvm::StringRef text) {
  auto isInName = [](char c) { return llvm::isAlnum(c) || llvm::StringRef("$._-").contains(c); };
  llvm::StringRef name;
  for (char separator = '='; (text = text.rtrim()).consume_back({&separator, 1}); separator = ',') {
    text = text.rtrim();
    if (llvm::StringRef group = text.rtrim("0123456789").rtrim(); group.consume_back(":"))
      text = group.rtrim();
    std::size_t length = llvm::find_if_not(llvm::reverse(text), isInName) - text.rbegin();
    if (!text.drop_back(length).ends_with("%"))
      break;
    name = text.take_back(length + 1);
    text = text.drop_back(length + 1);
  }
  return name;
}

/// The name without its `%` of the value that is defined at, or by the op at, this location.
llvm::StringRef FunctionPrinter::writtenName(mlir::Location location) {
  std::optional<Span> span = spanOf(location);
  if (!span)
    return {};
  llvm::StringRef name = source.text(*span);
  if (!name.starts_with("%"))
    name = firstResultName(source.file(span->file).slice({0, span->range.begin}));
  return name.consume_front("%") ? name : "";
}

static std::string indented(llvm::StringRef text, unsigned indent) {
  std::string result;
  for (llvm::StringRef line : llvm::split(text, '\n')) {
    if (line.begin() != text.begin())
      result.append("\n").append(indent, ' ');
    result += line;
  }
  return result;
}

std::string FunctionPrinter::printAsFile(mlir::Operation *root,
                                         mlir::FallbackAsmResourceMap &resources) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  Names names(*this, root);
  mlir::AsmState state(root, mlir::OpPrintingFlags().printNameLocAsPrefix(), nullptr, &resources);
  root->print(stream, state);
  return text;
}

RenderedPayload FunctionPrinter::print(mlir::Operation *root, unsigned indent,
                                       mlir::OpPrintingFlags flags) {
  std::string text;
  mlir::AsmState::LocationMap lines;
  {
    Names names(*this, root);
    llvm::raw_string_ostream stream(text);
    mlir::AsmState state(root, flags.useLocalScope().printNameLocAsPrefix(), &lines);
    root->print(stream, state);
  }
  RenderedPayload rendered{indented(text, indent), {}};
  Outline outline(SourceFile("", rendered.text));
  for (auto [op, place] : lines) {
    std::uint32_t line = place.first - 1;
    Range whole = outline.file.lineRange(line);
    Offset begin = std::min(whole.begin + place.second + (line > 0 ? indent : 0), whole.end);
    const Statement *statement = outline.statementAt(begin);
    RenderedOp &located = rendered.ops.emplace_back();
    located.range =
        statement && statement->range.begin == begin ? statement->range : Range{begin, whole.end};
    if (const PayloadTable::Entry *entry = table.find(op))
      located = {entry->id, located.range, entry->madeBy, spanOf(entry->location)};
  }
  llvm::sort(rendered.ops,
             [](const RenderedOp &a, const RenderedOp &b) { return a.range < b.range; });
  return rendered;
}

} // namespace tlsp
