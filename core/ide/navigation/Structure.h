#pragma once

#include "core/syntax/Names.h"

/// The shape of a file: its symbols, what can be folded, and what a selection grows to.
namespace tlsp {

struct OutlineSymbol {
  enum class Kind : std::uint8_t { Module, Sequence, Function, Global, Alias };
  Kind kind = Kind::Global;
  /// Without `@`. An op that has no symbol goes by its own name.
  std::string name;
  /// The op's name.
  std::string detail;
  Range range;
  Range nameRange;
  /// An index into the same list, in which parents come first; kNoId at the top.
  std::uint32_t parent = kNoId;
  /// Whether other text can refer to it.
  bool isNamed = true;
};

/// The entry for a statement that defines a symbol, or for one that has none.
OutlineSymbol describeStatement(const Names &names, StatementId id);

/// Modules, symbols, top-level sequences and aliases other than locations, in text order.
std::vector<OutlineSymbol> listSymbols(const Names &names);

/// Whether the letters of `query` occur in `name` in order, in either case.
bool matchesQuery(std::string_view name, std::string_view query);

struct Fold {
  /// From 0. The last line is hidden too.
  std::uint32_t firstLine = 0;
  std::uint32_t lastLine = 0;
  bool isComment = false;
};

/// Regions, blocks, statements of several lines, runs of comments and sections, by first line.
std::vector<Fold> listFolds(const Outline &outline);

/// Ever larger ranges around `offset`; at least one.
std::vector<Range> enclosingRanges(const Outline &outline, Offset offset);

} // namespace tlsp
