#include "core/ir/FileReader.h"

#include "core/ir/Diagnostics.h"
#include "core/ir/ScriptOps.h"
#include "core/project/Placeholders.h"
#include "core/source/Spelling.h"

#include "mlir/AsmParser/AsmParser.h"
#include "mlir/AsmParser/AsmParserState.h"
#include "mlir/IR/AsmState.h"
#include "mlir/IR/OpImplementation.h"
#include "llvm/Support/SourceMgr.h"

#include <algorithm>
#include <set>

namespace tlsp {
namespace {

/// Enters what the parser saw in the source index.
class NameRecorder {
public:
  NameRecorder(SourceIndex &source, const Excerpt &excerpt) : source(source), excerpt(excerpt) {}

  void record(const mlir::AsmParserState &state) {
    for (const auto &definition : state.getOpDefs())
      if (excerpt.isCopied(offsetOf(definition.scopeLoc.End) - 1) ||
          excerpt.isCopied(offsetOf(definition.loc.Start)))
        recordOp(definition);
    for (const auto &definition : state.getBlockDefs())
      for (auto [argument, written] :
           llvm::zip(definition.block->getArguments(), definition.arguments))
        if (written.loc.isValid() && definition.block->getParentOp() &&
            isScriptOp(definition.block->getParentOp()))
          source.add(argument, {spanOf(written.loc)});
  }

private:
  Offset offsetOf(llvm::SMLoc loc) const {
    return static_cast<Offset>(loc.getPointer() - excerpt.text().data());
  }
  Span spanOf(llvm::SMRange range) const {
    return {
        excerpt.file(),
        {excerpt.toSource(offsetOf(range.Start)), excerpt.toSource(offsetOf(range.End) - 1) + 1}};
  }

  void recordOp(const mlir::AsmParserState::OperationDefinition &definition) {
    mlir::Operation *op = definition.op;
    Span name = spanOf(definition.loc);
    bool inScript = isScriptOp(op) || (op->getParentOp() && isScriptOp(op->getParentOp())) ||
                    !op->getParentOp();
    // A written `loc(...)` hides where the op stands. The payload keeps its own, as it is output.
    if (source.span(op->getLoc()) != name) {
      if (isScriptOp(op))
        op->setLoc(source.locationFor(op->getContext(), name));
      else if (!llvm::isa<mlir::UnknownLoc>(op->getLoc()))
        source.add(op->getLoc(), name);
    }
    if (!inScript)
      return;

    Range statement = spanOf(definition.scopeLoc).range;
    const auto &groups = definition.resultGroups;
    for (auto [index, group] : llvm::enumerate(groups)) {
      unsigned end = index + 1 < groups.size() ? groups[index + 1].startIndex : op->getNumResults();
      Span written = spanOf(group.definition.loc);
      statement.begin = std::min(statement.begin, written.range.begin);
      for (unsigned result = group.startIndex; result < end; ++result)
        source.add(op->getResult(result),
                   {written,
                    end - group.startIndex > 1 ? static_cast<int>(result - group.startIndex) : -1});
    }
    source.add(op, {name, statement});
  }

