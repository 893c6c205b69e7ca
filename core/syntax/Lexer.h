#pragma once

#include "core/source/Range.h"

#include <string_view>
#include <vector>

namespace tlsp {

enum class TokenKind : std::uint8_t {
  /// A keyword or op name, dots included.
  Word,
  /// `%name`. In `%name#1` the `#1` is a Hash token that follows at once.
  Value,
  Hash,
  Bang,
  Symbol,
  Block,
  String,
  /// A string that its line ended before closing.
  OpenString,
  /// Starts with a digit, so a shape such as `4x4xf32` is one too.
  Number,
  LParen,
  RParen,
  LSquare,
  RSquare,
  LBrace,
  RBrace,
  Less,
  Greater,
  Comma,
  Colon,
  Equal,
  Arrow,
  /// `{-# ... #-}`, whole.
  Metadata,
  Other,
};

struct Token {
  Range range;
  TokenKind kind = TokenKind::Other;
  bool firstOnLine = false;
  /// The width of the blanks that start this token's line.
  std::uint16_t indent = 0;

  bool operator==(const Token &) const = default;
};

struct LexedText {
  std::vector<Token> tokens;
  /// From `//` to the end of the line.
  std::vector<Range> comments;
};

/// Splits part of any text into tokens, with offsets into the whole. It never fails.
LexedText lex(std::string_view text, Range part);

inline std::string_view textOf(std::string_view text, Range range) {
  return text.substr(range.begin, range.size());
}

} // namespace tlsp
