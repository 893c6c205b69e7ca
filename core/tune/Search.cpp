#include "core/tune/Search.h"

#include "core/tune/GaussianProcess.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <algorithm>
#include <cmath>

namespace tlsp {

/// Fitting takes the cube of this, in the process that talks to the editor.
constexpr std::size_t kMostModelled = 64;
constexpr std::size_t kMostCandidates = 512;

Search::Search(std::vector<Axis> axes, Point start, std::size_t trials, std::uint32_t seed)
    : axes(std::move(axes)), start(std::move(start)),
      trials(std::min<std::uint64_t>(trials, countPoints())), random(seed) {}

std::uint64_t Search::countPoints() const {
  std::uint64_t count = 1;
  for (const Axis &axis : axes)
    count = llvm::SaturatingMultiply<std::uint64_t>(count, axis.options);
  return count;
}

Point Search::pointAt(std::uint64_t index) const {
  Point point(axes.size());
  for (auto [option, axis] : llvm::reverse(llvm::zip(point, axes))) {
    option = index % axis.options;
    index /= axis.options;
  }
  return point;
}

Point Search::drawPoint() {
  Point point;
  do {
    point.clear();
    for (const Axis &axis : axes)
      point.push_back(random() % axis.options);
  } while (tried.contains(point));
  return point;
}

/// All that are left, or else some at random and the neighbours of the best.
std::vector<Point> Search::drawCandidates() {
  std::vector<Point> candidates;
  if (countPoints() <= kMostCandidates) {
    for (std::uint64_t index = 0; index < countPoints(); ++index)
      candidates.push_back(pointAt(index));
  } else {
    auto best = std::ranges::min_element(tried, {}, [](const auto &entry) {
      return std::pair(entry.second.state != State::Measured, entry.second.logCost);
    });
    while (candidates.size() < kMostCandidates) {
      candidates.push_back(drawPoint());
      Point &near = candidates.emplace_back(best->first);
      for (std::uint64_t changes = 1 + random() % 2; changes > 0; --changes) {
        std::size_t axis = random() % axes.size();
        near[axis] = random() % axes[axis].options;
      }
    }
  }
  std::erase_if(candidates, [&](const Point &point) { return tried.contains(point); });
  return candidates;
}

Point Search::mostPromising() {
  std::vector<std::pair<double, Point>> costs;
  std::vector<std::pair<double, Point>> successes;
  for (const auto &[point, result] : tried) {
    if (result.state == State::Measured)
      costs.emplace_back(result.logCost, point);
    if (result.state != State::Pending)
      successes.emplace_back(result.state == State::Measured ? 1 : 0, point);
  }
  std::ranges::sort(costs);
  costs.resize(std::min(costs.size(), kMostModelled));
  // The standard's shuffle differs from library to library.
  while (successes.size() > kMostModelled)
    successes.erase(successes.begin() + random() % successes.size());

  // Failures have a model of their own, since the best point often lies right beside one.
  GaussianProcess success(axes, successes);
  GaussianProcess cost(axes, costs);
  // Taken to turn out as predicted, so that the points tried at once are not all alike.
  for (const auto &[point, result] : tried)
    if (result.state == State::Pending)
      cost.observe(point, cost.predict(point).mean);
  std::pair<double, Point> best{-1, {}};
  for (Point &point : drawCandidates())
    if (double promise = cost.predict(point).expectedImprovement(costs.front().first) *
                         std::clamp(success.predict(point).mean, 1e-3, 1.0);
        promise > best.first)
      best = {promise, std::move(point)};
  return best.second;
}

std::optional<Point> Search::propose() {
  if (tried.size() >= trials)
    return std::nullopt;
  auto measured = static_cast<std::size_t>(std::ranges::count_if(
      tried, [](const auto &entry) { return entry.second.state == State::Measured; }));
  Point point = start;
  if (trials == countPoints())
    for (std::uint64_t index = tried.empty() ? 0 : tried.size() - 1; tried.contains(point); ++index)
      point = pointAt(index);
  else if (!tried.empty())
    point = measured < axes.size() + 2 ? drawPoint() : mostPromising();
  tried[point] = {};
  return point;
}

void Search::record(const Point &point, std::optional<double> cost) {
  tried[point] = cost ? Result{State::Measured, std::log(*cost)} : Result{State::Failed};
}

} // namespace tlsp
