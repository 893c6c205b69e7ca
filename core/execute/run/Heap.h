#pragma once

#include "llvm/ADT/DenseMap.h"

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

namespace tlsp::execute {

/// Whole pages, between addresses that may not be touched.
class GuardedPages {
public:
  explicit GuardedPages(std::size_t bytes);
  ~GuardedPages();
  GuardedPages(const GuardedPages &) = delete;
  GuardedPages &operator=(const GuardedPages &) = delete;

  /// Null if the system refused.
  char *begin() const { return start; }
  std::size_t size() const { return length; }
  /// Whether the address is in the pages or their guards.
  bool surrounds(const void *address) const;
  /// Gives the memory back, and keeps the addresses as guards.
  void seal();

private:
  char *start = nullptr;
  std::size_t length;
};

/// The state of memory that executed code has not written.
struct FreshMemory {
  std::uint8_t byte = 0;
  /// A block can touch only one of its guards.
  bool touchesUpperGuard = true;
};

/// The memory of one call. What the code leaks ends with it. Without `fresh` it is for timing: as
/// `malloc` gives it, with no guards.
class Heap {
public:
  explicit Heap(std::optional<FreshMemory> fresh) : fresh(fresh) {}
  ~Heap();
  Heap(const Heap &) = delete;
  Heap &operator=(const Heap &) = delete;

  /// Both give null if no memory is left. An argument stays readable if the code frees it.
  char *allocateArgument(std::size_t bytes, std::size_t alignment);
  char *allocate(std::size_t bytes, std::size_t alignment);
  /// Returns false for a pointer that is not of a live block.
  bool release(void *pointer);
  bool hasFreed(const void *address) const;

  /// Of a heap for timing: all but the arguments.
  void releaseLeaks();

  const std::optional<FreshMemory> fresh;

private:
  struct Block {
    /// Null if it comes from `malloc`.
    std::unique_ptr<GuardedPages> pages;
    bool isArgument = false;
  };
  char *allocateGuarded(std::size_t bytes, std::size_t alignment, bool isArgument);
  char *allocateUnguarded(std::size_t bytes, std::size_t alignment, bool isArgument);

  llvm::DenseMap<void *, Block> blocks;
  std::size_t guardedSoFar = 0;
  std::vector<std::unique_ptr<GuardedPages>> freed;
  std::size_t freedBytes = 0;
};

} // namespace tlsp::execute
