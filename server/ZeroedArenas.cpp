#include "server/ZeroedArenas.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <new>

static bool zeroes = false;

void tlsp::zeroNewArenas() { zeroes = true; }

// The default `operator delete` calls `free`, which fits. Weak, so that a program may have its own.
[[gnu::weak]] void *operator new(std::size_t size,
                                 std::align_val_t alignment) { // NOLINT(misc-new-delete-overloads)
  constexpr std::size_t kArenaSlab = 4096;
  std::size_t boundary = std::max(static_cast<std::size_t>(alignment), sizeof(void *));
  void *memory = nullptr;
  while (posix_memalign(&memory, boundary, std::max<std::size_t>(size, 1)) != 0) {
    std::new_handler handler = std::get_new_handler();
    if (!handler)
      throw std::bad_alloc();
    handler();
  }
  return zeroes && size % kArenaSlab == 0 ? std::memset(memory, 0, size) : memory;
}
