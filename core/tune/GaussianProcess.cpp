#include "core/tune/GaussianProcess.h"

#include "llvm/ADT/STLExtras.h"

#include <cmath>
#include <numbers>
#include <numeric>

namespace tlsp {

/// The distance, in whole axes, over which values stay alike.
constexpr double kLength = 1;
/// Between two options that have no order.
constexpr double kUnorderedDistance = 1;
/// The variance of a measurement, over that of the values.
constexpr double kNoise = 0.01;

static double dot(const std::vector<double> &one, const std::vector<double> &other) {
  return std::inner_product(one.begin(), one.end(), other.begin(), 0.0);
}

GaussianProcess::GaussianProcess(const std::vector<Axis> &axes,
                                 const std::vector<std::pair<double, Point>> &observed)
    : axes(axes) {
  auto count = static_cast<double>(observed.size());
  for (const auto &[value, point] : observed)
    centre += value / count;
  for (const auto &[value, point] : observed)
    scale += (value - centre) * (value - centre) / count;
  scale = std::max(std::sqrt(scale), 1e-3);
  for (const auto &[value, point] : observed)
    observe(point, value);
}

/// Matérn's, of order 5/2.
double GaussianProcess::correlation(const Point &one, const Point &other) const {
  double squares = 0;
  for (auto [axis, first, second] : llvm::zip(axes, one, other)) {
    if (first == second)
      continue;
    double distance = axis.ranks.empty()
                          ? kUnorderedDistance
                          : (static_cast<double>(axis.ranks[first]) - axis.ranks[second]) /
                                static_cast<double>(axis.options - 1);
    squares += distance * distance;
  }
  double scaled = std::sqrt(5 * squares) / kLength;
  return (1 + scaled + scaled * scaled / 3) * std::exp(-scaled);
}

std::vector<double> GaussianProcess::whiten(const Point &point) const {
  std::vector<double> solved;
  solved.reserve(points.size() + 1);
  for (auto [known, row] : llvm::zip(points, factor))
    solved.push_back((correlation(point, known) - dot(solved, row)) / row.back());
  return solved;
}

void GaussianProcess::observe(const Point &point, double value) {
  std::vector<double> row = whiten(point);
  double diagonal = std::sqrt(1 + kNoise - dot(row, row));
  whitened.push_back(((value - centre) / scale - dot(row, whitened)) / diagonal);
  row.push_back(diagonal);
  factor.push_back(std::move(row));
  points.push_back(point);
}

GaussianProcess::Prediction GaussianProcess::predict(const Point &point) const {
  std::vector<double> row = whiten(point);
  return {centre + scale * dot(row, whitened),
          scale * std::sqrt(std::max(1 - dot(row, row), 1e-12))};
}

double GaussianProcess::Prediction::expectedImprovement(double best) const {
  using std::numbers::inv_sqrtpi;
  using std::numbers::sqrt2;
  double z = (best - mean) / deviation;
  return deviation * (z * std::erfc(-z / sqrt2) / 2 + inv_sqrtpi / sqrt2 * std::exp(-z * z / 2));
}

} // namespace tlsp