  SourceIndex &source;
  const Excerpt &excerpt;
};

/// Whether a name after `!transform.` is a project's own type, not a slip in one of upstream's.
bool isForeignTransformType(llvm::StringRef name, mlir::MLIRContext &context) {
  if (mlir::AbstractType::lookup(("transform." + name).str(), &context))
    return false;
  NearestName nearest(name);
  for (llvm::StringRef known : {"any_op", "any_value", "any_param", "op", "param", "type"}) {
    if (known.starts_with(name))
      return false;
    nearest.consider(known);
  }
  return !nearest.best();
}

} // namespace

FileReader::FileReader(Program &program, FileId file, Range part, llvm::ArrayRef<Range> omitted)
    : program(program), file(file), part(part), outline(program.inputs.files[file], part, omitted),
      fills(fillsOf(outline.file, part, program.inputs.settings)) {
  for (const Section &section : outline.sections) {
    for (StatementId id : section.statements) {
      const Statement &statement = outline.statements[id];
      if (statement.kind != Statement::Kind::Alias)
        continue;
      if (auto foreign = findForeign(llvm::ArrayRef(outline.ownTokens(statement)).drop_front()))
        foreignAliases[outline.name(statement)] = *foreign;
      aliases.try_emplace(outline.name(statement), id);
    }
  }
}

/// The first fill that ends after `offset`.
static auto fillAfter(const std::vector<TextEdit> &fills, Offset offset) {
  return std::ranges::upper_bound(fills, offset, {},
                                  [](const TextEdit &fill) { return fill.range.end; });
}

bool FileReader::isFilled(Range range) const {
  auto fill = fillAfter(fills, range.begin);
  return fill != fills.end() && fill->range.contains(range);
}

bool FileReader::hasFilledName(const Statement &statement) const {
  if (fills.empty())
    return false;
  Range name = outline.nameRange(statement);
  auto fill = fillAfter(fills, name.begin);
  return fill != fills.end() && fill->range.begin <= name.end;
}

ParsedExcerpt FileReader::parse(Excerpt text, bool withNames) {
  auto excerpt = std::make_shared<const Excerpt>(std::move(text));
  llvm::SourceMgr buffers;
  buffers.AddNewSourceBuffer(
      llvm::MemoryBuffer::getMemBuffer(excerpt->text(), program.source.add(excerpt)), {});
  DiagnosticCapture capture(program.context, program.source);
  mlir::AsmParserState state;
  auto block = std::make_unique<mlir::Block>();
  mlir::ParserConfig config(&program.context, /*verifyAfterParse=*/false, &program.resources);
  if (mlir::failed(
          mlir::parseAsmSourceFile(buffers, block.get(), config, withNames ? &state : nullptr)))
    return {nullptr, capture.take()};
  if (withNames)
    NameRecorder(program.source, *excerpt).record(state);
  return {std::move(block), capture.take()};
}

const Statement *FileReader::aliasNamedBy(TokenId id) const {
  const Token &token = outline.tokens[id];
  if (token.kind != TokenKind::Hash && token.kind != TokenKind::Bang)
    return nullptr;
  auto found = aliases.find(outline.text(token));
  return found == aliases.end() ? nullptr : &outline.statements[found->second];
}

void FileReader::copyAliases(Excerpt &excerpt, llvm::ArrayRef<TokenId> tokens) const {
  if (aliases.empty())
    return;
  std::set<const Statement *> needed;
  std::vector<TokenId> pending = tokens;
  while (!pending.empty()) {
    const Statement *alias = aliasNamedBy(pending.back());
    pending.pop_back();
    if (alias && needed.insert(alias).second)
      llvm::append_range(pending, outline.ownTokens(*alias));
  }
  for (const Statement *alias : needed) {
    excerpt.copy(alias->range);
    excerpt.insert("\n", alias->range.end);
  }
}

bool FileReader::isKnownOp(llvm::StringRef name) const {
  return mlir::RegisteredOperationName::lookup(name, &program.context) &&
         !name.starts_with("tlsp.");
}

std::string FileReader::fullName(const Statement &statement) const {
  std::string name(outline.name(statement));
  return name.find('.') == std::string::npos && mayOmitDialect(statement) ? "transform." + name
                                                                          : name;
}

/// Some script ops, `transform.sequence` among them, give their children a default dialect.
bool FileReader::mayOmitDialect(const Statement &statement) const {
  const Statement *parent = outline.parentOf(statement);
  if (!parent)
    return false;
  auto owner = mlir::RegisteredOperationName::lookup(fullName(*parent), &program.context);
  const auto *printing = owner ? owner->getInterface<mlir::OpAsmOpInterface>() : nullptr;
  return !owner || (printing && printing->getDefaultDialect() == "transform");
}

bool FileReader::isForeign(TokenId id) const {
  const Token &token = outline.tokens[id];
  if (token.kind != TokenKind::Hash && token.kind != TokenKind::Bang)
    return false;
  auto [dialect, name] = llvm::StringRef(outline.text(token)).drop_front().split('.');
  bool hasBody = id + 1 < outline.tokens.size() && outline.tokens[id + 1].kind == TokenKind::Less;
  if (name.empty() && !hasBody)
    return false;
  if (token.kind == TokenKind::Bang && dialect == "transform")
    return isForeignTransformType(name, program.context);
  return !program.context.getLoadedDialect(dialect);
}

std::optional<TokenId> FileReader::findForeign(llvm::ArrayRef<TokenId> tokens) const {
  for (TokenId id : tokens) {
    if (isForeign(id))
      return id;
    if (!foreignAliases.empty() && aliasNamedBy(id))
      if (auto found = foreignAliases.find(outline.text(outline.tokens[id]));
          found != foreignAliases.end())
        return found->second;
  }
  return std::nullopt;
}

llvm::ArrayRef<Statement> FileReader::subtree(const Statement &statement) const {
  const Statement *end = &statement + 1;
  const Statement *last = outline.statements.data() + outline.statements.size();
  while (end != last && end->firstToken < statement.endToken)
    ++end;
  return {&statement, end};
}

LoadProblem &FileReader::report(LoadProblem::Kind kind, const Statement &statement, Range range,
                                std::string message, bool inScript) {
  return program.problems.emplace_back(LoadProblem{.kind = kind,
                                                   .span = {file, range},
                                                   .message = std::move(message),
                                                   .statement = statement.range,
                                                   .opName = std::string(outline.name(statement)),
                                                   .inScript = inScript});
}

LoadProblem &FileReader::report(LoadProblem::Kind kind, const Statement &statement,
                                std::vector<MlirDiagnostic> diagnostic, bool inScript) {
  const MlirDiagnostic &error = diagnostic.front();
  Range range =
      error.span && error.span->file == file ? error.span->range : outline.nameRange(statement);
  LoadProblem &problem = report(kind, statement, range, error.message, inScript);
  problem.upstream = std::move(diagnostic);
  return problem;
}

} // namespace tlsp
