#include "core/ir/ModuleReader.h"

#include "core/ir/Diagnostics.h"
#include "core/ir/MlirWording.h"
#include "core/ir/OpaqueOp.h"
#include "core/ir/ScriptOps.h"
#include "core/ir/ScriptReader.h"
#include "core/ir/TokenGuesses.h"
#include "core/project/Policy.h"
#include "core/syntax/ScriptLayout.h"
#include "core/trace/Activity.h"

#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"
#include "llvm/Support/MemoryBufferRef.h"

#include <map>

namespace tlsp {
namespace {

using Kind = LoadProblem::Kind;

constexpr llvm::StringLiteral kLeftToDriver = "only the driver reads the payload";
constexpr llvm::StringLiteral kScriptMark = "script";
constexpr llvm::StringLiteral kHoldsSequences =
    mlir::transform::TransformDialect::kWithNamedSequenceAttrName;

mlir::OwningOpRef<mlir::ModuleOp> moduleOf(mlir::Block &block, mlir::MLIRContext &context) {
  return mlir::detail::constructContainerOpForParserIfNecessary<mlir::ModuleOp>(
      &block, &context, mlir::UnknownLoc::get(&context));
}

class ModuleReader {
public:
  ModuleReader(Program &program, FileId file, Range part, llvm::ArrayRef<Range> omitted)
      : reader(program, file, part, omitted), program(program), outline(reader.outline) {
    for (Range range : omitted)
      replaced[range] = "";
    result.hasPayload = omitsPayload = !omitted.empty();
  }

  ReadModule read() {
    if (refuseDeepNesting())
      return {mlir::ModuleOp::create(mlir::UnknownLoc::get(&program.context)), false,
              "the text nests too deeply"};
    if (program.inputs.driver)
      result.payloadProblem = kLeftToDriver;
    classify();

    // The outline only guesses; before we blame the author's brackets, MLIR has its say.
    if (unbalanced && result.payloadProblem.empty() && unknownOps.empty() && readWhole())
      return std::move(result);

    reportStructure();
    std::unique_ptr<mlir::Block> block;
    if (result.payloadProblem.empty())
      block = parsePayload();
    if (block) {
      result.module = moduleOf(*block, program.context);
      verifyPayload();
    } else {
      result.module = buildSkeleton();
    }
    readScripts();
    for (const Statement *statement : rest)
      if (isStray(*statement))
        dropFollowOnsOfLostBrace(*statement);
    return std::move(result);
  }

private:
  /// The depth, and the token that reaches it. The outline does not pair angle brackets, since `<`
  /// also compares, but MLIR's parser recurses on them too.
  std::pair<std::uint32_t, const Token *> deepestNesting() const {
    std::pair<std::uint32_t, const Token *> deepest{
        outline.depth, outline.depth > 0 ? &outline.tokens[outline.deepestToken] : nullptr};
    std::uint32_t angles = 0;
    TokenKind before = TokenKind::Other;
    for (const Token &token : outline.tokens) {
      bool closes = token.kind == TokenKind::Greater ||
                    (token.kind == TokenKind::Equal && before == TokenKind::Less);
      // No type or attribute holds a value, so one ends what a typo has left open.
      if (token.kind == TokenKind::Value)
        angles = 0;
      else if (closes && angles > 0)
        --angles;
      else if (token.kind == TokenKind::Less && ++angles > deepest.first)
        deepest = {angles, &token};
      before = token.kind;
    }
    return deepest;
  }

  bool refuseDeepNesting() {
    auto [depth, token] = deepestNesting();
    if (depth <= policy().nesting)
      return false;
    program.problems.push_back({.kind = Kind::Limit,
                                .span = {reader.file, token->range},
                                .message = "brackets nest " + std::to_string(depth) +
                                           " deep here; the limit is " +
                                           std::to_string(policy().nesting) + " (--max-nesting)"});
    return true;
  }

