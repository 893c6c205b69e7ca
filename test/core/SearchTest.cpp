#include "core/tune/Search.h"

#include <gtest/gtest.h>

#include <cmath>
#include <numeric>
#include <set>

namespace tlsp::test {
namespace {

Axis ordered(std::size_t options) {
  Axis axis{options, std::vector<std::size_t>(options)};
  std::iota(axis.ranks.begin(), axis.ranks.end(), 0);
  return axis;
}

/// The points that it proposes, two at a time.
std::vector<Point> explore(Search search,
                           const std::function<std::optional<double>(const Point &)> &cost) {
  std::vector<Point> points;
  for (std::size_t recorded = 0; std::optional<Point> point = search.propose();) {
    points.push_back(*point);
    if (points.size() % 2 == 0)
      for (; recorded < points.size(); ++recorded)
        search.record(points[recorded], cost(points[recorded]));
  }
  return points;
}

/// A bowl around (6, 2, 5), with a cliff beyond which all fail.
std::optional<double> bowl(const Point &point) {
  if (point[0] == 7)
    return std::nullopt;
  return std::exp(std::hypot(static_cast<double>(point[0]) - 6, static_cast<double>(point[1]) - 2,
                             static_cast<double>(point[2]) - 5) /
                  3);
}

TEST(Search, IsExhaustiveWithinItsTrials) {
  std::vector<Point> points =
      explore({{ordered(3), Axis{4}}, {2, 1}, 100, 1}, [](const Point &) { return 1.0; });
  EXPECT_EQ(points.size(), 12U);
  EXPECT_EQ(std::set(points.begin(), points.end()).size(), 12U);
  EXPECT_EQ(points.front(), Point({2, 1}));
}

TEST(Search, LearnsFromItsTrials) {
  // 40 points at random would hold the best of 512 for one seed in 13.
  for (std::uint32_t seed = 1; seed <= 5; ++seed) {
    std::vector<Point> points =
        explore({{ordered(8), ordered(8), ordered(8)}, {0, 7, 0}, 40, seed}, bowl);
    std::set distinct(points.begin(), points.end());
    EXPECT_EQ(distinct.size(), 40U);
    EXPECT_TRUE(distinct.contains({6, 2, 5})) << seed;
  }
}

TEST(Search, DependsOnItsSeedAndCostsAlone) {
  auto with = [](std::uint32_t seed) {
    return explore({std::vector(20, ordered(16)), Point(20, 0), 30, seed}, bowl);
  };
  EXPECT_EQ(with(1), with(1));
  EXPECT_NE(with(1), with(2));
}

TEST(Search, GoesOnWhenAllFail) {
  EXPECT_EQ(
      explore({{ordered(4), ordered(4)}, {0, 0}, 15, 1}, [](const Point &) { return std::nullopt; })
          .size(),
      15U);
}

} // namespace
} // namespace tlsp::test
