#pragma once

#include "core/trace/Trace.h"

#include "mlir/IR/Types.h"

namespace tlsp {

/// No value unless it is a tensor, memref or vector type.
std::optional<Shape> shapeOf(mlir::Type type);

} // namespace tlsp
