#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace tlsp {

/// What jobs have found out about a driver. The front keeps it while the program stays the same.
struct DriverFacts {
  /// By the spelling of a statement that we cannot read: the operands that it consumes.
  std::map<std::string, std::vector<std::uint32_t>> consumedOperands;
  /// Whether it lacks `transform.debug.*`, which is how parameters and values are shown.
  bool lacksDebugOps = false;
  /// Whether `transform.print` does not flush, so that a crash loses what was printed.
  bool buffersOutput = false;

  void add(const DriverFacts &more) {
    consumedOperands.insert(more.consumedOperands.begin(), more.consumedOperands.end());
    lacksDebugOps |= more.lacksDebugOps;
    buffersOutput |= more.buffersOutput;
  }
  bool operator==(const DriverFacts &) const = default;
};

} // namespace tlsp
