#include "core/ir/ScriptReader.h"

#include "core/ir/Diagnostics.h"
#include "core/ir/LiveCatalog.h"
#include "core/ir/MlirWording.h"
#include "core/ir/OpaqueOp.h"
#include "core/ir/ScriptOps.h"
#include "core/ir/StatementFaults.h"
#include "core/ir/TokenGuesses.h"
#include "core/project/Placeholders.h"
#include "core/syntax/TokenShapes.h"
#include "core/trace/Activity.h"

#include "mlir/AsmParser/AsmParser.h"
#include "mlir/Dialect/Transform/IR/TransformTypes.h"
#include "llvm/Support/SaveAndRestore.h"

#include <set>

namespace tlsp {
namespace {

using Kind = LoadProblem::Kind;
using Group = llvm::SmallVector<mlir::Value, 1>;

constexpr llvm::StringLiteral kRegionMark = "region";

/// Where the next op goes.
struct Position {
  mlir::Block *block;
  mlir::Block::iterator before;

  void insert(mlir::Operation *op) const { block->getOperations().insert(before, op); }
};

class ScriptReader {
public:
  ScriptReader(FileReader &reader, StatementFaults &faults)
      : reader(reader), faults(faults), program(reader.program), outline(reader.outline),
        shapes(outline) {}

  void read(const Statement &statement, Position position) {
    ActivityScope activity(spanOf(outline.nameRange(statement)), spanOf(statement.range),
                           outline.name(statement));
    bool isFilled = reader.hasFilledName(statement);
    if (!isFilled && (statement.nameToken == kNoId || statement.kind != Statement::Kind::Op))
      return addNameless(statement, position);
    if (!isFilled && !isKnown(statement))
      return addUnknown(statement, position);

    if (!statement.regions.empty() && isPlain(statement)) {
      Attempt whole = parse(statement, statement.endToken, /*withBodies=*/true);
      if (whole.parsed.block) {
        adopt(whole, position);
        return;
      }
    }
    Attempt header = parse(statement, statement.endToken, /*withBodies=*/false);
    if (!header.parsed.block && program.inputs.settings.mayHoldPlaceholders())
      header = parseWithPlaceholderWords(statement, std::move(header));
    if (!header.parsed.block) {
      defineUndeclared(header.parsed.diagnostics, position);
      return addBroken(statement, position, reportUnparsed(statement, header));
    }
    std::size_t problem = program.problems.size();
    bool isOpen = faults.reportOpenRegion(statement);
    for (mlir::Operation *op : adopt(header, position, &statement)) {
      if (isOpen)
        program.problems[problem].op = op;
      noteSubstitutions(statement, op);
    }
  }

private:
  struct Attempt {
    ParsedExcerpt parsed;
    /// The values that the first ops of the parsed block stand in for.
    std::vector<Group> standIns;
  };

  Span spanOf(Range range) const { return {reader.file, range}; }
  const Token &token(TokenId id) const { return outline.tokens[id]; }

  // Names in scope.

  const Group *lookup(llvm::StringRef name) const {
    for (const auto &scope : llvm::reverse(scopes))
      if (auto found = scope.find(name); found != scope.end())
        return &found->second;
    return nullptr;
  }

  /// The value that `%name` or `%name#1` at this token means, or null.
  mlir::Value valueAt(TokenId id) const {
    const Group *group = lookup(shapes.text(id));
    unsigned index = 0;
    if (shapes.afterUse(id) > id + 1 &&
        llvm::StringRef(shapes.text(id + 1)).drop_front().getAsInteger(10, index))
      return nullptr;
    return group && index < group->size() ? (*group)[index] : nullptr;
  }

  void define(mlir::ValueRange values) {
    std::optional<Span> previous;
    for (mlir::Value value : values) {
      Span definition = program.source.definitionSpan(value);
      llvm::StringRef name = program.source.text(definition);
      if (!name.starts_with("%"))
        continue;
      Group &group = scopes.back()[name];
      if (std::exchange(previous, definition) != definition)
        group.clear();
      group.push_back(value);
    }
  }

