#pragma once

#include "core/tune/Search.h"

namespace tlsp {

/// Predicts a value at a point from those at the points near it.
class GaussianProcess {
public:
  /// Its scale is that of the first values, of which there is one at least. `axes` outlives it.
  GaussianProcess(const std::vector<Axis> &axes,
                  const std::vector<std::pair<double, Point>> &observed);

  struct Prediction {
    double mean = 0;
    double deviation = 0;
    /// By how much the value is expected to lie below `best`.
    double expectedImprovement(double best) const;
  };
  Prediction predict(const Point &point) const;
  void observe(const Point &point, double value);

private:
  double correlation(const Point &one, const Point &other) const;
  /// The correlations of `point` with those observed, times the inverse of `factor`.
  std::vector<double> whiten(const Point &point) const;

  const std::vector<Axis> &axes;
  double centre = 0;
  double scale = 0;
  std::vector<Point> points;
  /// The rows of the Cholesky factor of the correlations, and the values times its inverse.
  std::vector<std::vector<double>> factor;
  std::vector<double> whitened;
};

} // namespace tlsp
