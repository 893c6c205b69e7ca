#include "core/jobs/Sanitizer.h"

#ifdef TLSP_ADDRESS_SANITIZER
#include <sanitizer/allocator_interface.h>
#endif

namespace tlsp {

void limitSanitizedHeap([[maybe_unused]] std::uint64_t bytes, [[maybe_unused]] void (*exceeded)()) {
#ifdef TLSP_ADDRESS_SANITIZER
  static auto left = static_cast<std::int64_t>(bytes);
  static auto *handler = exceeded;
  __sanitizer_install_malloc_and_free_hooks(
      [](const volatile void *, std::size_t size) {
        if ((left -= static_cast<std::int64_t>(size)) < 0)
          handler();
      },
      [](const volatile void *memory) {
        if (__sanitizer_get_ownership(memory))
          left += static_cast<std::int64_t>(__sanitizer_get_allocated_size_fast(memory));
      });
#endif
}

} // namespace tlsp
