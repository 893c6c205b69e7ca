#pragma once

#include "core/execute/Queries.h"

namespace mlir {
class MLIRContext;
} // namespace mlir

namespace tlsp::execute {

/// Scripts in the text are left out. If the rest cannot be read, each function has that obstacle.
std::vector<FunctionText> findFunctions(mlir::MLIRContext &context, const FunctionsQuery &query);

} // namespace tlsp::execute
