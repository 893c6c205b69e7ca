#include "core/execute/run/Mismatches.h"

#include <algorithm>
#include <cmath>

namespace tlsp::execute {
namespace {

double defaultToleranceOf(ScalarType type) {
  if (type.kind == ScalarType::Kind::BFloat)
    return 4e-2;
  return type.bits == 16 ? 5e-3 : type.bits == 32 ? 1e-4 : 1e-9;
}

/// So near its type's limit that another order of operations may overflow.
bool isNearOverflow(double value, ScalarType type) {
  bool isHalf = type.kind == ScalarType::Kind::Float && type.bits == 16;
  return std::abs(value) > (isHalf ? 1e4 : type.bits == 64 ? 1e300 : 1e36);
}

/// A sum that cancels to almost nothing has the error of its terms, which its neighbours tell.
double typicalMagnitudeOf(const Array &array) {
  constexpr std::size_t kSamples = 1009;
  std::vector<double> magnitudes;
  std::size_t step = array.size() / kSamples + 1;
  for (std::size_t position = 0; position < array.size(); position += step)
    if (double value = array.floatAt(position);
        value != 0 && std::isfinite(value) && !isNearOverflow(value, array.scalar))
      magnitudes.push_back(std::abs(value));
  if (magnitudes.empty())
    return 0;
  auto median = magnitudes.begin() + (magnitudes.size() - 1) / 2;
  std::ranges::nth_element(magnitudes, median);
  return *median;
}

} // namespace

Mismatches::Mismatches(const Array &before, const Array &after, ScalarType narrowestFloat,
                       const ExecutionSettings &settings)
    : differs(before.size()), hasValue(before.size(), true), before(before), after(after),
      relative(settings.relativeTolerance.value_or(0)),
      absolute(settings.absoluteTolerance.value_or(0)) {
  if (!before.scalar.isFloat()) {
    for (std::size_t position = 0; position < before.size(); ++position)
      differs[position] = before.integerAt(position) != after.integerAt(position);
    return;
  }
  if (!settings.relativeTolerance && !settings.absoluteTolerance) {
    relative = defaultToleranceOf(narrowestFloat);
    // Subnormal doubles have few digits, and no wider type to tell their rounding by.
    absolute = std::max(relative * typicalMagnitudeOf(before), std::numeric_limits<double>::min());
  }
  for (std::size_t position = 0; position < before.size(); ++position) {
    if (double expected = before.floatAt(position); std::isnan(expected))
      hasValue.reset(position);
    else if (!isClose(expected, after.floatAt(position)))
      differs.set(position);
  }
}

bool Mismatches::isClose(double expected, double actual) const {
  if (std::isfinite(expected) && std::isfinite(actual))
    return std::abs(actual - expected) <= absolute + relative * std::abs(expected);
  return isNearOverflow(expected, before.scalar) &&
         (std::isnan(actual) ||
          (isNearOverflow(actual, before.scalar) && (actual < 0) == (expected < 0)));
}

void Mismatches::excuseUninitialised(const Array &again) {
  if (again.sizes != before.sizes)
    hasValue.reset();
  std::size_t size = before.scalar.bytes();
  for (unsigned position : hasValue.set_bits())
    if (before.bytes.compare(position * size, size, again.bytes, position * size, size) != 0)
      hasValue.reset(position);
  differs &= hasValue;
}

void Mismatches::excuseRounding(const Array &wide) {
  // Another order has an error of the same magnitude, not the same error.
  constexpr double kErrorFactor = 4;
  if (wide.sizes != before.sizes)
    return;
  double worst = 0;
  if (before.scalar.isFloat())
    for (unsigned position : hasValue.set_bits())
      if (double error = std::abs(before.floatAt(position) - wide.floatAt(position));
          std::isfinite(error))
        worst = std::max(worst, error);
  for (unsigned position : differs.set_bits()) {
    // An integer that rounding decides, such as the index of a maximum, has no one right value.
    bool isRounding =
        before.scalar.isFloat()
            ? isClose(wide.floatAt(position), after.floatAt(position)) ||
                  std::abs(after.floatAt(position) - wide.floatAt(position)) <= kErrorFactor * worst
            : wide.integerAt(position) != before.integerAt(position);
    if (isRounding)
      differs.reset(position);
  }
}

} // namespace tlsp::execute
