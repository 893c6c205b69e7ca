#pragma once

#include "core/engines/StepObserver.h"

#include "mlir/IR/AffineExpr.h"

namespace tlsp {

/// Whether the script op cuts payload ops into tiles: it tiles, fuses or splits.
bool cutsTiles(mlir::Operation *op);

/// Nothing if it overflows, divides by less than 1, or names an input that is missing.
std::optional<std::int64_t> evaluate(mlir::AffineExpr expression,
                                     llvm::ArrayRef<std::int64_t> dimensions,
                                     llvm::ArrayRef<std::int64_t> symbols = {});

/// One dimension of a slice.
struct SliceRange {
  mlir::OpFoldResult offset;
  mlir::OpFoldResult size;
};

/// The slices that one step has made.
class NewSlices {
public:
  explicit NewSlices(const StepResult &result);
  /// Nothing unless `value` is one of them.
  std::optional<SliceRange> rangeOf(mlir::Value value, unsigned dimension) const;

private:
  llvm::DenseSet<mlir::Operation *> slices;
};

/// The values of some `SliceRange`s in one iteration.
struct Tile {
  llvm::SmallVector<std::int64_t> offsets;
  llvm::SmallVector<std::int64_t> sizes;
};

/// The first few tiles along each loop around `op`. A dynamic size is taken to be a large prime.
std::vector<Tile> sampleTiles(mlir::Operation *op, llvm::ArrayRef<SliceRange> ranges);

} // namespace tlsp
