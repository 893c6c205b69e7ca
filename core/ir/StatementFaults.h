#pragma once

#include "core/ir/FileReader.h"
#include "core/syntax/TokenReader.h"

#include <set>

namespace tlsp {

/// Reports what the tokens of a script's statement show to be wrong, without MLIR's parser.
class StatementFaults {
public:
  explicit StatementFaults(FileReader &reader)
      : reader(reader), outline(reader.outline), shapes(outline) {}

  void reportNameless(const Statement &statement);
  /// `foreign` is an attribute or a type that we lack, in the statement or in an alias that it
  /// uses.
  void reportForeign(const Statement &statement, TokenId foreign);
  /// Returns whether a region is left open.
  bool reportOpenRegion(const Statement &statement);
  /// The same for a string or any bracket, which is then the cause of whatever MLIR says.
  bool reportUnclosed(const Statement &statement);
  /// Empty if the name may be that of an op which we lack.
  std::string mistakeInName(const Statement &statement) const;

  /// What follows an unclosed brace on its line is still being typed, and is no further mistake.
  void dropProblemsAfterOpenBraces(std::size_t firstProblem);

private:
  void reportOpenBracket(const Statement &statement, TokenId bracket);

  FileReader &reader;
  const Outline &outline;
  TokenReader shapes;
  std::set<Offset> openBraces;
};

} // namespace tlsp
