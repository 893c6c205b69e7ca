#pragma once

#include "core/execute/Queries.h"

#include "mlir/IR/BuiltinOps.h"

namespace tlsp::execute {

/// Fills in all of `function` but its key and text. `module` holds it first, then what it needs.
void survey(mlir::ModuleOp module, FunctionText &function);

} // namespace tlsp::execute
