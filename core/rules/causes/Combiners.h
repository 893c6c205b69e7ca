#pragma once

#include "mlir/IR/Operation.h"

namespace tlsp {

/// Why a structured op's reductions are not of the form `acc = combine(acc, x)` with a `combine`
/// that `isKnown` accepts; empty if they are. `complaint` is said of one that it does not.
std::string whyNoCombiner(mlir::Operation *structured,
                          llvm::function_ref<bool(mlir::Operation *)> isKnown,
                          llvm::StringRef complaint);

} // namespace tlsp
