#pragma once

#include "mlir/IR/Operation.h"

namespace tlsp {

/// One dimension of a payload loop. A bound that is no constant is absent.
struct LoopBounds {
  std::optional<std::int64_t> lower;
  std::optional<std::int64_t> upper;
  std::optional<std::int64_t> step;

  std::optional<std::int64_t> tripCount() const;
};

bool isLoop(mlir::Operation *op);
/// Whether it is an `scf.for` or an `affine.for`.
bool isForLoop(mlir::Operation *op);

/// One for each induction variable; empty if the op is no counted loop.
llvm::SmallVector<LoopBounds, 1> boundsOf(mlir::Operation *loop);
/// Over all its dimensions.
std::optional<std::int64_t> tripCountOf(mlir::Operation *loop);

/// The `scf.for` loops that enclose the op with no other op between, innermost first.
llvm::SmallVector<mlir::Operation *> forLoopsAround(mlir::Operation *op);

/// Whether the value is the same in every iteration, even if it is computed inside the loop.
bool isInvariant(mlir::Value value, mlir::Operation *loop);

/// Whether the value is an iter_arg that its loop yields as it is.
bool isHandedOn(mlir::Value value);

/// How often one thread executes an op in one call of its function.
struct Repetitions {
  /// The product of the constant trip counts.
  std::uint64_t count = 1;
  /// Whether a loop around it has no constant trip count.
  bool isOpen = false;

  bool isHot() const;
  /// For comparing ops.
  std::uint64_t weight() const;
  /// "64 times", or "in every iteration".
  std::string text() const;
};

/// Loops that are mapped to a device do not count, since each of their iterations is a thread.
/// Nor do those outside the nearest op that `isBoundary` accepts.
Repetitions repetitionsOf(mlir::Operation *op,
                          llvm::function_ref<bool(mlir::Operation *)> isBoundary = nullptr);

} // namespace tlsp
