#include "core/syntax/Lexer.h"

#include "core/source/SourceText.h"

#include <algorithm>
#include <array>

namespace tlsp {
namespace {

constexpr bool isDigit(char c) { return c >= '0' && c <= '9'; }
constexpr bool isLetter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}

// A table, since most bytes of a large payload go through this.
constexpr std::array<bool, 256> kWordParts = [] {
  std::array<bool, 256> table{};
  for (char c = 0; c < 127; ++c)
    table[static_cast<unsigned char>(c)] = isLetter(c) || isDigit(c) || c == '$' || c == '.';
  return table;
}();
bool isWordPart(char c) { return kWordParts[static_cast<unsigned char>(c)]; }
bool isLineEnd(char c) { return c == '\n' || c == '\r'; }

TokenKind punctuation(char c) {
  switch (c) {
  case '(':
    return TokenKind::LParen;
  case ')':
    return TokenKind::RParen;
  case '[':
    return TokenKind::LSquare;
  case ']':
    return TokenKind::RSquare;
  case '{':
    return TokenKind::LBrace;
  case '}':
    return TokenKind::RBrace;
  case '<':
    return TokenKind::Less;
  case '>':
    return TokenKind::Greater;
  case ',':
    return TokenKind::Comma;
  case ':':
    return TokenKind::Colon;
  case '=':
    return TokenKind::Equal;
  default:
    return TokenKind::Other;
  }
}

class Lexer {
public:
  Lexer(std::string_view text, Range part)
      : bytes(text.data()), at(part.begin),
        end(std::min(part.end, static_cast<Offset>(text.size()))) {
    if (at == 0 && text.starts_with("\xEF\xBB\xBF"))
      at = 3;
  }

  LexedText run() {
    constexpr Offset kBytesPerToken = 3;
    LexedText result;
    // A larger text is likely a few strings of weights.
    constexpr Offset kMostReserved = 1U << 22U;
    result.tokens.reserve(at < end ? std::min((end - at) / kBytesPerToken, kMostReserved) : 0);
    bool firstOnLine = true;
    unsigned indent = 0;
    while (at < end) {
      char c = bytes[at];
      Offset begin = at;
      if (isLineEnd(c)) {
        ++at;
        firstOnLine = true;
        indent = 0;
      } else if (c == ' ' || c == '\t' || c == '\0') {
        ++at;
        if (firstOnLine)
          indent += c == '\t' ? kTabWidth : 1;
      } else if (c == '/' && peek(1) == '/') {
        while (at < end && !isLineEnd(bytes[at]))
          ++at;
        result.comments.push_back({begin, at});
      } else {
        TokenKind kind = token();
        result.tokens.push_back({{begin, at},
                                 kind,
                                 firstOnLine,
                                 static_cast<std::uint16_t>(std::min(indent, 0xFFFFU))});
        firstOnLine = false;
      }
    }
    return result;
  }

private:
  static constexpr unsigned kTabWidth = 4;

  char peek(Offset ahead = 0) const { return at + ahead < end ? bytes[at + ahead] : '\0'; }

  TokenKind word(TokenKind kind) {
    at = static_cast<Offset>(std::find_if_not(bytes + at, bytes + end, isWordPart) - bytes);
    return kind;
  }

  /// The name after `%`, `#`, `!` or `^`: digits alone, or a word that may hold dashes.
  TokenKind suffix(TokenKind kind) {
    if (isDigit(peek())) {
      while (isDigit(peek()))
        ++at;
      return kind;
    }
    while (isWordPart(peek()) || (peek() == '-' && peek(1) != '>'))
      ++at;
    return kind;
  }

  TokenKind restOfString() {
    if (peek() == '0' && peek(1) == 'x')
      at += 2 + countHexBlocks({bytes + at + 2, bytes + end});
    while (at < end && !isLineEnd(bytes[at])) {
      char c = bytes[at++];
      if (c == '"')
        return TokenKind::String;
      if (c == '\\' && at < end && !isLineEnd(bytes[at]))
        ++at;
    }
    return TokenKind::OpenString;
  }

  TokenKind restOfMetadata() {
    std::size_t close = std::string_view(bytes, end).find("#-}", at);
    at = close == std::string_view::npos ? end : static_cast<Offset>(close) + 3;
    return TokenKind::Metadata;
  }

  TokenKind token() {
    char c = bytes[at++];
    if (isLetter(c))
      return word(TokenKind::Word);
    if (isDigit(c))
      return word(TokenKind::Number);
    if (c == '%')
      return suffix(TokenKind::Value);
    if (c == '#')
      return suffix(TokenKind::Hash);
    if (c == '!')
      return suffix(TokenKind::Bang);
    if (c == '^')
      return suffix(TokenKind::Block);
    if (c == '"')
      return restOfString();
    if (c == '@' && peek() == '"') {
      ++at;
      return restOfString() == TokenKind::String ? TokenKind::Symbol : TokenKind::OpenString;
    }
    if (c == '@')
      return word(TokenKind::Symbol);
    if (c == '{' && peek() == '-' && peek(1) == '#')
      return restOfMetadata();
    if (c == '-' && peek() == '>') {
      ++at;
      return TokenKind::Arrow;
    }
    // No token ends inside a character.
    while ((c & 0x80) != 0 && (peek() & 0xC0) == 0x80)
      ++at;
    return punctuation(c);
  }

  const char *bytes;
  Offset at;
  Offset end;
};

} // namespace

LexedText lex(std::string_view text, Range part) { return Lexer(text, part).run(); }

} // namespace tlsp
