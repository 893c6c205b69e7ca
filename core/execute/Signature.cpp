#include "core/execute/Signature.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"

#include <algorithm>

namespace tlsp::execute {

std::size_t ScalarType::bytes() const { return llvm::PowerOf2Ceil(llvm::divideCeil(bits, 8)); }

unsigned ScalarType::precision() const {
  if (kind == Kind::BFloat)
    return 8;
  return bits == 16 ? 11 : bits == 32 ? 24 : 53;
}

std::int64_t productOf(const Sizes &sizes) {
  std::int64_t product = 1;
  for (std::int64_t size : sizes)
    if (llvm::MulOverflow(product, size, product))
      return std::numeric_limits<std::int64_t>::max();
  return product;
}

std::string joinSizes(const Sizes &sizes, const char *separator) {
  return llvm::join(llvm::map_range(sizes, llvm::itostr), separator);
}

std::size_t Signature::countUnknownSizes() const {
  std::size_t count = 0;
  for (const ValueType &argument : arguments)
    count += argument.isIndex() ? 1 : std::ranges::count(argument.sizes, kDynamic);
  return count;
}

bool Signature::takesIntegers() const {
  return llvm::any_of(arguments, [](const ValueType &argument) {
    return !argument.scalar.isFloat() && !argument.isIndex();
  });
}

Signature Signature::widened() const {
  Signature wide = *this;
  for (ValueType &type : llvm::concat<ValueType>(wide.arguments, wide.results))
    if (type.scalar.isFloat())
      type.scalar = kF64;
  return wide;
}

bool Signature::sharesArgumentsWith(const Signature &other) const {
  return llvm::all_of(llvm::zip(arguments, other.arguments), [](const auto &pair) {
    const auto &[one, another] = pair;
    return one.scalar == another.scalar && one.lanes == another.lanes && one.sizes == another.sizes;
  });
}

} // namespace tlsp::execute
