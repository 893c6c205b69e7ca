#pragma once

#include "mlir/IR/Operation.h"

namespace tlsp {

using Constants = llvm::SmallVector<mlir::Attribute>;

/// `number` in an integer, index or float type; null for any other type.
mlir::Attribute constantOf(mlir::Type type, int number);

/// What the body of a structured op yields in one iteration, by MLIR's constant folding. Nothing if
/// an op does not fold. A value from outside that is no constant is taken to be `sample`.
std::optional<Constants> foldBody(mlir::Block &body, llvm::ArrayRef<mlir::Attribute> arguments,
                                  llvm::ArrayRef<std::int64_t> iteration, int sample);

} // namespace tlsp
