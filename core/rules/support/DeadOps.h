#pragma once

#include "mlir/IR/Operation.h"

namespace tlsp {

/// Whether nothing with an effect depends on a payload op. Fusion leaves such ops behind, and any
/// rewriting erases them first.
bool isDead(mlir::Operation *op);

} // namespace tlsp
