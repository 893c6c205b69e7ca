#include "core/syntax/TokenReader.h"

#include "llvm/ADT/StringRef.h"

namespace tlsp {

TokenReader::TokenReader(const SourceFile &file, Range part)
    : file(file), owned(std::make_shared<std::vector<Token>>(lex(file.text(), part).tokens)),
      tokens(*owned) {}

std::string TokenReader::spell(TokenId first, TokenId end) const {
  std::string line;
  for (TokenId id = first; id < end; ++id)
    line.append(id > first && range(id - 1).end < range(id).begin ? " " : "").append(text(id));
  return line;
}

TokenId TokenReader::afterUse(TokenId id) const {
  return id + (kind(id + 1) == TokenKind::Hash && range(id + 1).begin == range(id).end ? 2 : 1);
}

TokenId TokenReader::afterGroup(TokenId id) const {
  return id + (kind(id + 1) == TokenKind::Colon && kind(id + 2) == TokenKind::Number ? 3 : 1);
}

std::uint32_t TokenReader::groupSize(TokenId id) const {
  std::uint32_t size = 0;
  return afterGroup(id) == id + 1 || llvm::StringRef(text(id + 2)).getAsInteger(10, size) ? 1
                                                                                          : size;
}

TokenId TokenReader::skipResults(TokenId id) const {
  // No list of result names is longer; the bound keeps a long operand list linear.
  constexpr TokenId kLongestResultList = 4096;
  for (TokenId limit = id + kLongestResultList; kind(id) == TokenKind::Value && id < limit; ++id) {
    id = afterGroup(id);
    if (kind(id) != TokenKind::Comma)
      return kind(id) == TokenKind::Equal ? id + 1 : kNoId;
  }
  return kNoId;
}

std::uint32_t TokenReader::countResults(TokenId first, TokenId end) const {
  std::uint32_t count = 0;
  for (TokenId id = first; id < end; ++id)
    count += kind(id) == TokenKind::Value ? groupSize(id) : 0;
  return count;
}

void TokenReader::trackBrackets(std::vector<TokenId> &open, TokenId id) const {
  using enum TokenKind;
  TokenKind here = kind(id);
  auto isInAngles = [&] { return !open.empty() && kind(open.back()) == Less; };
  if (here == LParen || here == LSquare || here == LBrace || here == Less) {
    open.push_back(id);
  } else if (here == Greater && isInAngles()) {
    open.pop_back();
  } else if (here == RParen || here == RSquare || here == RBrace) {
    while (isInAngles())
      open.pop_back();
    if (!open.empty())
      open.pop_back();
  }
}

TokenId TokenReader::closerOf(TokenId id, TokenId end) const {
  for (std::vector<TokenId> open; id < end; ++id) {
    trackBrackets(open, id);
    if (open.empty())
      return id;
  }
  return end;
}

TokenId TokenReader::afterNameAndBody(TokenId id, TokenId end) const {
  return kind(id + 1) == TokenKind::Less ? std::min(closerOf(id + 1, end) + 1, end) : id + 1;
}

TokenId TokenReader::findOutsideBrackets(TokenId first, TokenId end,
                                         llvm::function_ref<bool(TokenId)> wanted) const {
  while (first < end && !wanted(first))
    first = closerOf(first, end) + 1;
  return std::min(first, end);
}

std::string TokenReader::typeAt(TokenId id, TokenId end) const {
  return spell(id, findOutsideBrackets(id, end, [&](TokenId at) {
                 return kind(at) == TokenKind::Comma || kind(at) == TokenKind::RParen ||
                        kind(at) == TokenKind::LBrace || text(at) == "loc";
               }));
}

std::vector<std::pair<TokenId, TokenId>> TokenReader::splitAtCommas(TokenId first,
                                                                    TokenId end) const {
  std::vector<std::pair<TokenId, TokenId>> items;
  for (TokenId comma = 0; first < end; first = comma + 1) {
    comma =
        findOutsideBrackets(first, end, [&](TokenId id) { return kind(id) == TokenKind::Comma; });
    if (first < comma)
      items.emplace_back(first, comma);
  }
  return items;
}

} // namespace tlsp
