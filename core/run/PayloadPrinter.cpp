#include "core/run/PayloadPrinter.h"

#include "core/ir/Activity.h"
#include "core/ir/ScriptVerifier.h"
#include "core/syntax/Outline.h"

#include "mlir/IR/IRMapping.h"
#include "mlir/IR/OpImplementation.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SaveAndRestore.h"

#include <map>

namespace tlsp {
namespace {

/// Prints a copy of the payload without the scripts. Values of the source keep the author's names
/// and new ones are numbered as they were made, so one changed op does not renumber the rest.
class EditorPrinter {
public:
  EditorPrinter(const Program &program, const PayloadTable &table)
      : source(program.source), table(table) {}

  RenderedPayload print() {
    mlir::OwningOpRef<mlir::Operation *> copy = table.root()->clone(copies);
    for (auto [trial, original] : table.trials) {
      if (mlir::Operation *shown = copies.lookupOrNull(original); shown && shown->getBlock()) {
        shown->getBlock()->getOperations().insert(shown->getIterator(), trial->clone(copies));
        shown->remove();
        hidden.push_back(shown);
      }
    }
    for (mlir::Operation *script : findScripts(*copy))
      hide(script);
    for (auto [original, shown] : copies.getOperationMap())
      if (const PayloadTable::Entry *entry = table.find(original))
        nameValues(shown, *entry);

    RenderedPayload rendered;
    llvm::raw_string_ostream stream(rendered.text);
    mlir::AsmState::LocationMap lines;
    mlir::AsmState state(*copy, mlir::OpPrintingFlags().useLocalScope().printNameLocAsPrefix(),
                         &lines);
    copy.get()->print(stream, state);
    stream << '\n';
    locateOps(rendered, lines);
    hidden.dropAllReferences();
    return rendered;
  }

private:
  /// Takes the op out, and with it a nested module that holds nothing else.
  void hide(mlir::Operation *op) {
    mlir::Operation *parent = op->getParentOp();
    op->moveBefore(&hidden, hidden.end());
    if (llvm::isa<mlir::ModuleOp>(parent) && parent->getParentOp() &&
        parent->getRegion(0).front().empty())
      hide(parent);
  }

  static mlir::Location named(mlir::MLIRContext *context, llvm::StringRef name) {
    // The printer keeps names that start with a digit for itself.
    return mlir::NameLoc::get(
        mlir::StringAttr::get(context, (llvm::isDigit(name.front()) ? "v" : "") + name));
  }

  /// The name without its `%` of the value that is defined at, or by the op at, this location.
  llvm::StringRef writtenName(mlir::Location location) {
    std::optional<Span> span = source.span(location);
    if (!span)
      return {};
    llvm::StringRef name = source.text(*span);
    if (!name.starts_with("%")) {
      const Outline &outline =
          outlines.try_emplace(span->file, source.file(span->file)).first->second;
      const Statement *statement = outline.statementAt(span->range.begin);
      if (statement && outline.nameRange(*statement).begin == span->range.begin)
        name = outline.text(outline.tokens[statement->firstToken]);
    }
    return name.consume_front("%") ? name : "";
  }

  void nameValues(mlir::Operation *op, const PayloadTable::Entry &entry) {
    bool isNew = entry.serial != 0;
    std::string serial = "_" + std::to_string(isNew ? entry.serial : entry.id);
    unsigned arguments = 0;
    for (mlir::Region &region : op->getRegions()) {
      for (mlir::Block &block : region) {
        for (mlir::BlockArgument argument : block.getArguments()) {
          std::string name = writtenName(argument.getLoc()).str();
          if (name.empty() || (isNew && !op->hasTrait<mlir::OpTrait::IsIsolatedFromAbove>()))
            name = (name.empty() ? "arg" + std::to_string(arguments) : name) + serial;
          argument.setLoc(named(op->getContext(), name));
          ++arguments;
        }
      }
    }
    if (op->getNumResults() == 0)
      return;
    std::string name = isNew ? "" : writtenName(entry.location).str();
    if (name.empty()) {
      if (auto hinting = llvm::dyn_cast<mlir::OpAsmOpInterface>(op))
        hinting.getAsmResultNames([&](mlir::Value, llvm::StringRef hint) { name = hint; });
      name = (name.empty() ? op->getName().stripDialect().str() : name) + serial;
    }
    op->setLoc(named(op->getContext(), name));
  }

  void locateOps(RenderedPayload &rendered, const mlir::AsmState::LocationMap &lines) const {
    Outline outline(SourceFile("", rendered.text));
    for (auto [original, shown] : copies.getOperationMap()) {
      const PayloadTable::Entry *entry = table.find(original);
      auto line = lines.find(shown);
      if (!entry || line == lines.end())
        continue;
      Offset begin =
          outline.file.offset({line->second.first - 1, line->second.second}, ColumnUnit::Byte);
      const Statement *statement = outline.statementAt(begin);
      Range range = statement && statement->range.begin == begin
                        ? statement->range
                        : Range{begin, outline.file.lineRange(line->second.first - 1).end};
      rendered.ops.push_back({entry->id, range, entry->madeBy, source.span(entry->location)});
    }
    llvm::sort(rendered.ops,
               [](const RenderedOp &a, const RenderedOp &b) { return a.range < b.range; });
  }

  const SourceIndex &source;
  const PayloadTable &table;
  mlir::IRMapping copies;
  mlir::Block hidden;
  std::map<FileId, Outline> outlines;
};

} // namespace

RenderedPayload printPayload(const Program &program, const PayloadTable &table, RenderStyle style) {
  llvm::SaveAndRestore phase(Activity::current().phase, Activity::Phase::Printing);
  if (style == RenderStyle::Editor)
    return EditorPrinter(program, table).print();
  RenderedPayload rendered;
  llvm::raw_string_ostream stream(rendered.text);
  mlir::AsmState state(table.root(), mlir::OpPrintingFlags(), nullptr, &program.resources);
  table.root()->print(stream, state);
  stream << '\n';
  return rendered;
}

} // namespace tlsp