  /// Finds the scripts, and what in the rest we lack.
  void classify() {
    for (std::size_t id = 0; id < outline.statements.size(); ++id) {
      const Statement &statement = outline.statements[id];
      if (isScriptRoot(outline, statement) || isForeignSequence(statement)) {
        scripts.push_back(&statement);
        replaced[statement.range] = "\"tlsp.opaque\"() {" + kScriptMark.str() + " = " +
                                    std::to_string(scripts.size() - 1) + "} : () -> ()";
        id += reader.subtree(statement).size() - 1;
        continue;
      }
      rest.push_back(&statement);
      if (statement.kind == Statement::Kind::Op && !isModule(outline, statement) &&
          statement.nameToken != kNoId) {
        result.hasPayload = true;
        checkOpName(statement);
      }
    }
    unbalanced =
        llvm::any_of(outline.regions, [](const Region &region) { return !region.closed; }) ||
        llvm::any_of(rest, [&](const Statement *statement) { return isStray(*statement); });
    if (result.payloadProblem.empty() && !program.inputs.settings.allowUnregisteredDialects)
      checkAttributesAndTypes();
  }

  /// Whether it is another project's op whose body is the steps of a script.
  bool isForeignSequence(const Statement &statement) const {
    llvm::StringRef name = outline.name(statement);
    if (statement.regions.empty() || !name.contains('.') || reader.isKnownOp(name))
      return false;
    return llvm::any_of(outline.regions[statement.regions.front()].statements, [&](StatementId id) {
      const Statement &inner = outline.statements[id];
      return outline.name(inner).starts_with("transform.") && !isScriptRoot(outline, inner);
    });
  }

  bool isStray(const Statement &statement) const {
    return outline.tokens[statement.firstToken].kind == TokenKind::RBrace;
  }

  /// A header that is cut short leaves its body outside any region, and its closing brace stray.
  void dropFollowOnsOfLostBrace(const Statement &stray) {
    auto indentOf = [&](const Statement &statement) {
      return outline.tokens[statement.firstToken].indent;
    };
    const Statement *header = nullptr;
    for (const LoadProblem &problem : program.problems) {
      if (problem.kind != Kind::Syntax || problem.span.file != reader.file ||
          problem.statement.end > stray.range.begin)
        continue;
      const Statement *broken = outline.statementAt(problem.statement.begin);
      if (broken && broken->regions.empty() && broken->parent == stray.parent &&
          !isStray(*broken) && indentOf(*broken) == indentOf(stray) && (!header || broken > header))
        header = broken;
    }
    if (!header)
      return;
    llvm::erase_if(program.problems, [&](const LoadProblem &problem) {
      return problem.span.file == reader.file &&
             Range{header->range.end, stray.range.end}.contains(problem.statement) &&
             (problem.statement == stray.range || wording::missesSomething(problem.message));
    });
  }

  void needsDialect(llvm::StringRef name, Range where, bool ownSyntax) {
    if (result.obstacle != Obstacle::UnknownDialect)
      result.obstacle = ownSyntax ? Obstacle::UnknownDialect : Obstacle::UnregisteredOps;

    if (result.payloadProblem.empty())
      result.payloadProblem = "the payload needs the " + name.split('.').first.str() +
                              " dialect (" + lineOf(where) + "), which is not loaded";
  }

  std::string lineOf(Range range) const {
    return program.source.describeLine({reader.file, range}, {});
  }

  void checkOpName(const Statement &statement) {
    llvm::StringRef name = outline.name(statement);
    if (!name.contains('.') || reader.isKnownOp(name) || reader.hasFilledName(statement) ||
        hasUnfilledName(reader, statement))
      return;
    bool generic = outline.tokens[statement.nameToken].kind == TokenKind::String;
    mlir::Dialect *dialect = program.context.getLoadedDialect(name.split('.').first);
    if (generic && (dialect ? dialect->allowsUnknownOperations()
                            : program.inputs.settings.allowUnregisteredDialects))
      return;
    if (dialect)
      unknownOps.push_back(&statement);
    else
      needsDialect(name, statement.range, !generic);
  }

  void checkAttributesAndTypes() {
    auto script = scripts.begin();
    for (TokenId id = 0; id < outline.tokens.size(); ++id) {
      if (script != scripts.end() && id == (*script)->firstToken)
        id = (*script++)->endToken - 1;
      else if (reader.isForeign(id))
        return needsDialect(outline.text(outline.tokens[id]).substr(1), outline.tokens[id].range,
                            /*ownSyntax=*/false);
    }
  }

  bool readWhole() {
    Excerpt excerpt = reader.newExcerpt();
    excerpt.copy(reader.part);
    ParsedExcerpt parsed = reader.parse(std::move(excerpt), /*withNames=*/true);
    if (!parsed.block)
      return false;
    result.module = moduleOf(*parsed.block, program.context);
    verifyPayload();
    return true;
  }