  /// Names values whose types are only guessed.
  void defineGuessed(TokenId name, mlir::ValueRange values) {
    for (auto [index, value] : llvm::enumerate(values)) {
      program.source.add(
          value, {spanOf(token(name).range), values.size() > 1 ? static_cast<int>(index) : -1});
      guessed.insert(value);
    }
    define(values);
  }

  /// Gives each undeclared name a value, so that only its first use is an error.
  void defineUndeclared(llvm::ArrayRef<MlirDiagnostic> diagnostics, Position position) {
    for (const MlirDiagnostic &diagnostic : diagnostics) {
      std::optional<TokenId> use = tokenOf(diagnostic);
      if (!use || !wording::saysAny(diagnostic.message, wording::kUndeclaredValue) ||
          lookup(shapes.text(*use)))
        continue;
      OpaqueOp op = OpaqueOp::create(locationOf(token(*use).range), "", {},
                                     mlir::transform::AnyOpType::get(&program.context), 0);
      position.insert(op);
      block(op, "uses a name that is not defined");
      defineGuessed(*use, op->getResults());
      undeclared.insert(op->getResult(0));
    }
  }

  // Parsing one statement.

  bool isKnown(const Statement &statement) const {
    return reader.isKnownOp(reader.fullName(statement));
  }

  /// Whether MLIR can be expected to read the statement with all that lies in it.
  bool isPlain(const Statement &statement) const {
    return llvm::all_of(reader.subtree(statement), [&](const Statement &inner) {
      bool unknown = inner.kind == Statement::Kind::Op &&
                     outline.name(inner).find('.') != std::string_view::npos && !isKnown(inner);
      return (!unknown || reader.hasFilledName(inner)) &&
             !reader.findForeign(outline.ownTokens(inner));
    });
  }

  std::vector<Range> templateHoles(llvm::ArrayRef<TokenId> tokens) const {
    if (!program.inputs.settings.mayHoldPlaceholders())
      return {};
    std::vector<Range> holes = findTemplateHoles(reader, tokens);
    for (TokenId id : tokens)
      if (placeholderWords.contains(id))
        holes.push_back(token(id).range);
    return holes;
  }

  /// Returns whether the statement holds a placeholder without a value.
  bool noteUnfilled(llvm::ArrayRef<TokenId> tokens) {
    std::vector<Range> holes = templateHoles(tokens);
    for (Range hole : holes)
      program.unfilled.push_back(spanOf(hole));
    return !holes.empty();
  }

  /// In a template, takes the words that MLIR stumbles over for placeholders: those in capitals,
  /// and any other if the statement parses with a number in its place.
  Attempt parseWithPlaceholderWords(const Statement &statement, Attempt failed) {
    constexpr int kMostWords = 16;
    std::vector<TokenId> unlikely;
    Attempt attempt{{nullptr, failed.parsed.diagnostics}};
    for (int count = 0; count < kMostWords && !attempt.parsed.block; ++count) {
      std::optional<TokenId> word = findPlaceholderWord(
          reader, statement, placeholderWords,
          attempt.parsed.diagnostics.empty() ? std::nullopt
                                             : tokenOf(attempt.parsed.diagnostics.front()));
      if (!word)
        break;
      placeholderWords.insert(*word);
      if (!isPlaceholderWord(shapes.text(*word)))
        unlikely.push_back(*word);
      attempt = parse(statement, statement.endToken, /*withBodies=*/false);
    }
    if (attempt.parsed.block)
      return attempt;
    for (TokenId id : unlikely)
      placeholderWords.erase(id);
    return failed;
  }

