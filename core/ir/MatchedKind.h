#pragma once

#include "mlir/IR/Operation.h"

namespace tlsp {

/// Whether the op is a matcher's first, and fails on its candidate's name or interface alone.
bool rejectsByKind(mlir::Operation *op, mlir::Operation *candidate);

} // namespace tlsp
