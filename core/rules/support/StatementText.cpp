#include "core/rules/support/StatementText.h"

namespace tlsp {

StatementText::StatementText(const SourceIndex &source, Span statement)
    : TokenReader(source.file(statement.file), statement.range), statement(statement) {
  TokenId at = 0;
  while (kind(at) == TokenKind::Value) {
    groups.push_back({std::string(text(at)), groupSize(at), range(at, afterGroup(at))});
    at = afterGroup(at);
    at += kind(at) == TokenKind::Comma ? 1 : 0;
  }
  nameIndex = kind(at) == TokenKind::Equal ? at + 1 : at;
}

std::string StatementText::newLine() const {
  return std::string(file.lineEnding()) + std::string(file.indentationAt(whole().begin));
}

TokenId StatementText::find(std::string_view spelling) const {
  for (TokenId at = nameIndex + 1; at < size(); ++at)
    if (text(at) == spelling)
      return at;
  return size();
}

TokenId StatementText::findOutsideBrackets(TokenKind wanted) const {
  return TokenReader::findOutsideBrackets(nameIndex + 1, size(),
                                          [&](TokenId id) { return kind(id) == wanted; });
}

std::optional<StatementText::List> StatementText::listAt(TokenId index) const {
  TokenId closer = closerOf(index, size());
  if (closer == index || closer == size())
    return std::nullopt;
  List list{range(index, closer + 1), {}};
  for (auto [first, end] : splitAtCommas(index + 1, closer))
    list.items.push_back(range(first, end));
  return list;
}

std::optional<StatementText::List> StatementText::listAfter(std::string_view keyword) const {
  TokenId at = find(keyword) + 1;
  if (kind(at) == TokenKind::Equal)
    ++at;
  return kind(at) == TokenKind::LSquare ? listAt(at) : std::nullopt;
}

std::optional<StatementText::List> StatementText::resultTypes() const {
  TokenId first = findOutsideBrackets(TokenKind::Arrow) + 1;
  if (first >= size())
    return std::nullopt;
  if (kind(first) == TokenKind::LParen)
    return listAt(first);
  Range type = range(first, size());
  return List{type, {type}};
}

Range withoutQuotes(const SourceIndex &source, Span token) {
  std::string_view text = source.text(token);
  if (text.size() < 2 || text.front() != '"' || text.back() != '"')
    return token.range;
  return {token.range.begin + 1, token.range.end - 1};
}

std::string freshValueName(const SourceFile &file, const std::string &base) {
  std::string name = base;
  for (unsigned number = 2; file.text().find(name) != std::string::npos; ++number)
    name = base + std::to_string(number);
  return name;
}

} // namespace tlsp