  /// What to put in place of parts of the statement, in text order.
  std::vector<TextEdit> substitutions(const Statement &statement, bool withBodies) const {
    std::vector<TextEdit> edits;
    if (std::string name = reader.fullName(statement);
        name != outline.name(statement) && !reader.hasFilledName(statement))
      edits.push_back({outline.nameRange(statement), name});
    if (withBodies)
      return edits;
    std::vector<TokenId> tokens = outline.ownTokens(statement);
    for (auto [index, id] : llvm::enumerate(statement.regions)) {
      const Region &region = outline.regions[id];
      Range body{region.range.begin + 1, region.range.end - (region.closed ? 1 : 0)};
      if (const Statement *label = labelOf(region)) {
        body.begin = label->range.end;
        llvm::append_range(tokens, outline.ownTokens(*label));
      }
      edits.push_back({body, "\n\"tlsp.opaque\"() {" + kRegionMark.str() + " = " +
                                 std::to_string(index) + "} : () -> ()\n" +
                                 (region.closed ? "" : "}")});
    }
    for (Range hole : templateHoles(tokens))
      edits.push_back({hole, "1"});
    TokenId resume = 0;
    llvm::sort(tokens);
    for (TokenId id : tokens) {
      if (id < resume || (shapes.kind(id) != TokenKind::Bang && shapes.kind(id) != TokenKind::Hash))
        continue;
      resume = shapes.afterNameAndBody(id, statement.endToken);
      if (shapes.kind(id) == TokenKind::Bang && reader.findForeign(id))
        edits.push_back({shapes.range(id, resume), "!transform.any_op"});
    }
    llvm::sort(edits, [](const TextEdit &a, const TextEdit &b) { return a.range < b.range; });
    return edits;
  }

  const Statement *labelOf(const Region &region) const {
    if (region.statements.empty())
      return nullptr;
    const Statement &first = outline.statements[region.statements.front()];
    return first.kind == Statement::Kind::Label ? &first : nullptr;
  }

  Attempt parseOnce(const Statement &statement, TokenId end, bool withBodies) {
    std::vector<TokenId> tokens;
    if (withBodies) {
      llvm::append_range(tokens, llvm::seq(statement.firstToken, end));
    } else {
      tokens = outline.ownTokens(statement);
      for (RegionId id : statement.regions)
        if (const Statement *label = labelOf(outline.regions[id]))
          llvm::append_range(tokens, outline.ownTokens(*label));
    }
    Excerpt excerpt = reader.newExcerpt();
    reader.copyAliases(excerpt, tokens);

    Attempt attempt;
    llvm::StringSet<> seen;
    for (TokenId id : tokens) {
      const Group *group = shapes.kind(id) == TokenKind::Value ? lookup(shapes.text(id)) : nullptr;
      // A name that was used too early may still be defined.
      bool definesUndeclared =
          group && id < statement.nameToken && undeclared.contains(group->front());
      if (!group || definesUndeclared || !seen.insert(shapes.text(id)).second)
        continue;
      std::string standIn;
      llvm::raw_string_ostream text(standIn);
      text << shapes.text(id) << ":" << group->size() << " = \"tlsp.opaque\"() : () -> (";
      llvm::interleaveComma(mlir::ValueRange(*group).getTypes(), text);
      text << ")\n";
      excerpt.insert(standIn, program.source.definitionSpan(group->front()).range.begin);
      attempt.standIns.push_back(*group);
    }

    Offset copied = statement.range.begin;
    for (const TextEdit &edit : substitutions(statement, withBodies)) {
      // The braces of `${X}` look like a region.
      if (edit.range.begin < copied || reader.isFilled(edit.range))
        continue;
      excerpt.copy({copied, edit.range.begin});
      excerpt.insert(edit.text, edit.range.begin);
      copied = edit.range.end;
    }
    excerpt.copy({copied, std::max(copied, token(end - 1).range.end)});
    attempt.parsed = reader.parse(std::move(excerpt), /*withNames=*/true);
    return attempt;
  }

  Attempt parse(const Statement &statement, TokenId end, bool withBodies) {
    Attempt attempt = parseOnce(statement, end, withBodies);
    while (!attempt.parsed.block && correctGuess(attempt.parsed.diagnostics))
      attempt = parseOnce(statement, end, withBodies);
    return attempt;
  }

