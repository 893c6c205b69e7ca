#include "core/syntax/TokenShapes.h"

#include "core/ops/KnownOps.h"

#include <algorithm>
#include <array>

namespace tlsp {
namespace {

constexpr auto kBareOps = std::to_array<std::string_view>(
    {"module", "return", "call", "call_indirect", "yield", "unrealized_conversion_cast"});

bool hasDot(std::string_view word) { return word.find('.') != std::string_view::npos; }

} // namespace

std::optional<std::size_t> TokenShapes::countResultTypes(TokenId opName) const {
  if (!text(opName).starts_with("transform."))
    return text(opName) == "return" ? std::optional<std::size_t>(0) : std::nullopt;
  std::optional<std::size_t> count;
  for (TokenId id = opName + 1; id < tokens.size(); ++id) {
    if (tokens[id].firstOnLine && (isOpStart(id) || kind(id) == TokenKind::Block))
      break;
    if (kind(id) == TokenKind::Arrow)
      count = 0;
    else if (count && kind(id) == TokenKind::Bang)
      ++*count;
  }
  if (count || !knownOp(text(opName)).lacksArrow)
    return count.value_or(0);
  return std::nullopt;
}

bool TokenShapes::isOpName(TokenId id) const {
  if (kind(id) == TokenKind::String)
    return kind(id + 1) == TokenKind::LParen && hasDot(text(id));
  return kind(id) == TokenKind::Word && hasDot(text(id)) && kind(id + 1) != TokenKind::Equal &&
         kind(id + 1) != TokenKind::Comma;
}

bool TokenShapes::isBareOpName(TokenId id) const {
  return kind(id) == TokenKind::Word && kind(id + 1) != TokenKind::Equal &&
         std::ranges::find(kBareOps, text(id)) != kBareOps.end();
}

bool TokenShapes::isOpStart(TokenId id) const {
  return isOpName(kind(id) == TokenKind::Value ? skipResults(id) : id);
}

bool TokenShapes::isAliasStart(TokenId id) const {
  return (kind(id) == TokenKind::Hash || kind(id) == TokenKind::Bang) &&
         kind(id + 1) == TokenKind::Equal;
}

bool TokenShapes::opensRegion(TokenId brace, std::string_view owner, bool nested) const {
  TokenId first = brace + 1;
  TokenKind before = kind(brace - 1);
  if (before == TokenKind::Less || before == TokenKind::Equal || text(brace - 1) == "attributes")
    return false;
  if (kind(first) == TokenKind::Block || skipResults(first) != kNoId)
    return true;
  if (kind(first + 1) == TokenKind::Equal || kind(first + 1) == TokenKind::Comma)
    return kind(first) == TokenKind::Value && !nested && tokens[first].firstOnLine;
  bool alone = kind(first + 1) == TokenKind::RBrace;
  // In generic form, a module's attributes follow the `)` of its regions.
  bool isModuleBody =
      (owner == "module" || owner == "builtin.module") && before != TokenKind::RParen;
  if (!nested && before != TokenKind::RBrace && (isModuleBody || knownOp(owner).bodyFirst))
    return true;
  bool regionPlace = !nested || before == TokenKind::LParen || before == TokenKind::Comma;
  if (kind(first) == TokenKind::RBrace)
    return regionPlace;
  if (kind(first) == TokenKind::Value)
    return regionPlace && tokens[first].firstOnLine;
  if (kind(first) != TokenKind::Word)
    return isOpName(first);
  if (!alone)
    return regionPlace;
  // `{ name }` is a unit attribute or an op without operands.
  std::string_view word = text(first);
  return regionPlace &&
         (isBareOpName(first) || word.ends_with(".yield") || word.ends_with(".return") ||
          word.ends_with(".terminator") || word.starts_with("transform.apply_") ||
          word.starts_with("transform.type_conversion") ||
          (hasDot(word) && tokens[first].firstOnLine));
}

} // namespace tlsp
