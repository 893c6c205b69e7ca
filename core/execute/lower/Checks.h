#pragma once

#include "mlir/IR/BuiltinOps.h"

/// Assertions against undefined behaviour. Each message completes "it ...".
namespace tlsp::execute {

// For the function before the script: inputs on which one of these fails are not valid.

/// What the tensor ops that bufferization leaves no trace of demand of their operands.
void checkTensorShapes(mlir::ModuleOp module);
/// The same for the bufferized ops.
void checkBufferShapes(mlir::ModuleOp module);
/// Divisions, shifts and conversions that give poison, and steps that are not positive.
void checkArithmetic(mlir::ModuleOp module);

// For every step.

/// That the transfers which say so are in bounds.
void checkTransfers(mlir::ModuleOp module);
void checkLoadsAndStores(mlir::ModuleOp module);
/// Puts each assertion's position before its message, which tells how far a call got, and
/// lowers it. Upstream's lowering takes cubic time to find names for the messages.
mlir::LogicalResult lowerChecks(mlir::ModuleOp module);

} // namespace tlsp::execute
