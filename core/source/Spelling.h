#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace tlsp {

/// Picks the candidate nearest to a misspelled name, for "did you mean".
class NearestName {
public:
  explicit NearestName(std::string_view typed, unsigned maxEdits = 2)
      : typed(typed), maxEdits(maxEdits) {}

  /// Of two equally near candidates the alphabetically first wins, whatever their order.
  void consider(std::string_view candidate);
  const std::optional<std::string> &best() const { return nearest; }

private:
  std::string typed;
  unsigned maxEdits;
  std::optional<std::string> nearest;
};

/// "1 op", "2 ops".
std::string countOf(std::size_t count, std::string_view noun);

/// An op's name as messages give it: `tile_using_for` for `transform.structured.tile_using_for`.
std::string shortOpName(std::string_view name);

/// "line 11" or "line 11 of lib.mlir", for a line that counts from 0.
std::string describeLine(unsigned line, const std::string &fileName);

} // namespace tlsp
