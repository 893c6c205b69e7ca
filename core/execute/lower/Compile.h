#pragma once

#include "core/execute/Queries.h"

namespace mlir {
class MLIRContext;
} // namespace mlir

namespace tlsp::execute {

/// For this processor. It runs nothing of the payload.
CompiledFunction compile(mlir::MLIRContext &context, const CompileQuery &query);

} // namespace tlsp::execute
