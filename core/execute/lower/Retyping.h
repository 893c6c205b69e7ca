#pragma once

#include "mlir/IR/BuiltinOps.h"

namespace tlsp::execute {

/// Drops memory spaces, and takes `vscale` to be 1.
void retypeForHost(mlir::ModuleOp module);
/// Makes every float an `f64`. A module that depends on their bits no longer verifies.
void widenFloats(mlir::ModuleOp module);

} // namespace tlsp::execute