  std::optional<TokenId> tokenOf(const MlirDiagnostic &diagnostic) const {
    return diagnostic.span && diagnostic.span->file == reader.file
               ? outline.tokenAt(diagnostic.span->range.begin)
               : std::nullopt;
  }

  /// If the error is that a use disagrees with a guessed type, the use is believed.
  bool correctGuess(llvm::ArrayRef<MlirDiagnostic> diagnostics) {
    if (diagnostics.empty())
      return false;
    std::optional<TokenId> use = tokenOf(diagnostics.front());
    llvm::StringRef wanted = wording::typeWantedByUse(diagnostics.front().message);
    mlir::Value value = use && !wanted.empty() ? valueAt(*use) : nullptr;
    if (!value || !guessed.erase(value))
      return false;
    DiagnosticCapture silence(program.context, program.source);
    mlir::Type type = mlir::parseType(wanted, &program.context);
    if (type)
      value.setType(type);
    return static_cast<bool>(type);
  }

  /// Moves the parsed ops into place. With `withoutBodies`, then reads that statement's regions.
  llvm::SmallVector<mlir::Operation *, 1> adopt(Attempt &attempt, Position position,
                                                const Statement *withoutBodies = nullptr) {
    mlir::Block &parsed = *attempt.parsed.block;
    for (const Group &group : attempt.standIns) {
      parsed.front().replaceAllUsesWith(mlir::ValueRange(group));
      parsed.front().erase();
    }
    llvm::SmallVector<mlir::Operation *, 1> ops(llvm::make_pointer_range(parsed));
    for (mlir::Operation *op : ops) {
      op->moveBefore(position.block, position.before);
      if (withoutBodies)
        readBodies(*withoutBodies, op);
      define(op->getResults());
    }
    if (withoutBodies && ops.size() == 1)
      program.source.add(ops.front(),
                         {spanOf(outline.nameRange(*withoutBodies)), withoutBodies->range});
    return ops;
  }

  void readBodies(const Statement &statement, mlir::Operation *op) {
    for (mlir::Region &region : op->getRegions()) {
      if (region.empty() || region.front().empty())
        continue;
      mlir::Block &body = region.front();
      auto mark = body.front().getAttrOfType<mlir::IntegerAttr>(kRegionMark);
      if (!mark || !llvm::isa<OpaqueOp>(body.front()))
        continue;
      body.front().erase();
      mlir::Operation *implicitTerminator = body.empty() ? nullptr : &body.back();
      scopes.emplace_back();
      define(body.getArguments());
      readRegion(outline.regions[statement.regions[mark.getInt()]], {&body, body.begin()});
      scopes.pop_back();
      if (implicitTerminator && implicitTerminator->getPrevNode() &&
          writtenName(implicitTerminator->getPrevNode()).ends_with("yield"))
        implicitTerminator->erase();
    }
  }

  void readRegion(const Region &region, Position position) {
    llvm::ArrayRef<StatementId> rest = region.statements;
    if (labelOf(region))
      rest = rest.drop_front();
    llvm::SaveAndRestore outer(lostArguments);
    if (!rest.empty() && position.block->getNumArguments() == 0) {
      const Statement &first = outline.statements[rest.front()];
      lostArguments |= !shapes.isOpStart(first.firstToken) && !isKnown(first);
    }
    while (!rest.empty()) {
      const Statement &statement = outline.statements[rest.consume_front()];
      if (!rest.empty() && readJoined(statement, outline.statements[rest.front()], position))
        rest = rest.drop_front();
      else
        read(statement, position);
    }
  }

  /// What the outline took for a half-typed line may be the rest of the statement before it.
  bool readJoined(const Statement &first, const Statement &second, Position position) {
    if (shapes.isOpStart(second.firstToken) || isKnown(second) || !isKnown(first))
      return false;
    Attempt joined = parse(first, second.endToken, /*withBodies=*/true);
    if (joined.parsed.block)
      adopt(joined, position);
    return joined.parsed.block != nullptr;
  }