  /// Reports, and repairs for the parser, what the outline knows to be wrong outside the scripts.
  void reportStructure() {
    bool foreign = !result.payloadProblem.empty();
    // The outline may misjudge the braces of an op that we lack, but no dialect leaves one open.
    bool lacksBrace = std::ranges::count(outline.tokens, TokenKind::LBrace, &Token::kind) >
                      std::ranges::count(outline.tokens, TokenKind::RBrace, &Token::kind);

    for (const Statement *statement : rest) {
      if (isStray(*statement)) {
        reader.report(Kind::Syntax, *statement, outline.tokens[statement->firstToken].range,
                      "this '}' closes nothing", false);
        replaced[statement->range] = "";
      }
      for (RegionId id : statement->regions) {
        const Region &region = outline.regions[id];
        if (region.closed || (foreign && !lacksBrace && !isModule(outline, *statement)))
          continue;
        reader
            .report(Kind::Syntax, *statement, outline.tokens[region.firstToken].range,
                    "this '{' is never closed", false)
            .breaksAnyParser = lacksBrace;
        replaced[{region.range.end, region.range.end}] += "\n}";
      }
    }
    // Beside dialects that we lack, an unknown op is likely from the same other toolchain.
    if (foreign) {
      if (!unknownOps.empty())
        result.obstacle = Obstacle::UnknownDialect;
      return reportCutShort();
    }
    for (const Statement *statement : unknownOps) {
      std::string name(outline.name(*statement));
      reader.report(Kind::UnknownOp, *statement, outline.nameRange(*statement),
                    "custom op '" + name + "' is unknown", false);
      leaveOut(*statement, "the payload uses " + name + " (" + lineOf(statement->range) +
                               "), which we do not know");
    }
  }

  /// For text that MLIR's parser will not see.
  void reportCutShort() {
    if (rest.empty() || rest.back()->endToken != outline.tokens.size())
      return;
    const Statement &last = *rest.back();
    const Token &end = outline.tokens.back();
    if (last.openBracket != kNoId || end.kind == TokenKind::OpenString ||
        llvm::is_contained({TokenKind::Equal, TokenKind::Colon, TokenKind::Comma, TokenKind::Arrow,
                            TokenKind::Less},
                           end.kind))
      reader.report(Kind::Syntax, last, end.range, "the text ends in the middle of this op", false);
  }

  void leaveOut(const Statement &statement, std::string reason) {
    replaced[statement.range] = "";
    if (firstLeftOut.empty())
      firstLeftOut = std::move(reason);
  }

  Excerpt payloadText() const {
    Excerpt excerpt = reader.newExcerpt();
    Offset copied = reader.part.begin;
    for (const auto &[range, text] : replaced) {
      if (range.begin < copied)
        continue;
      excerpt.copy({copied, range.begin});
      excerpt.insert(text, range.begin);
      if (omitsPayload)
        excerpt.insert("\n", range.begin);
      else
        excerpt.skip(range);
      copied = range.end;
    }
    excerpt.copy({copied, reader.part.end});
    return excerpt;
  }

  /// MLIR stops at the first error, so each failed statement is left out and the rest parsed again.
  std::unique_ptr<mlir::Block> parsePayload() {
    constexpr std::size_t kMostBytesParsed = 16U << 20U;
    constexpr std::size_t kMostAttempts = 50;
    bool withNames = llvm::any_of(outline.tokens,
                                  [&](const Token &token) {
                                    return token.range.size() == 3 && outline.text(token) == "loc";
                                  }) ||
                     llvm::any_of(rest, [&](const Statement *statement) {
                       return outline.name(*statement).starts_with("transform.");
                     });
    std::size_t attempts =
        std::clamp<std::size_t>(kMostBytesParsed / (reader.part.size() + 1), 1, kMostAttempts);
    while (attempts-- > 0) {
      ParsedExcerpt parsed = reader.parse(payloadText(), withNames);
      if (parsed.block && firstLeftOut.empty())
        return std::move(parsed.block);
      if (parsed.block || !reportAndLeaveOut(parsed.diagnostics))
        break;
    }
    result.payloadProblem = firstLeftOut.empty() ? "the payload does not parse" : firstLeftOut;
    return nullptr;
  }

