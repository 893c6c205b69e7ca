#pragma once

#include "core/execute/Queries.h"

namespace tlsp::execute {

/// A value with its scalars in row-major order, apart from any memory that executed code can reach.
struct Array {
  ScalarType scalar;
  /// Without the lanes.
  Sizes sizes;
  Sizes lanes;
  std::string bytes;

  std::size_t size() const { return bytes.size() / scalar.bytes(); }
  /// Both take the scalar's position.
  double floatAt(std::size_t position) const;
  std::int64_t integerAt(std::size_t position) const;
  std::string spell(std::size_t position) const;
  /// The lanes come last.
  Sizes indexOf(std::size_t position) const;
};

/// The argument types with `sizes` in place of the dynamic ones.
std::vector<ValueType> withSizes(std::vector<ValueType> arguments, const Sizes &sizes);
double bytesOfInputs(const Signature &signature, const Sizes &sizes);

/// One array for each argument. The floats are small multiples of a power of two that every type
/// holds exactly, so that most sums are exact in any order.
std::vector<Array> generateInputs(const Signature &signature, const Trial &trial,
                                  std::uint32_t seed);

} // namespace tlsp::execute
