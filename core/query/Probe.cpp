#include "core/ir/Shapes.h"
#include "core/query/Answers.h"

#include "mlir/AsmParser/AsmParser.h"
#include "mlir/AsmParser/AsmParserState.h"
#include "mlir/AsmParser/CodeComplete.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/Operation.h"

namespace tlsp {
namespace {

using llvm::StringRef;

/// The function's argument and its block show where a value or a block may stand.
/// It is never closed, so the parser never objects to values that the probe leaves undefined.
constexpr StringRef kOpening =
    "func.func @probe(%probe.argument: i1) {\n"
    "\"builtin.unrealized_conversion_cast\"() : () -> ()\n^probe.block:\n";
constexpr StringRef kFollowingOp = "\n\"builtin.unrealized_conversion_cast\"() : () -> ()\n";

/// Notes what the parser offers at the end of the text.
class Listener : public mlir::AsmParserCodeCompleteContext {
public:
  Listener(llvm::SMLoc end, llvm::function_ref<void()> atOpName)
      : AsmParserCodeCompleteContext(end), atOpName(atOpName) {}

  void completeDialectName(StringRef) override { atOpName(); }
  void completeOperationName(StringRef) override {}
  void appendSSAValueCompletion(StringRef, std::string) override { expected.value = true; }
  void appendBlockCompletion(StringRef) override { expected.tokens.emplace_back("^"); }
  void completeExpectedTokens(llvm::ArrayRef<StringRef> tokens, bool) override {
    for (StringRef token : tokens)
      expected.tokens.push_back(token.str());
  }
  void completeAttribute(const llvm::StringMap<mlir::Attribute> &) override {
    expected.attribute = true;
  }
  void completeDialectAttributeOrAlias(const llvm::StringMap<mlir::Attribute> &) override {}
  void completeType(const llvm::StringMap<mlir::Type> &) override { expected.type = true; }
  void completeDialectTypeOrAlias(const llvm::StringMap<mlir::Type> &) override {}

  Expected expected;

private:
  llvm::function_ref<void()> atOpName;
};

/// `atOpName` is called if the text ends where an op may start, while what was parsed still exists.
Expected parseToEnd(mlir::MLIRContext &context, std::string text,
                    llvm::function_ref<void(const mlir::AsmParserState &)> atOpName) {
  std::ranges::replace(text, '\r', '\n');
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(text), {});
  mlir::AsmParserState state;
  auto report = [&] { atOpName(state); };
  Listener listener(llvm::SMLoc::getFromPointer(text.data() + text.size()), report);
  mlir::Block block;
  (void)mlir::parseAsmSourceFile(sources, &block, mlir::ParserConfig(&context, false), &state,
                                 &listener);
  return listener.expected;
}

StringRef textOf(llvm::SMRange range) {
  return {range.Start.getPointer(),
          static_cast<std::size_t>(range.End.getPointer() - range.Start.getPointer())};
}

/// Cut short, since a constant can be as large as the file.
template <typename Printable>
std::string printed(Printable value) {
  constexpr std::size_t kLongest = 2000;
  std::string text;
  llvm::raw_string_ostream(text) << value;
  return text.size() > kLongest ? text.substr(0, kLongest) + "..." : text;
}

/// MLIR's printer has no names for operands that the probe leaves undefined.
std::string genericForm(mlir::Operation *op) {
  std::string text = "\"" + op->getName().getStringRef().str() + "\"(";
  for (unsigned index = 0; index < op->getNumOperands(); ++index)
    text += (index == 0 ? "%" : ", %") + std::to_string(index);
  text += ")";
  if (mlir::Attribute properties = op->getPropertiesAsAttribute())
    text += " <" + printed(properties) + ">";
  for (unsigned index = 0; index < op->getNumRegions(); ++index)
    text += std::string(index == 0 ? " (" : ", ") +
            (index + 1 == op->getNumRegions() ? "{...})" : "{...}");
  if (mlir::DictionaryAttr attributes = op->getRawDictionaryAttrs(); !attributes.empty())
    text += " " + printed(attributes);
  return text + " : " +
         printed(mlir::FunctionType::get(op->getContext(), op->getOperandTypes(),
                                         op->getResultTypes()));
}

ParsedStatement describeLastStatement(const mlir::AsmParserState &state) {
  ParsedStatement parsed;
  mlir::Operation *following = nullptr;
  for (const auto &definition : state.getOpDefs())
    following = definition.op;
  auto describe = [&](mlir::Type type) {
    if (std::optional<Shape> shape = shapeOf(type))
      parsed.shapes.emplace(printed(type), std::move(*shape));
    return printed(type);
  };
  auto addArguments = [&](mlir::Block &block) {
    if (const auto *definition = state.getBlockDef(&block))
      for (auto [name, argument] : llvm::zip(definition->arguments, block.getArguments()))
        parsed.argumentTypes.emplace(textOf(name.loc), describe(argument.getType()));
  };
  mlir::Operation *op = following ? following->getPrevNode() : nullptr;
  // The statement is a label, or did not parse.
  if (following && !op)
    addArguments(*following->getBlock());
  if (!op)
    return parsed;
  for (mlir::Type type : op->getResultTypes())
    parsed.resultTypes.push_back(describe(type));
  for (mlir::Region &region : op->getRegions())
    llvm::for_each(region, addArguments);
  parsed.genericForm = genericForm(op);
  return parsed;
}

} // namespace

ProbeAnswer answer(JobContext &job, const ProbeQuery &query) {
  job.context.allowUnregisteredDialects();
  mlir::ScopedDiagnosticHandler silence(&job.context, [](mlir::Diagnostic &) {});
  auto textFor = [&](const Probe &probe) {
    return probe.statement.empty() ? probe.aliases
                                   : probe.aliases + kOpening.str() + probe.statement;
  };
  ProbeAnswer found;
  if (!textFor(query.unfinished).empty())
    found.expected = parseToEnd(job.context, textFor(query.unfinished), [](const auto &) {});
  for (const Probe &probe : query.statements) {
    ParsedStatement &parsed = found.statements.emplace_back();
    parseToEnd(job.context, textFor(probe) + kFollowingOp.str(),
               [&](const mlir::AsmParserState &state) { parsed = describeLastStatement(state); });
  }
  return found;
}

} // namespace tlsp
