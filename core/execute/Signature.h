#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <vector>

/// What a function takes and gives, as far as inputs can be made for it.
namespace tlsp::execute {

struct ScalarType {
  enum class Kind : std::uint8_t { Integer, Index, Float, BFloat };
  Kind kind = Kind::Integer;
  /// At most 64.
  std::uint32_t bits = 0;

  bool isFloat() const { return kind == Kind::Float || kind == Kind::BFloat; }
  /// In memory.
  std::size_t bytes() const;
  /// Of a float: the bits of its significand.
  unsigned precision() const;
  bool operator==(const ScalarType &) const = default;
};

inline constexpr ScalarType kF64{ScalarType::Kind::Float, 64};
/// The same as MLIR's.
inline constexpr std::int64_t kDynamic = std::numeric_limits<std::int64_t>::min();
using Sizes = std::vector<std::int64_t>;

std::int64_t productOf(const Sizes &sizes);
/// "13,8" for the separator ",".
std::string joinSizes(const Sizes &sizes, const char *separator);

struct ValueType {
  /// An immediate is a scalar, a complex number or a vector.
  enum class Kind : std::uint8_t { Immediate, Tensor, MemRef };
  Kind kind = Kind::Immediate;
  ScalarType scalar;
  /// The scalars of one element: a vector's shape, or 2 for a complex number.
  Sizes lanes = {};
  Sizes sizes = {};
  /// Empty for the identity layout.
  Sizes strides = {};
  std::int64_t offset = 0;

  bool isBuffer() const { return kind != Kind::Immediate; }
  /// Such an argument is likely to be a size or an offset, and is chosen like one.
  bool isIndex() const {
    return !isBuffer() && lanes.empty() && scalar.kind == ScalarType::Kind::Index;
  }
  std::size_t elementBytes() const { return productOf(lanes) * scalar.bytes(); }
  bool operator==(const ValueType &) const = default;
};

struct Signature {
  std::vector<ValueType> arguments;
  std::vector<ValueType> results;

  /// The arguments' dynamic sizes and the `index` arguments.
  std::size_t countUnknownSizes() const;
  bool takesIntegers() const;
  /// With every float as `f64`.
  Signature widened() const;
  /// Whether the arguments that both have lie alike in memory, as they do after bufferization.
  bool sharesArgumentsWith(const Signature &other) const;
  bool operator==(const Signature &) const = default;
};

} // namespace tlsp::execute