  /// An op that lacks its last words is blamed on the token after it. Gives its own last token.
  std::optional<Range> endOfUnfinishedOp(const MlirDiagnostic &error) const {
    std::optional<TokenId> next = outline.tokenAt(error.span->range.begin);
    if (!next || *next == 0 || !outline.tokens[*next].firstOnLine)
      return std::nullopt;
    Range last = outline.tokens[*next - 1].range;
    const Statement *before = outline.statementAt(last.begin);
    if (!before || before->range.end != last.end ||
        !wording::expectsToken(error.message, outline.name(*before)))
      return std::nullopt;
    return last;
  }

  /// Returns whether a placeholder without a value explains the error that lies `at` there.
  bool noteUnfilled(const Statement &statement, std::optional<Span> at) {
    if (!program.inputs.settings.mayHoldPlaceholders())
      return false;
    std::vector<Range> holes = findTemplateHoles(reader, outline.ownTokens(statement));
    if (std::optional<TokenId> token = at ? outline.tokenAt(at->range.begin) : std::nullopt;
        token && holes.empty())
      holes = findBareWords(reader, *token);
    for (Range hole : holes)
      program.unfilled.push_back({reader.file, hole});
    return !holes.empty();
  }

  /// Returns whether parsing again can find more.
  bool reportAndLeaveOut(llvm::ArrayRef<MlirDiagnostic> diagnostics) {
    bool mayFollowOn = !firstLeftOut.empty();
    auto errors = groupsOf(diagnostics, MlirDiagnostic::Kind::Error);
    // Undeclared names come last and all at once; otherwise later errors restate the first.
    bool last = errors.empty() || wording::saysAny(errors[0][0].message, wording::kUndeclaredValue);
    if (!last)
      errors.resize(1);
    for (std::vector<MlirDiagnostic> &error : errors) {
      std::optional<Span> at = error.front().span;
      std::optional<Range> cutShort = at ? endOfUnfinishedOp(error.front()) : std::nullopt;
      if (cutShort)
        at->range = *cutShort;
      const Statement *statement = at ? outline.statementAt(at->range.begin) : nullptr;
      if (statement && statement->kind == Statement::Kind::Label && outline.parentOf(*statement))
        statement = outline.parentOf(*statement);
      if (!statement || replaced.contains(statement->range)) {
        last = true;
        statement = statement ? statement : &outline.statements.back();
      }
      bool isTemplate = noteUnfilled(*statement, at);
      if (!isTemplate &&
          !(mayFollowOn && (last || wording::missesSomething(error.front().message)))) {
        LoadProblem &problem = reader.report(Kind::Syntax, *statement, std::move(error), false);
        problem.span.range = cutShort.value_or(problem.span.range);
      }
      leaveOut(*statement, isTemplate
                               ? "the payload is a template"
                               : "the payload does not parse (" + lineOf(statement->range) + ")");
    }
    return !last;
  }

  /// Verifies each function on its own, so that each can have its error.
  bool verifyEach(mlir::Operation *op) {
    bool childrenValid = true;
    if (auto module = llvm::dyn_cast<mlir::ModuleOp>(op))
      for (mlir::Operation &child : module.getOps())
        childrenValid &= isScriptOp(&child) || verifyEach(&child);
    if (!childrenValid)
      return false;
    DiagnosticCapture capture(program.context, program.source);
    if (mlir::succeeded(mlir::verify(op)))
      return true;
    for (auto &error : groupsOf(capture.take(), MlirDiagnostic::Kind::Error)) {
      const std::optional<Span> &at = error.front().span;
      const Statement *statement = at ? outline.statementAt(at->range.begin) : nullptr;
      if (statement && llvm::any_of(scripts, [&](const Statement *script) {
            return script->range.contains(statement->range);
          }))
        continue;
      if (result.payloadProblem.empty())
        result.payloadProblem = "the payload is not valid: " + error.front().message;
      reader.report(Kind::Invalid, statement ? *statement : outline.statements.front(),
                    std::move(error), false);
    }
    return result.payloadProblem.empty();
  }

  void verifyPayload() {
    Activity::current().phase = Activity::Phase::Verifying;
    DiagnosticCapture capture(program.context, program.source);
    if (mlir::failed(mlir::verify(*result.module)))
      verifyEach(*result.module);
    Activity::current().phase = Activity::Phase::Reading;
  }

