#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace tlsp::test {

/// A random script over a fixed payload. Its maker knows which steps suit which handle, and
/// nothing of aliasing or nesting.
class RandomSchedule {
public:
  explicit RandomSchedule(std::uint32_t seed);

  std::string text() const;
  /// Drops the statement on this line of `text`, from 1, and those that need its results.
  /// Returns false if the line is not one of the entry point's.
  bool dropLine(unsigned line);

private:
  /// One line each, with any regions on it.
  std::vector<std::string> statements;
};

} // namespace tlsp::test
