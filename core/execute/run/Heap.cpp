#include "core/execute/run/Heap.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Support/Process.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <sys/mman.h>

namespace tlsp::execute {

constexpr std::size_t kGuardBytes = std::size_t{1} << 16U;
/// Guards cost system calls, and a process has few mappings, so a loop's later blocks have none.
constexpr std::size_t kMostGuardedBlocks = 256;
/// Addresses count against the memory limit too.
constexpr std::size_t kMostSealedBytes = std::size_t{256} << 20U;
constexpr std::size_t kAddressSpace = std::size_t{1} << 47U;

GuardedPages::GuardedPages(std::size_t bytes)
    : length(llvm::alignTo(std::min(bytes, kAddressSpace),
                           llvm::sys::Process::getPageSizeEstimate())) {
  void *mapped =
      mmap(nullptr, length + 2 * kGuardBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED)
    return;
  start = static_cast<char *>(mapped) + kGuardBytes;
  if (mprotect(start, length, PROT_READ | PROT_WRITE) != 0)
    munmap(std::exchange(start, nullptr) - kGuardBytes, length + 2 * kGuardBytes);
}

GuardedPages::~GuardedPages() {
  if (start)
    munmap(start - kGuardBytes, length + 2 * kGuardBytes);
}

bool GuardedPages::surrounds(const void *address) const {
  return address >= start - kGuardBytes && address < start + length + kGuardBytes;
}

void GuardedPages::seal() {
  madvise(start, length, MADV_DONTNEED);
  mprotect(start, length, PROT_NONE);
}

Heap::~Heap() {
  for (auto &[pointer, block] : blocks)
    if (!block.pages)
      std::free(pointer);
}

char *Heap::allocateGuarded(std::size_t bytes, std::size_t alignment, bool isArgument) {
  auto pages = std::make_unique<GuardedPages>(bytes);
  char *pointer = pages->begin();
  if (!pointer)
    return nullptr;
  std::memset(pointer, fresh->byte, pages->size());
  if (fresh->touchesUpperGuard)
    pointer += llvm::alignDown(pages->size() - bytes, alignment);
  blocks[pointer] = {std::move(pages), isArgument};
  return pointer;
}

char *Heap::allocateUnguarded(std::size_t bytes, std::size_t alignment, bool isArgument) {
  void *pointer = nullptr;
  if (bytes > kAddressSpace || posix_memalign(&pointer, alignment, bytes) != 0)
    return nullptr;
  if (fresh)
    std::memset(pointer, fresh->byte, bytes);
  blocks[pointer] = {nullptr, isArgument};
  return static_cast<char *>(pointer);
}

char *Heap::allocateArgument(std::size_t bytes, std::size_t alignment) {
  constexpr std::size_t kCacheLine = 64;
  return fresh ? allocateGuarded(bytes, alignment, /*isArgument=*/true)
               : allocateUnguarded(bytes, kCacheLine, /*isArgument=*/true);
}

char *Heap::allocate(std::size_t bytes, std::size_t alignment) {
  return fresh && guardedSoFar++ < kMostGuardedBlocks
             ? allocateGuarded(bytes, alignment, /*isArgument=*/false)
             : allocateUnguarded(bytes, alignment, /*isArgument=*/false);
}

void Heap::releaseLeaks() {
  for (auto &[pointer, block] : llvm::make_early_inc_range(blocks))
    release(pointer);
}

bool Heap::release(void *pointer) {
  auto found = blocks.find(pointer);
  if (found == blocks.end())
    return false;
  Block &block = found->second;
  if (block.isArgument)
    return true;
  if (!block.pages) {
    std::free(pointer);
  } else if ((freedBytes += block.pages->size()) <= kMostSealedBytes) {
    block.pages->seal();
    freed.push_back(std::move(block.pages));
  }
  blocks.erase(found);
  return true;
}

bool Heap::hasFreed(const void *address) const {
  return std::ranges::any_of(freed, [&](const auto &pages) { return pages->surrounds(address); });
}

} // namespace tlsp::execute
