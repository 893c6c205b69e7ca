#include "core/engines/builtin/OpMemory.h"

#include "core/source/Assert.h"

#include "mlir/IR/Operation.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/Support/MemAlloc.h"

#include <cstdlib>
#include <dlfcn.h>

namespace tlsp {
namespace {

struct Held {
  struct Block {
    mlir::Operation *op;
    bool isFreed = false;
  };
  llvm::DenseMap<void *, Block> blocks;
  std::vector<mlir::Operation *> freed;

  /// How many blocks start near an address, or a multiple of the span away. Every call of `free`
  /// asks, and this is far quicker than the map.
  std::uint8_t &countNear(void *memory) const {
    constexpr unsigned kGranuleBits = 5;
    return counts[(reinterpret_cast<std::uintptr_t>(memory) >> kGranuleBits) % kCounts];
  }
  static constexpr std::size_t kCounts = 1U << 22U;
  /// A count that has reached this stays.
  static constexpr std::uint8_t kSaturated = 255;
  /// From `calloc`, so that only the pages which are used take memory.
  std::uint8_t *counts = static_cast<std::uint8_t *>(llvm::safe_calloc(kCounts, 1));
};

/// Never destroyed, since `free` is called to the very end.
thread_local Held *held = nullptr;

bool putsOff(void *memory) {
  if (!held || held->countNear(memory) == 0)
    return false;
  auto found = held->blocks.find(memory);
  if (found == held->blocks.end())
    return false;
  found->second.isFreed = true;
  held->freed.push_back(found->second.op);
  return true;
}

} // namespace

void *holdMemory(mlir::Operation *op) {
  if (!held)
    held = new Held;
  // An op's results lie before it in the same block, the last one first.
  void *memory = op->getNumResults() == 0 ? static_cast<void *>(op)
                                          : op->getResults().back().getAsOpaquePointer();
  if (std::uint8_t &count = held->countNear(memory);
      held->blocks.try_emplace(memory, Held::Block{op}).second && count != Held::kSaturated)
    ++count;
  return memory;
}

void releaseMemory(void *memory) {
  precondition(held && held->blocks.contains(memory), "the memory is held");
  bool wasFreed = held->blocks.at(memory).isFreed;
  held->blocks.erase(memory);
  if (std::uint8_t &count = held->countNear(memory); count != Held::kSaturated)
    --count;
  if (wasFreed)
    std::free(memory);
}

std::vector<mlir::Operation *> takeFreedOps() {
  return held ? std::exchange(held->freed, {}) : std::vector<mlir::Operation *>();
}

bool seesFreedOps() {
  static const bool sees = [] {
    mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
    context.allowUnregisteredDialects();
    mlir::Operation *op =
        mlir::Operation::create(mlir::OperationState(mlir::UnknownLoc::get(&context), "a.b"));
    void *memory = holdMemory(op);
    op->destroy();
    bool wasSeen = std::erase(held->freed, op) > 0;
    releaseMemory(memory);
    return wasSeen;
  }();
  return sees;
}

} // namespace tlsp

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" {

[[gnu::weak]] void __real_free(void *memory);

/// For a static program, which is linked with `--wrap=free`.
void __wrap_free(void *memory) {
  if (!tlsp::putsOff(memory))
    __real_free(memory);
}

// AddressSanitizer has its own, which reuses no address soon.
#if !LLVM_ADDRESS_SANITIZER_BUILD
/// MLIR has no hook for an op's end. This passes all other calls on to the program's allocator.
[[gnu::weak]] void free(void *memory) noexcept {
  static void (*next)(void *) = nullptr;
  if (!next) {
    // The search may call this again.
    next = [](void *) {};
    next = reinterpret_cast<void (*)(void *)>(dlsym(RTLD_NEXT, "free"));
  }
  if (!tlsp::putsOff(memory))
    next(memory);
}
#endif
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