  // Statements that MLIR cannot read.

  mlir::Location locationOf(Range range) {
    return program.source.locationFor(&program.context, spanOf(range));
  }

  void block(mlir::Operation *op, const std::string &why) {
    Span at = program.source.span(op->getLoc()).value_or(Span{});
    program.blockers.try_emplace(op, program.source.describeLine(at, {}) + " " + why);
  }

  /// Notes an op that was read only with something put in place of a part of it.
  void noteSubstitutions(const Statement &statement, mlir::Operation *op) {
    std::vector<TokenId> tokens = outline.ownTokens(statement);
    if (std::optional<TokenId> foreign = reader.findForeign(tokens)) {
      faults.reportForeign(statement, *foreign);
      program.problems.back().op = op;
      program.tolerated.insert(op);
      block(op, "needs " + std::string(shapes.text(*foreign)) + ", which we do not know");
    } else if (noteUnfilled(tokens)) {
      program.tolerated.insert(op);
      block(op, "holds a template placeholder");
    }
  }

  /// Returns whether it reported anything.
  bool reportUnparsed(const Statement &statement, Attempt &attempt) {
    std::vector<TokenId> tokens = outline.ownTokens(statement);
    if (!templateHoles(tokens).empty())
      return false;
    if (faults.reportUnclosed(statement))
      return true;
    if (std::optional<TokenId> foreign = reader.findForeign(tokens)) {
      faults.reportForeign(statement, *foreign);
      return true;
    }
    auto errors = groupsOf(attempt.parsed.diagnostics, MlirDiagnostic::Kind::Error);
    if (errors.empty()) {
      reader.report(Kind::Syntax, statement, outline.nameRange(statement),
                    "MLIR cannot parse this op, and does not say why", true);
      return true;
    }
    // An error in an alias is reported where that is defined.
    const std::optional<Span> &at = errors.front().front().span;
    const Statement *owner = at ? outline.statementAt(at->range.begin) : nullptr;
    if (owner && owner->kind == Statement::Kind::Alias)
      return false;
    if (lostArguments && wording::saysAny(errors[0][0].message, wording::kUndeclaredValue))
      return false;
    // A definition of the wrong type disagrees with each of its uses.
    if (std::optional<TokenId> use = tokenOf(errors.front().front());
        use && wording::saysAny(errors[0][0].message, wording::kOtherTypeThanBefore) &&
        !mistyped.insert(valueAt(*use)).second)
      return false;
    reader.report(Kind::Syntax, statement, std::move(errors.front()), true);
    return true;
  }

  void addNameless(const Statement &statement, Position position) {
    bool isMistake = templateHoles(outline.ownTokens(statement)).empty();
    if (isMistake)
      faults.reportNameless(statement);
    addBroken(statement, position, isMistake);
  }

  void addBroken(const Statement &statement, Position position, bool reported) {
    std::size_t problem = program.problems.size() - 1;
    bool isError = reported && program.problems[problem].kind == Kind::Syntax;
    OpaqueOp op = addPlaceholder(statement, position);
    if (consumesTarget(program.context, reader.fullName(statement),
                       outline.file.slice(statement.range)))
      op.setConsumedOperands({0});
    if (noteUnfilled(outline.ownTokens(statement)) && !reported)
      block(op, "holds a template placeholder");
    block(op, isError ? "does not parse" : "cannot be read with what we know");
    if (reported)
      program.problems[problem].op = op;
    if (outline.name(statement) == "transform.named_sequence")
      for (TokenId id : outline.ownTokens(statement))
        if (shapes.kind(id) == TokenKind::Symbol)
          program.brokenSequences.insert(shapes.text(id).substr(1));
  }

