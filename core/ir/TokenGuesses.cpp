#include "core/ir/TokenGuesses.h"

#include "core/project/Placeholders.h"
#include "core/syntax/TokenReader.h"

#include "mlir/AsmParser/AsmParser.h"
#include "mlir/Dialect/Transform/IR/TransformTypes.h"
#include "mlir/Dialect/Transform/Interfaces/TransformInterfaces.h"
#include "mlir/IR/Diagnostics.h"
#include "llvm/ADT/StringExtras.h"

namespace tlsp {
namespace {

mlir::Type readType(const FileReader &reader, TokenId id, TokenId end) {
  const Outline &outline = reader.outline;
  mlir::MLIRContext &context = reader.program.context;
  mlir::Type type;
  if (id < end && outline.tokens[id].kind == TokenKind::Bang) {
    TokenReader tokens(outline);
    Range range = tokens.range(id, tokens.afterNameAndBody(id, end));
    mlir::ScopedDiagnosticHandler silence(&context, [](mlir::Diagnostic &) {});
    type = mlir::parseType(outline.file.slice(range), &context);
  }
  if (type && llvm::isa<transform::TransformHandleTypeInterface,
                        transform::TransformValueHandleTypeInterface,
                        transform::TransformParamTypeInterface>(type))
    return type;
  return transform::AnyOpType::get(&context);
}

/// Where the types after the last `->`, or else the last `:`, start.
std::vector<TokenId> findResultTypes(const Outline &outline, llvm::ArrayRef<TokenId> own,
                                     TokenId end) {
  std::vector<TokenId> types;
  bool sawArrow = false;
  TokenId resume = 0;
  for (TokenId id : own) {
    TokenKind kind = outline.tokens[id].kind;
    if (id < resume)
      continue;
    if (kind == TokenKind::Arrow || (kind == TokenKind::Colon && !sawArrow)) {
      sawArrow = kind == TokenKind::Arrow;
      types.clear();
    } else if (kind == TokenKind::Bang) {
      types.push_back(id);
      resume = TokenReader(outline).afterNameAndBody(id, end);
    }
  }
  return types;
}

} // namespace

/// Whether the statement ends a body of transform ops, as another project's `yield` does.
static bool isOwnTerminator(const Outline &outline, const Region &region, StatementId id) {
  std::size_t count = region.statements.size();
  return count > 1 && id == region.statements.back() &&
         outline.name(outline.statements[region.statements[count - 2]]).starts_with("transform.");
}

bool holdsScript(const Outline &outline, const Statement &owner, const Region &region) {
  return outline.name(owner) == "transform.named_sequence" ||
         llvm::all_of(region.statements, [&](StatementId id) {
           const Statement &inner = outline.statements[id];
           return outline.name(inner).starts_with("transform.") ||
                  outline.name(inner).find('.') == std::string::npos ||
                  isOwnTerminator(outline, region, id);
         });
}

GuessedSignature guessSignature(const FileReader &reader, const Statement &statement) {
  constexpr unsigned kLargestGroup = 1024;
  const Outline &outline = reader.outline;
  TokenReader lexed(outline);
  GuessedSignature signature;
  std::vector<TokenId> own = outline.ownTokens(statement);
  std::vector<TokenId> types = findResultTypes(outline, own, statement.endToken);
  std::size_t nextType = 0;

  // While `%a, %b` lacks its `=`, later lines may use both already.
  TokenId id = statement.firstToken;
  for (; id < statement.endToken && lexed.kind(id) == TokenKind::Value; ++id) {
    GuessedSignature::Definition &result = signature.results.emplace_back(id);
    for (unsigned count = std::clamp(lexed.groupSize(id), 1U, kLargestGroup); count > 0; --count)
      result.types.push_back(readType(reader, nextType < types.size() ? types[nextType++] : kNoId,
                                      statement.endToken));
    id = lexed.afterGroup(id);
    if (lexed.kind(id) != TokenKind::Comma)
      break;
  }
  for (TokenId value : own)
    if (value >= id && lexed.kind(value) == TokenKind::Value &&
        (lexed.kind(value + 1) == TokenKind::Colon || statement.kind == Statement::Kind::Label ||
         outline.name(statement) == "transform.named_sequence"))
      signature.typedValues.push_back({value, {readType(reader, value + 2, statement.endToken)}});
  return signature;
}

std::vector<Range> findBareWords(const FileReader &reader, TokenId id) {
  const Token &token = reader.outline.tokens[id];
  std::vector<Range> words;
  if (token.kind != TokenKind::Word && token.kind != TokenKind::Number)
    return words;
  Offset begin = token.range.begin;
  for (llvm::StringRef word : llvm::split(reader.outline.text(token), 'x')) {
    Range range{begin, begin + static_cast<Offset>(word.size())};
    if (isPlaceholderWord(word) && !placeholderName(word).empty() && !reader.isFilled(range))
      words.push_back(range);
    begin = range.end + 1;
  }
  return words;
}

std::optional<TokenId> findPlaceholderWord(const FileReader &reader, const Statement &statement,
                                           const std::set<TokenId> &taken,
                                           std::optional<TokenId> error) {
  const Outline &outline = reader.outline;
  TokenReader lexed(outline);
  std::optional<TokenId> capitals;
  std::optional<TokenId> listed;
  for (TokenId id : llvm::reverse(outline.ownTokens(statement))) {
    if (id <= statement.nameToken || lexed.kind(id) != TokenKind::Word || taken.contains(id) ||
        reader.isFilled(lexed.range(id)))
      continue;
    if (id == error)
      return id;
    if (isPlaceholderWord(lexed.text(id)))
      capitals = id;
    // The parser of a list may complain at the op's name.
    if (llvm::is_contained({TokenKind::LSquare, TokenKind::Comma}, lexed.kind(id - 1)) &&
        llvm::is_contained({TokenKind::RSquare, TokenKind::Comma}, lexed.kind(id + 1)))
      listed = id;
  }
  return capitals ? capitals : listed;
}

std::vector<Range> findTemplateHoles(const FileReader &reader, llvm::ArrayRef<TokenId> tokens) {
  const Outline &outline = reader.outline;
  constexpr Offset kLongestHole = 120;
  std::vector<Range> holes;
  for (TokenId id : tokens) {
    // MLIR's names may hold a `$`, so a placeholder can start inside a token.
    Range rest = outline.tokens[id].range;
    if (!holes.empty() && holes.back().contains(rest.begin))
      rest.begin = holes.back().end;
    while (rest.begin < rest.end &&
           outline.file.slice(rest).find_first_of("$@{") != std::string_view::npos) {
      std::optional<Range> hole = findPlaceholder(outline, {rest.begin, rest.end + kLongestHole});
      if (!hole || hole->begin >= rest.end)
        break;
      if (!reader.isFilled(*hole))
        holes.push_back(*hole);
      rest.begin = hole->end;
    }
  }
  return holes;
}

bool hasUnfilledName(const FileReader &reader, const Statement &statement) {
  if (!reader.program.inputs.settings.mayHoldPlaceholders())
    return false;
  Offset end = reader.outline.nameRange(statement).end;
  return llvm::any_of(findTemplateHoles(reader, reader.outline.ownTokens(statement)),
                      [&](Range hole) { return hole.begin <= end; });
}

} // namespace tlsp
