#pragma once

#include "core/syntax/TokenReader.h"

#include <map>
#include <string>
#include <vector>

namespace tlsp {

/// One `"schedule.py":31:4 to :20` in a `loc(...)`.
struct WrittenPlace {
  std::string path;
  /// The numbers as written; a column that is left out is 0.
  LineColumn start;
  LineColumn end;
  /// That of the name location around it. In a Python traceback it is the function.
  std::string name;
  /// Whether it follows the `at` of a call site.
  bool isCaller = false;
};

/// MLIR counts from 1, and writes 0 for a column that it does not know.
LineColumn countedFromZero(LineColumn written);

/// Reads `loc(...)` from tokens, so the file need not parse. The outline must outlive it.
class WrittenLocations {
public:
  explicit WrittenLocations(const Outline &outline) : outline(outline), tokens(outline) {}

  /// The places of the argument or op at `offset`, each once, callees before their callers.
  /// It reads a bounded number of tokens. Line 0 and names such as `<stdin>` are no places.
  const std::vector<WrittenPlace> &at(Offset offset);

private:
  class Walk;
  /// Each name with the token after its `loc(`.
  using Aliases = std::map<std::string_view, TokenId>;

  /// These give the token after `loc(`, or kNoId.
  TokenId locationOfArgument(TokenId name, const Statement &statement) const;
  TokenId locationOfOp(const Statement &statement);
  const Aliases &aliasesOf(std::size_t section);

  const Outline &outline;
  TokenReader tokens;
  std::map<std::size_t, Aliases> aliasesBySection;
  std::map<const Statement *, TokenId> opLocations;
  std::map<TokenId, std::vector<WrittenPlace>> placesByLocation;
};

/// A quick test, which saves outlining a large file that has no location.
bool mayHoldLocations(const SourceFile &file);

} // namespace tlsp