  /// The modules that hold scripts, each with the marks of its scripts.
  mlir::OwningOpRef<mlir::ModuleOp> buildSkeleton() {
    mlir::Builder builder(&program.context);
    auto newModule = [&] {
      auto module = mlir::ModuleOp::create(builder.getUnknownLoc());
      module->setAttr(kHoldsSequences, builder.getUnitAttr());
      return module;
    };
    mlir::Block top;
    std::map<RegionId, mlir::Block *> bodies{{kNoId, &top}};
    for (auto [index, script] : llvm::enumerate(scripts)) {
      mlir::Block *&body = bodies[script->parent];
      if (!body) {
        mlir::ModuleOp module = newModule();
        top.push_back(module);
        body = module.getBody();
      }
      OpaqueOp mark = OpaqueOp::create(builder.getUnknownLoc(), "", {}, {}, 0);
      mark->setAttr(kScriptMark, builder.getI64IntegerAttr(static_cast<std::int64_t>(index)));
      body->push_back(mark);
    }
    mlir::OwningOpRef<mlir::ModuleOp> root = moduleOf(top, program.context);
    root.get()->setAttr(kHoldsSequences, builder.getUnitAttr());
    return root;
  }

  void readScripts() {
    if (scripts.empty())
      return;
    llvm::SmallVector<OpaqueOp> marks;
    result.module->walk([&](OpaqueOp op) { marks.push_back(op); });
    for (OpaqueOp mark : marks) {
      auto index = mark->getAttrOfType<mlir::IntegerAttr>(kScriptMark);
      if (!index || index.getValue().uge(scripts.size()))
        continue;
      const Statement &script = *scripts[index.getInt()];
      // A file of bare named sequences is a library, to be spliced into some module.
      if (script.parent == kNoId && !result.hasPayload &&
          outline.name(script) == "transform.named_sequence")
        result.module.get()->setAttr(kHoldsSequences, mlir::UnitAttr::get(&program.context));
      readScript(reader, script, mark);
      mark->erase();
    }
  }

  FileReader reader;
  Program &program;
  const Outline &outline;
  ReadModule result;

  std::vector<const Statement *> scripts;
  /// The statements outside scripts, and those of them whose dialect lacks their op.
  std::vector<const Statement *> rest;
  std::vector<const Statement *> unknownOps;
  bool unbalanced = false;
  /// Then nothing runs, so no pass can see that the lines are numbered anew.
  bool omitsPayload = false;
  /// What the payload's parser gets in place of parts of the text.
  std::map<Range, std::string> replaced;
  std::string firstLeftOut;
};

ReadModule readBytecode(Program &program, FileId file, llvm::MemoryBufferRef bytes) {
  DiagnosticCapture capture(program.context, program.source);
  mlir::Block block;
  mlir::ParserConfig config(&program.context, /*verifyAfterParse=*/true, &program.resources);
  if (mlir::succeeded(mlir::readBytecodeFile(bytes, &block, config)))
    return {moduleOf(block, program.context), true, ""};
  std::vector<MlirDiagnostic> errors = capture.take();
  std::string cause = errors.empty() ? "MLIR gives no reason" : errors.front().message;
  std::string problem =
      "the bytecode in " + program.inputs.files[file].path() + " cannot be read: " + cause;
  // A dialect that we lack is no mistake. Bytecode has no line to point at, so the script's first
  // does.
  bool lacksDialect = wording::saysAny(cause, wording::kUnknownDialect);
  if (!lacksDialect)
    program.problems.push_back(
        {.kind = Kind::Syntax,
         .span = {kMainFile, file == kMainFile ? Range{} : program.inputs.main().lineRange(0)},
         .message = problem,
         .inScript = false});
  return {mlir::ModuleOp::create(mlir::UnknownLoc::get(&program.context)), true, problem,
          lacksDialect ? Obstacle::UnknownDialect : Obstacle::BrokenPayload};
}

} // namespace

ReadModule readModule(Program &program, FileId file, Range part, llvm::ArrayRef<Range> omitted) {
  const SourceFile &source = program.inputs.files[file];
  llvm::MemoryBufferRef bytes(source.text(), source.path());
  if (program.inputs.driver && file == program.inputs.payload)
    return {mlir::ModuleOp::create(mlir::UnknownLoc::get(&program.context)), true,
            kLeftToDriver.str()};
  if (mlir::isBytecode(bytes))
    return readBytecode(program, file, bytes);
  return ModuleReader(program, file, part, omitted).read();
}

} // namespace tlsp
