#pragma once

#include "mlir/IR/BuiltinOps.h"

/// Rewrites of the ops that upstream's passes leave behind, into ops that they lower.
namespace tlsp::execute {

/// Before bufferization: pack, unpack, softmax, concat, Winograd and some vector ops.
void expandAggregates(mlir::ModuleOp module);
/// Into loops, which are checked and optimised like the others.
void expandCopies(mlir::ModuleOp module);

/// Lets each iteration of an `scf.forall` see the tensors as they were before the loop, as it may
/// when they run at once. One after the other, a race would give the right result.
void isolateIterations(mlir::ModuleOp module);
/// Moves the loop over an output's last dimension inside the reductions, where LLVM can vectorize
/// it. Each element is still reduced in the same order.
void sinkParallelLoops(mlir::ModuleOp module);

} // namespace tlsp::execute
