#pragma once

#include <cstdint>

namespace tlsp {

/// Far cheaper than `llvm::hash_combine`, which counts as every op is hashed after every step.
struct Hash {
  std::uint64_t value = 0;

  Hash &add(std::uint64_t word) {
    value = (value ^ word) * 0x9E3779B97F4A7C15U + 1;
    value ^= value >> 32U;
    return *this;
  }
  Hash &add(const void *address) { return add(reinterpret_cast<std::uintptr_t>(address)); }
};

} // namespace tlsp
