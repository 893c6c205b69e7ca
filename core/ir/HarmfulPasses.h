#pragma once

#include <string>

namespace mlir {
class MLIRContext;
} // namespace mlir

namespace tlsp {

/// Stands in for the sandbox where the kernel has none. Before a pass that is known to write files
/// or start programs, however it was reached, it calls `refuse`, which must not return, with words
/// that complete "tried to".
void refuseHarmfulPasses(mlir::MLIRContext &context, void (*refuse)(const std::string &attempt));

} // namespace tlsp
