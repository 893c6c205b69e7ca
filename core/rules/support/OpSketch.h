#pragma once

#include "core/rules/RuleContext.h"
#include "core/rules/support/Loops.h"

namespace tlsp {

/// What a message needs of a payload op. It is cheap to take, and outlives the op.
class OpSketch {
public:
  explicit OpSketch(mlir::Operation *op);

  mlir::OperationName name;
  mlir::Location location;

  /// Links the op's place in the source, and says what the steps so far have made of it.
  void linkFrom(Finding &finding, const SourceIndex &source) const;

private:
  /// Such as "it is on tensor<4x8xf32>"; empty if there is nothing to tell.
  std::string state() const;

  llvm::SmallVector<mlir::Type, 4> types;
  llvm::SmallVector<LoopBounds, 1> bounds;
};

/// "the linalg.fill" if the handle holds one op; else "2 of the 5 ops in %ops (2 linalg.fill)".
std::string someOf(const SourceIndex &source, mlir::Value handle, llvm::ArrayRef<OpSketch> some,
                   std::size_t total);

} // namespace tlsp
