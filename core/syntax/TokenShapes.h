#pragma once

#include "core/syntax/TokenReader.h"

namespace tlsp {

/// Guesses from neighbouring tokens what only an op's own parser could know for sure.
class TokenShapes : public TokenReader {
public:
  using TokenReader::TokenReader;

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
};

} // namespace tlsp
