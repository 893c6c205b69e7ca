#pragma once

#include "core/ir/Program.h"

#include "mlir/Dialect/Transform/Interfaces/TransformInterfaces.h"

namespace tlsp {

/// What the settings bind the entry point's arguments after the first to.
mlir::RaggedArray<mlir::transform::MappedValue> bindTrailingArguments(const Program &program,
                                                                      mlir::Operation *root);

} // namespace tlsp
