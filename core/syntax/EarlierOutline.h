#pragma once

#include "core/syntax/Outline.h"

namespace tlsp {

/// The outline of a text before an edit, as a source of the parts that the edit cannot affect.
class EarlierOutline {
public:
  /// Gives `outline` its tokens and comments. Only the lines that changed are read again.
  EarlierOutline(const Outline &earlier, Unchanged unchanged, Outline &outline);

  /// If reading the region that was just opened would give what it gave before, copies its
  /// contents and returns it as it was, with its tokens renumbered. `blamed` is the first brace
  /// from there on that is taken to have no partner, or kNoId.
  std::optional<Region> copyContents(RegionId opened, TokenId blamed);

private:
  void spliceTokens(Unchanged unchanged);
  void findEndOfLookahead();

  const Outline &earlier;
  Outline &outline;
  /// The tokens in [firstRead, endRead) were read again.
  TokenId firstRead = 0;
  TokenId endRead = 0;
  /// No decision about a token before this one looks as far as `firstRead`.
  TokenId endOfSettled = 0;
};

} // namespace tlsp
