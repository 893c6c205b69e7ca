#pragma once

#include "core/syntax/Outline.h"

#include "llvm/ADT/STLFunctionalExtras.h"

namespace tlsp {

/// Reads names, brackets and lists from tokens, which need not parse. An id outside the tokens is
/// allowed: it has the kind `Other` and no text. A search that finds nothing gives its `end`.
class TokenReader {
public:
  explicit TokenReader(const Outline &outline) : file(outline.file), tokens(outline.tokens) {}
  TokenReader(const SourceFile &file, Range part);

  TokenId size() const { return static_cast<TokenId>(tokens.size()); }
  TokenKind kind(TokenId id) const { return id < size() ? tokens[id].kind : TokenKind::Other; }
  Range range(TokenId id) const {
    Offset end = tokens.empty() ? 0 : tokens.back().range.end;
    return id < size() ? tokens[id].range : Range{end, end};
  }
  std::string_view text(TokenId id) const { return file.slice(range(id)); }
  /// The bytes of the tokens [first, end), which are at least one.
  Range range(TokenId first, TokenId end) const { return {range(first).begin, range(end - 1).end}; }
  /// The same tokens on one line.
  std::string spell(TokenId first, TokenId end) const;

  /// The token after the use `%name` or `%name#1`.
  TokenId afterUse(TokenId id) const;
  /// The token after the definition `%name` or `%name:2`, and how many values that stands for.
  TokenId afterGroup(TokenId id) const;
  std::uint32_t groupSize(TokenId id) const;
  /// If `%a, %b:2 =` starts here, the token after the `=`; else kNoId.
  TokenId skipResults(TokenId id) const;
  /// How many results the names in [first, end) stand for.
  std::uint32_t countResults(TokenId first, TokenId end) const;

  /// Keeps `open` the list of open brackets as the token `id` goes by. Since `<` and `>` also
  /// compare, any other closing bracket ends the angles in it.
  void trackBrackets(std::vector<TokenId> &open, TokenId id) const;
  /// The partner of an opening bracket; any other token is its own.
  TokenId closerOf(TokenId id, TokenId end) const;
  /// The token after the type or attribute that starts at `id`, its `<...>` included.
  TokenId afterNameAndBody(TokenId id, TokenId end) const;
  TokenId findOutsideBrackets(TokenId first, TokenId end,
                              llvm::function_ref<bool(TokenId)> wanted) const;
  /// The type of an argument, which starts at `id`, without its attributes and location.
  std::string typeAt(TokenId id, TokenId end) const;
  /// The first token and the end of each item between the commas outside brackets.
  std::vector<std::pair<TokenId, TokenId>> splitAtCommas(TokenId first, TokenId end) const;

protected:
  const SourceFile &file;
  std::shared_ptr<const std::vector<Token>> owned;
  std::span<const Token> tokens;
};

} // namespace tlsp
