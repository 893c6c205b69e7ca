#pragma once

#include <vector>

namespace mlir {
class Operation;
} // namespace mlir

/// Keeps the address of an erased op from being given to a new one. Passes tell no listener what
/// they erase, so the two could not be told apart, and which ops a step seemed to make would depend
/// on the state of the heap. docs/architecture.md says why nothing less will do.
namespace tlsp {

/// From now on, freeing the op's memory is put off. Returns what `releaseMemory` takes.
void *holdMemory(mlir::Operation *op);
/// Frees it, if that was put off.
void releaseMemory(void *memory);

/// The held ops that have been freed since the last call. They may not be read.
std::vector<mlir::Operation *> takeFreedOps();
/// False under a sanitizer, and where a host program's own `free` has taken the place of ours.
bool seesFreedOps();

} // namespace tlsp
