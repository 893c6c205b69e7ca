#pragma once

#include "mlir/IR/Operation.h"

namespace tlsp {

/// A vector that a loop reads and writes back at the same place in every iteration.
struct Accumulator {
  /// An `scf.for` or an `affine.for`.
  mlir::Operation *loop = nullptr;
  mlir::Operation *read = nullptr;
  mlir::Operation *write = nullptr;
  /// The memref, or the tensor that the loop carries or a slice of it.
  mlir::Value base;
  llvm::SmallVector<mlir::Value> indices;

  bool isOnTensor() const;
};

/// Whether it is a `vector.transfer_write` or a `vector.store`.
bool writesVector(mlir::Operation *op);

/// Those directly in the body of `loop`; none if it is no such loop, or has a single iteration.
llvm::SmallVector<Accumulator, 1> accumulatorsOf(mlir::Operation *loop);

} // namespace tlsp
