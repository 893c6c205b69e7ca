#pragma once

#include "core/ir/SourceIndex.h"
#include "core/trace/InvalidatedHandle.h"

namespace tlsp {

/// What is remembered of a payload op, which may be gone.
struct PayloadNote {
  std::string opName;
  std::optional<Span> source;
};

/// An `InvalidatedHandle` while it is still in a job, where it can point at the script's ops.
struct Invalidation {
  InvalidationCause cause = InvalidationCause::Consumed;
  mlir::Operation *consumer = nullptr;
  /// Null for `Erased`.
  mlir::OpOperand *consumed = nullptr;
  /// The calls that lead from the handle's own sequence towards the consumer, outermost first.
  llvm::SmallVector<mlir::Operation *, 1> calls = {};
  /// From a run: the handle's op that was affected, and the consumed op that took it.
  std::optional<PayloadNote> victim = {};
  std::optional<PayloadNote> ancestor = {};
  /// The op whose region holds the consumer and may not run it; else null.
  mlir::Operation *condition = nullptr;
  bool derived = true;
  bool certain = true;

  InvalidatedHandle of(mlir::Value handle, const SourceIndex &source) const;
};

} // namespace tlsp
