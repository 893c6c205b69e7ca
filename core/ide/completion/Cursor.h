#pragma once

#include "core/catalog/Catalog.h"
#include "core/catalog/Syntax.h"
#include "core/syntax/Names.h"

namespace tlsp {

/// What lies before a cursor in a statement that is being typed.
struct Cursor {
  Offset offset = 0;
  /// The name, keyword, number or string that is being typed; empty between tokens.
  Range word;
  /// `Other` between tokens. A string that is not closed yet counts as `String`.
  TokenKind wordKind = TokenKind::Other;
  /// The token before `word`; kNoId at the start of the file.
  TokenId before = kNoId;
  /// The region that the statement lies in.
  RegionId region = kNoId;
  /// Null where a new statement starts.
  const Statement *statement = nullptr;
  /// The tokens of the statement between its op name and `word`, less those in its regions.
  std::vector<TokenId> typed;
  /// The brackets among them that are still open, outermost first.
  std::vector<TokenId> open;
  /// The number of results that the statement names, if it names any.
  std::optional<std::uint32_t> namedResults;
  bool atOpName = false;
  bool inComment = false;
  bool inScript = false;
  /// The statement's op, if the catalog has it.
  const OpInfo *op = nullptr;
};

Cursor cursorAt(const Names &names, const Catalog &catalog, Offset offset);

/// The piece of the op's syntax that is being typed, or comes next; null past the end.
const OpSyntax::Piece *pieceAt(const Outline &outline, const Cursor &cursor,
                               const OpSyntax &syntax);

/// Which argument is being typed between the parentheses of a call; absent outside them.
std::optional<std::uint32_t> argumentAt(const Outline &outline, const Cursor &cursor);

} // namespace tlsp
