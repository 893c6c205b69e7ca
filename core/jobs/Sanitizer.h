#pragma once

#include <cstdint>

namespace tlsp {

#if defined(__SANITIZE_ADDRESS__)
#define TLSP_ADDRESS_SANITIZER 1
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define TLSP_ADDRESS_SANITIZER 1
#endif
#endif

#ifdef TLSP_ADDRESS_SANITIZER
inline constexpr bool kUnderAddressSanitizer = true;
#else
inline constexpr bool kUnderAddressSanitizer = false;
#endif

/// Calls `exceeded` when the heap has grown by more than `bytes`. Only under AddressSanitizer.
void limitSanitizedHeap(std::uint64_t bytes, void (*exceeded)());

} // namespace tlsp
