#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tlsp {

/// The inputs that a payload is executed on, and how its results are compared. None of these turns
/// executing on.
struct ExecutionSettings {
  /// By function, or for all under the empty name: the values of the arguments' dynamic sizes and
  /// of the `index` arguments, in order. A single one stands for all.
  std::map<std::string, std::vector<std::int64_t>> sizes;
  std::optional<std::uint32_t> seed;
  /// With either, they alone decide; otherwise the element types do.
  std::optional<double> relativeTolerance;
  std::optional<double> absoluteTolerance;

  /// The same in a comment, the project file and on the command line.
  static constexpr auto kKeys = std::to_array<std::string_view>({"sizes", "seed", "rtol", "atol"});
  /// Takes the value of one of `kKeys`. If that is wrong, returns what it has to be.
  std::optional<std::string> set(std::string_view key, std::string_view value);
  std::uint32_t chosenSeed() const { return seed.value_or(1); }
  void overrideWith(const ExecutionSettings &stronger);
  bool operator==(const ExecutionSettings &) const = default;
};

} // namespace tlsp
