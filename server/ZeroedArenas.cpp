// Some of MLIR's transforms read padding in the arenas that hold attributes and affine expressions:
// tile_reduction_using_forall does, on an indexing map with a constant. In mlir-opt that memory is
// usually fresh and so zero, but a job reuses the heap of the process that it was forked from.
// Zeroing new arenas gives mlir-opt's result, and the same one on every run.

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <new>

// The default `operator delete` calls `free`, which fits.
void *operator new(std::size_t size,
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
  return size % kArenaSlab == 0 ? std::memset(memory, 0, size) : memory;
}
