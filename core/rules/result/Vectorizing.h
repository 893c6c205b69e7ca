#pragma once

#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"

namespace tlsp {

/// Whether the script op is one of those that vectorize structured ops.
bool isVectorizingStep(mlir::Operation *op);

/// Whether the vectorizer takes the op as it is, without vector sizes.
bool canVectorize(mlir::linalg::LinalgOp op);

/// Why the vectorizer turns a payload op down, and what to do; empty if we cannot tell.
/// `step` is the vectorizing op, whose sizes and attributes matter.
std::string whyNotVectorized(mlir::Operation *target, mlir::Operation *step);

} // namespace tlsp
