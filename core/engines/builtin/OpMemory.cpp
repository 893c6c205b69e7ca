#include "core/engines/builtin/OpMemory.h"

#include "core/source/Assert.h"

#include "mlir/IR/Operation.h"
#include "llvm/ADT/DenseMap.h"

#include <cstdlib>
#include <dlfcn.h>

namespace tlsp {
namespace {

/// Whether each has been freed. Never destroyed, since `free` is called to the very end.
thread_local llvm::DenseMap<void *, bool> *held = nullptr;

bool putsOff(void *memory) {
  if (!held)
    return false;
  auto found = held->find(memory);
  return found != held->end() && (found->second = true);
}

} // namespace

void *holdMemory(mlir::Operation *op) {
  if (!held)
    held = new llvm::DenseMap<void *, bool>;
  // An op's results lie before it in the same block, the last one first.
  void *memory = op->getNumResults() == 0 ? static_cast<void *>(op)
                                          : op->getResults().back().getAsOpaquePointer();
  held->try_emplace(memory, false);
  return memory;
}

void releaseMemory(void *memory) {
  precondition(held && held->contains(memory), "the memory is held");
  bool wasFreed = held->lookup(memory);
  held->erase(memory);
  if (wasFreed)
    std::free(memory);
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
