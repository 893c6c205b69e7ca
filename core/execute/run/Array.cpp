#include "core/execute/run/Array.h"

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/raw_ostream.h"

#include <bit>
#include <cstring>
#include <random>

namespace tlsp::execute {
namespace {

static_assert(std::endian::native == std::endian::little, "scalars are the low bytes of words");

std::uint64_t bitsAt(const Array &array, std::size_t position) {
  std::uint64_t bits = 0;
  std::size_t size = array.scalar.bytes();
  std::memcpy(&bits, array.bytes.data() + position * size, size);
  return bits;
}

std::uint64_t encodeFloat(double value, ScalarType type) {
  llvm::APFloat number(value);
  bool losesPrecision = false;
  number.convert(type.kind == ScalarType::Kind::BFloat ? llvm::APFloat::BFloat()
                 : type.bits == 16                     ? llvm::APFloat::IEEEhalf()
                 : type.bits == 32                     ? llvm::APFloat::IEEEsingle()
                                                       : llvm::APFloat::IEEEdouble(),
                 llvm::APFloat::rmNearestTiesToEven, &losesPrecision);
  return number.bitcastToAPInt().getZExtValue();
}

/// The values `least / divisor` to `most / divisor`.
struct Steps {
  int least;
  int most;
  int divisor = 1;
  /// Whether values get rarer towards both ends, so that no long maximum or minimum reaches one,
  /// and a long product of floats stays near 1. For 64 values.
  bool isBellShaped = false;
};

Steps stepsOf(const ValueType &type, Distribution distribution) {
  if (type.scalar.isFloat()) {
    if (distribution == Distribution::Positive)
      return {1, 64, 32};
    return distribution == Distribution::Negative ? Steps{-64, -1, 32, true} : Steps{-8, 8, 4};
  }
  // A lone condition is true in one trial and false in another.
  if (type.scalar.bits == 1 && !type.isBuffer() && type.lanes.empty() &&
      distribution != Distribution::Mixed)
    return distribution == Distribution::Positive ? Steps{1, 1} : Steps{0, 0};
  if (distribution == Distribution::Zeros)
    return {0, 0};
  if (distribution == Distribution::Ones)
    return {1, 1};
  if (distribution == Distribution::Binary || type.scalar.bits == 1)
    return {0, 1};
  if (type.scalar.kind == ScalarType::Kind::Index)
    return {0, distribution == Distribution::Positive ? 3 : 7};
  if (distribution == Distribution::Positive)
    return {1, 7};
  if (distribution == Distribution::Negative)
    return type.scalar.bits >= 8 && type.isBuffer() ? Steps{-64, -1, 1, true} : Steps{-7, -1};
  return {-8, 7};
}

void fillRandomly(Array &array, const ValueType &type, Distribution distribution,
                  std::mt19937_64 &random) {
  Steps steps = stepsOf(type, distribution);
  std::vector<std::uint64_t> choices;
  for (int step = steps.least; step <= steps.most; ++step)
    choices.push_back(type.scalar.isFloat()
                          ? encodeFloat(static_cast<double>(step) / steps.divisor, type.scalar)
                          : static_cast<std::uint64_t>(step));
  // A lone integer may be a loop's bound.
  bool takesAnyBits = distribution == Distribution::AllBits &&
                      type.scalar.kind == ScalarType::Kind::Integer &&
                      (type.isBuffer() || !type.lanes.empty());
  auto mask = llvm::maskTrailingOnes<std::uint64_t>(type.scalar.bits);
  std::size_t size = type.scalar.bytes();
  for (std::size_t offset = 0; offset < array.bytes.size(); offset += size) {
    // The standard's distributions differ from library to library.
    std::uint64_t drawn = random();
    std::size_t choice =
        steps.isBellShaped ? std::popcount(drawn >> 1U) : (drawn >> 32U) * choices.size() >> 32U;
    std::uint64_t bits = mask & (takesAnyBits ? drawn : choices[choice]);
    std::memcpy(array.bytes.data() + offset, &bits, size);
  }
}

} // namespace

double Array::floatAt(std::size_t position) const {
  std::uint64_t bits = bitsAt(*this, position);
  if (scalar.kind == ScalarType::Kind::BFloat)
    return std::bit_cast<float>(static_cast<std::uint32_t>(bits << 16U));
  if (scalar.bits == 16)
    return static_cast<double>(std::bit_cast<_Float16>(static_cast<std::uint16_t>(bits)));
  return scalar.bits == 32 ? std::bit_cast<float>(static_cast<std::uint32_t>(bits))
                           : std::bit_cast<double>(bits);
}

std::int64_t Array::integerAt(std::size_t position) const {
  std::uint64_t bits = bitsAt(*this, position);
  return scalar.bits == 1 ? static_cast<std::int64_t>(bits & 1U)
                          : llvm::SignExtend64(bits, scalar.bits);
}

std::string Array::spell(std::size_t position) const {
  if (!scalar.isFloat())
    return std::to_string(integerAt(position));
  std::string text;
  llvm::raw_string_ostream(text) << llvm::format("%.*g", scalar.bits == 64 ? 15 : 7,
                                                 floatAt(position));
  return text == "-nan" ? "nan" : text;
}

Sizes Array::indexOf(std::size_t position) const {
  Sizes index = sizes;
  llvm::append_range(index, lanes);
  auto rest = static_cast<std::int64_t>(position);
  for (std::int64_t &entry : llvm::reverse(index))
    rest /= std::exchange(entry, rest % entry);
  return index;
}

std::vector<ValueType> withSizes(std::vector<ValueType> arguments, const Sizes &sizes) {
  auto next = sizes.begin();
  for (ValueType &argument : arguments) {
    if (argument.isIndex())
      ++next;
    for (std::int64_t &size : argument.sizes)
      if (size == kDynamic)
        size = *next++;
  }
  return arguments;
}

double bytesOfInputs(const Signature &signature, const Sizes &sizes) {
  double bytes = 0;
  for (const ValueType &argument : withSizes(signature.arguments, sizes))
    bytes += static_cast<double>(productOf(argument.sizes)) * argument.elementBytes();
  return bytes;
}

std::vector<Array> generateInputs(const Signature &signature, const Trial &trial,
                                  std::uint32_t seed) {
  std::mt19937_64 random(std::uint64_t{seed} << 8U | static_cast<unsigned>(trial.distribution));
  std::vector<Array> inputs;
  std::size_t sizesUsed = 0;
  for (auto [declared, type] :
       llvm::zip(signature.arguments, withSizes(signature.arguments, trial.sizes))) {
    Array &input =
        inputs.emplace_back(Array{type.scalar, type.sizes, type.lanes,
                                  std::string(productOf(type.sizes) * type.elementBytes(), '\0')});
    if (type.isIndex())
      std::memcpy(input.bytes.data(), &trial.sizes[sizesUsed++], input.bytes.size());
    else
      fillRandomly(input, type, trial.distribution, random);
    sizesUsed += std::ranges::count(declared.sizes, kDynamic);
  }
  return inputs;
}

} // namespace tlsp::execute