  void addUnknown(const Statement &statement, Position position) {
    std::string name = reader.fullName(statement);
    if (templateHoles(outline.ownTokens(statement)).empty() && faults.reportUnclosed(statement))
      return addBroken(statement, position, true);
    if (hasUnfilledName(reader, statement))
      return addBroken(statement, position, false);
    if (program.inputs.settings.mayHoldPlaceholders() &&
        isPlaceholderWord(outline.name(statement))) {
      placeholderWords.insert(statement.nameToken);
      return addBroken(statement, position, false);
    }
    if (std::string mistake = faults.mistakeInName(statement); !mistake.empty()) {
      reader.report(Kind::Syntax, statement, outline.nameRange(statement), mistake, true);
      return addBroken(statement, position, true);
    }
    std::size_t problem = program.problems.size();
    reader.report(Kind::UnknownOp, statement, outline.nameRange(statement),
                  "custom op '" + name + "' is unknown", true);
    OpaqueOp op = addPlaceholder(statement, position);
    program.problems[problem].op = op;
    program.problems[problem].opName = name;
    block(op, "uses " + name + ", which we do not know");
    const auto &stated = program.inputs.settings.consumedOperands;
    if (auto found = stated.find(name); found != stated.end())
      op.setConsumedOperands(found->second);
  }

  OpaqueOp addPlaceholder(const Statement &statement, Position position) {
    GuessedSignature signature = guessSignature(reader, statement);
    llvm::SmallVector<mlir::Type> types;
    for (const auto &result : signature.results)
      llvm::append_range(types, result.types);
    llvm::SmallVector<mlir::Value> operands;
    if (statement.nameToken != kNoId && statement.kind == Statement::Kind::Op)
      for (TokenId id : outline.ownTokens(statement))
        if (id > statement.nameToken && shapes.kind(id) == TokenKind::Value)
          if (mlir::Value value = valueAt(id))
            operands.push_back(value);

    Range name = outline.nameRange(statement);
    OpaqueOp op = OpaqueOp::create(locationOf(name), outline.name(statement), operands, types,
                                   statement.regions.size());
    position.insert(op);
    program.source.add(op, {spanOf(name), statement.range});
    for (auto [id, target] : llvm::zip(statement.regions, op->getRegions()))
      if (holdsScript(outline, statement, outline.regions[id]))
        readPlaceholderBody(outline.regions[id], signature, target.emplaceBlock());

    mlir::ValueRange results = op->getResults();
    for (const auto &result : signature.results) {
      // A name that is still being typed may spell an older one for a moment.
      if (statement.nameToken != kNoId || !lookup(shapes.text(result.name)))
        defineGuessed(result.name, results.take_front(result.types.size()));
      results = results.drop_front(result.types.size());
    }
    return op;
  }

  void readPlaceholderBody(const Region &region, const GuessedSignature &owner, mlir::Block &body) {
    scopes.emplace_back();
    const Statement *label = labelOf(region);
    for (const auto &argument : (label ? guessSignature(reader, *label) : owner).typedValues)
      if (label || !lookup(shapes.text(argument.name)))
        defineGuessed(argument.name,
                      mlir::Value(body.addArgument(argument.types.front(),
                                                   locationOf(token(argument.name).range))));
    readRegion(region, {&body, body.end()});
    scopes.pop_back();
  }

  FileReader &reader;
  StatementFaults &faults;
  Program &program;
  const Outline &outline;
  TokenShapes shapes;
  std::vector<llvm::StringMap<Group>> scopes{1};
  llvm::DenseSet<mlir::Value> guessed;
  llvm::DenseSet<mlir::Value> undeclared;
  llvm::DenseSet<mlir::Value> mistyped;
  std::set<TokenId> placeholderWords;
  /// Whether a block around here starts with what may be its broken label.
  bool lostArguments = false;
};

} // namespace

void readScript(FileReader &reader, const Statement &statement, mlir::Operation *position) {
  std::size_t firstProblem = reader.program.problems.size();
  StatementFaults faults(reader);
  ScriptReader(reader, faults).read(statement, {position->getBlock(), position->getIterator()});
  faults.dropProblemsAfterOpenBraces(firstProblem);
}

} // namespace tlsp
