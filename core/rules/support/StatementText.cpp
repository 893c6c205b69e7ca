#include "core/rules/support/StatementText.h"

#include "llvm/ADT/StringExtras.h"

namespace tlsp {

/// 1 for an opening bracket, -1 for a closing one.
static int nesting(TokenKind kind) {
  switch (kind) {
  case TokenKind::LParen:
  case TokenKind::LSquare:
  case TokenKind::LBrace:
  case TokenKind::Less:
    return 1;
  case TokenKind::RParen:
  case TokenKind::RSquare:
  case TokenKind::RBrace:
  case TokenKind::Greater:
    return -1;
  default:
    return 0;
  }
}

StatementText::StatementText(const SourceIndex &source, Span statement)
    : file(source.file(statement.file)), statement(statement),
      tokens(lex(file.text(), statement.range).tokens) {
  std::size_t at = 0;
  while (kind(at) == TokenKind::Value) {
    ResultGroup group{std::string(text(at)), 1, range(at)};
    ++at;
    if (kind(at) == TokenKind::Colon && llvm::to_integer(text(at + 1), group.count, 10)) {
      group.range.end = range(at + 1).end;
      at += 2;
    }
    groups.push_back(std::move(group));
    if (kind(at) == TokenKind::Comma)
      ++at;
  }
  nameIndex = kind(at) == TokenKind::Equal ? at + 1 : at;
}

TokenKind StatementText::kind(std::size_t index) const {
  return index < size() ? tokens[index].kind : TokenKind::Other;
}

Range StatementText::range(std::size_t index) const {
  return index < size() ? tokens[index].range : Range{whole().end, whole().end};
}

std::string StatementText::newLine() const {
  return std::string(file.lineEnding()) + std::string(file.indentationAt(whole().begin));
}

unsigned StatementText::resultCount() const {
  unsigned count = 0;
  for (const ResultGroup &group : groups)
    count += group.count;
  return count;
}

std::size_t StatementText::afterValue(std::size_t index) const {
  bool indexed = kind(index + 1) == TokenKind::Hash && range(index + 1).begin == range(index).end;
  return index + (indexed ? 2 : 1);
}

std::size_t StatementText::find(std::string_view spelling) const {
  for (std::size_t at = nameIndex + 1; at < size(); ++at)
    if (text(at) == spelling)
      return at;
  return size();
}

std::size_t StatementText::findOutsideBrackets(TokenKind wanted) const {
  int depth = 0;
  for (std::size_t at = nameIndex + 1; at < size(); ++at) {
    if (depth == 0 && kind(at) == wanted)
      return at;
    depth += nesting(kind(at));
  }
  return size();
}

std::optional<StatementText::List> StatementText::listAt(std::size_t index) const {
  if (nesting(kind(index)) != 1)
    return std::nullopt;
  List list;
  int depth = 1;
  std::size_t first = index + 1;
  for (std::size_t at = first; at < size(); ++at) {
    depth += nesting(kind(at));
    if (depth == 0 || (depth == 1 && kind(at) == TokenKind::Comma)) {
      if (first < at)
        list.items.push_back({range(first).begin, range(at - 1).end});
      first = at + 1;
    }
    if (depth == 0) {
      list.range = {range(index).begin, range(at).end};
      return list;
    }
  }
  return std::nullopt;
}

std::optional<StatementText::List> StatementText::listAfter(std::string_view keyword) const {
  std::size_t at = find(keyword) + 1;
  if (kind(at) == TokenKind::Equal)
    ++at;
  return kind(at) == TokenKind::LSquare ? listAt(at) : std::nullopt;
}

std::optional<StatementText::List> StatementText::resultTypes() const {
  std::size_t first = findOutsideBrackets(TokenKind::Arrow) + 1;
  if (first >= size())
    return std::nullopt;
  if (kind(first) == TokenKind::LParen)
    return listAt(first);
  Range type{range(first).begin, range(size() - 1).end};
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
