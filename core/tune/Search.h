#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <random>
#include <vector>

namespace tlsp {

/// One thing to choose.
struct Axis {
  std::size_t options = 0;
  /// For numbers: each option's rank among them. Empty if the options have no order.
  std::vector<std::size_t> ranks = {};
};

/// An option for each axis.
using Point = std::vector<std::size_t>;

/// Proposes points to try, none twice. If the trials suffice for all, it lists them. Otherwise it
/// starts at random, and then takes the point of the highest expected improvement under a Gaussian
/// process on the logarithm of the cost, weighed by its chance not to fail.
class Search {
public:
  Search(std::vector<Axis> axes, Point start, std::size_t trials, std::uint32_t seed);

  /// No value when the trials are used up. Several points may be pending at once.
  std::optional<Point> propose();
  /// No cost if the point has failed.
  void record(const Point &point, std::optional<double> cost);

  /// Saturates.
  std::uint64_t countPoints() const;
  std::size_t countTrials() const { return trials; }

private:
  enum class State : std::uint8_t { Pending, Failed, Measured };
  struct Result {
    State state = State::Pending;
    double logCost = 0;
  };

  Point pointAt(std::uint64_t index) const;
  Point drawPoint();
  std::vector<Point> drawCandidates();
  Point mostPromising();

  std::vector<Axis> axes;
  Point start;
  std::size_t trials;
  std::mt19937_64 random;
  std::map<Point, Result> tried;
};

} // namespace tlsp
