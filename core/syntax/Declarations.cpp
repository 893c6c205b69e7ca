#include "core/syntax/Declarations.h"

#include "core/syntax/TokenReader.h"

#include <algorithm>

namespace tlsp {
namespace {

bool liesInModule(const Outline &outline, const Statement &statement) {
  const Statement *parent = outline.parentOf(statement);
  return !parent || outline.name(*parent).ends_with("module");
}

/// Whether `op @name` defines the name, as opposed to using it.
bool definesLeadingSymbol(const Outline &outline, const Statement &statement) {
  std::string_view name = outline.name(statement);
  if (name.starts_with("transform."))
    return name == "transform.named_sequence";
  if (name.ends_with("call"))
    return false;
  return !statement.regions.empty() || name.ends_with(".func") || name.ends_with(".global") ||
         liesInModule(outline, statement);
}

/// Whether the values between these parentheses are declared there.
bool declaresList(const TokenReader &lexed, TokenId open, TokenId close) {
  // `(%i, %j) = (...)` and `(%i, %j) in (...)`, perhaps with a type between.
  TokenId after = close + 1;
  if (lexed.kind(after) == TokenKind::Colon && lexed.kind(after + 2) == TokenKind::Equal)
    after += 2;
  if (lexed.kind(after) == TokenKind::Equal || lexed.text(after) == "in")
    return true;
  // `(%in: f32, %out: f32) {`, unlike `outs(%t : tensor<f32>) {`.
  bool typed = lexed.kind(open + 1) == TokenKind::Value && lexed.kind(open + 2) == TokenKind::Colon;
  std::string_view keyword = lexed.text(open - 1);
  return typed && (keyword == "workgroup" || (lexed.kind(open - 1) != TokenKind::Word &&
                                              lexed.kind(close + 1) == TokenKind::LBrace));
}

std::vector<TokenId> findLoopArguments(const Outline &outline, const Statement &statement) {
  TokenReader lexed(outline);
  std::vector<TokenId> declared;
  TokenId open = kNoId;
  std::vector<TokenId> listed;
  for (TokenId id : outline.ownTokens(statement)) {
    if (id <= statement.nameToken)
      continue;
    TokenKind kind = lexed.kind(id);
    if (kind == TokenKind::LParen) {
      open = id;
      listed.clear();
    } else if (kind == TokenKind::RParen) {
      if (open != kNoId && declaresList(lexed, open, id))
        declared.insert(declared.end(), listed.begin(), listed.end());
      open = kNoId;
    } else if (kind == TokenKind::Value) {
      bool bound = lexed.kind(id + 1) == TokenKind::Equal || lexed.text(id - 1) == "as" ||
                   lexed.kind(id - 1) == TokenKind::Arrow;
      (bound ? declared : listed).push_back(id);
    }
  }
  std::ranges::sort(declared);
  return declared;
}

} // namespace

TokenId findDefinedSymbol(const Outline &outline, const Statement &statement) {
  if (statement.kind != Statement::Kind::Op || statement.nameToken == kNoId)
    return kNoId;
  TokenReader lexed(outline);
  if (lexed.kind(statement.nameToken) == TokenKind::String) {
    for (TokenId id : outline.ownTokens(statement))
      if (lexed.text(id) == "sym_name" && lexed.kind(id + 1) == TokenKind::Equal &&
          lexed.kind(id + 2) == TokenKind::String && id + 2 < statement.endToken)
        return id + 2;
    return kNoId;
  }
  if (statement.nameToken != statement.firstToken)
    return kNoId;
  // Visibility and linkage come first.
  TokenId id = statement.nameToken + 1;
  while (id < statement.endToken &&
         (lexed.kind(id) == TokenKind::Word || lexed.kind(id) == TokenKind::String))
    ++id;
  bool leads = id < statement.endToken && lexed.kind(id) == TokenKind::Symbol;
  return leads && definesLeadingSymbol(outline, statement) ? id : kNoId;
}

std::vector<TokenId> findDeclaredArguments(const Outline &outline, const Statement &statement,
                                           TokenId symbol) {
  TokenReader lexed(outline);
  if (statement.nameToken == kNoId || lexed.kind(statement.nameToken) == TokenKind::String)
    return {};
  if (statement.kind == Statement::Kind::Label || symbol != kNoId) {
    std::vector<TokenId> declared = outline.ownTokens(statement);
    std::erase_if(declared, [&](TokenId id) { return lexed.kind(id) != TokenKind::Value; });
    return declared;
  }
  if (statement.regions.empty())
    return {};
  return findLoopArguments(outline, statement);
}

} // namespace tlsp
