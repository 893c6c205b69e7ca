#pragma once

#include "core/rules/RuleContext.h"

namespace tlsp {

/// The list of sizes that a tiling or vectorizing op is given.
struct Sizes {
  /// `tile_sizes`, `num_threads` or `vector_sizes`.
  std::string_view keyword;
  /// `ShapedType::kDynamic` stands for one that is not known.
  llvm::SmallVector<std::int64_t> values;
};

/// The list of integers in an attribute; empty if the op lacks it.
llvm::SmallVector<std::int64_t> integersOf(mlir::Operation *op, std::string_view attribute);

/// Nothing for any other op. With the op's running step, parameters count as known.
std::optional<Sizes> tileSizesOf(mlir::Operation *op, const RunningStep *step = nullptr);
/// Scalable sizes are not known.
std::optional<Sizes> vectorSizesOf(mlir::Operation *op, const RunningStep *step = nullptr);

/// The `[...]` after `keyword` in the op's text; else the op's name.
Span listSpan(const SourceIndex &source, mlir::Operation *op, std::string_view keyword);

/// How many loops tiling sees in a payload op, if it can be tiled.
std::optional<std::size_t> loopCountOf(mlir::Operation *target);

} // namespace tlsp
