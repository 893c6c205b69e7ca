#pragma once

#include "core/syntax/Outline.h"

namespace tlsp {

/// Guesses from neighbouring tokens what only an op's own parser could know for sure.
class TokenShapes {
public:
  explicit TokenShapes(const Outline &outline) : outline(outline) {}

  /// `Other` outside the text.
  TokenKind kind(TokenId id) const {
    return id < outline.tokens.size() ? outline.tokens[id].kind : TokenKind::Other;
  }
  std::string_view text(TokenId id) const {
    return id < outline.tokens.size() ? outline.text(outline.tokens[id]) : std::string_view();
  }

  /// If `%a, %b:2 =` starts here, the token after the `=`; else kNoId.
  TokenId skipResults(TokenId id) const;
  /// How many results the names in [first, opName) stand for.
  std::size_t countResultNames(TokenId first, TokenId opName) const;
  /// How many results a transform op's types say that it has; no value if they do not say.
  std::optional<std::size_t> countResultTypes(TokenId opName) const;
  /// `dialect.op` or `"dialect.op"(`, and not the key of an attribute.
  bool isOpName(TokenId id) const;
  /// An op that is written without its dialect, such as `return`.
  bool isBareOpName(TokenId id) const;
  /// An op name, with or without results before it.
  bool isOpStart(TokenId id) const;
  /// `#name =` or `!name =`.
  bool isAliasStart(TokenId id) const;
  /// Whether the brace holds statements. `nested` says that it lies in other brackets of `owner`.
  bool opensRegion(TokenId brace, std::string_view owner, bool nested) const;

private:
  const Outline &outline;
};

} // namespace tlsp
