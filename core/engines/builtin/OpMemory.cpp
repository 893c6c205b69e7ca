#include "core/engines/builtin/OpMemory.h"

#include "core/source/Assert.h"

#include "mlir/IR/Operation.h"
#include "llvm/ADT/DenseMap.h"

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
};

/// Never destroyed, since `free` is called to the very end.
thread_local Held *held = nullptr;

bool putsOff(void *memory) {
  if (!held)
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
  held->blocks.try_emplace(memory, Held::Block{op});
  return memory;
}

void releaseMemory(void *memory) {
  precondition(held && held->blocks.contains(memory), "the memory is held");
  bool wasFreed = held->blocks.at(memory).isFreed;
  held->blocks.erase(memory);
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
