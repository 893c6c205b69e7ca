#include "core/rules/support/Sizes.h"

#include "core/rules/support/StatementText.h"

#include "mlir/Dialect/Linalg/TransformOps/LinalgTransformOps.h"
#include "mlir/Interfaces/TilingInterface.h"

namespace tlsp {

namespace transform = mlir::transform;

/// Fills the gaps in `written` from the parameters that hold one number.
static Sizes resolve(std::string_view keyword, llvm::ArrayRef<std::int64_t> written,
                     mlir::OperandRange dynamic, const RunningStep *step) {
  Sizes sizes{keyword, llvm::to_vector(written)};
  if (!step || dynamic.empty())
    return sizes;
  std::size_t operand = dynamic.getBeginOperandIndex();
  for (std::int64_t &size : sizes.values) {
    if (mlir::ShapedType::isStatic(size) || operand >= step->operands.size())
      continue;
    llvm::ArrayRef<mlir::Attribute> params = step->operands[operand++].params;
    if (params.empty() || !llvm::all_equal(params))
      continue;
    if (auto number = llvm::dyn_cast<mlir::IntegerAttr>(params.front()))
      size = number.getValue().trySExtValue().value_or(size);
  }
  return sizes;
}

std::optional<Sizes> tileSizesOf(mlir::Operation *op, const RunningStep *step) {
  if (auto tile = llvm::dyn_cast<transform::TileUsingForOp>(op))
    return resolve("tile_sizes", tile.getStaticSizes(), tile.getDynamicSizes(), step);
  if (auto fuse = llvm::dyn_cast<transform::FuseOp>(op))
    return resolve("tile_sizes", fuse.getStaticTileSizes(), fuse.getTileSizes(), step);
  if (auto tile = llvm::dyn_cast<transform::TileUsingForallOp>(op)) {
    if (tile.getPackedNumThreads() || tile.getPackedTileSizes())
      return std::nullopt;
    if (tile.getStaticNumThreads().empty())
      return resolve("tile_sizes", tile.getStaticTileSizes(), tile.getTileSizes(), step);
    return resolve("num_threads", tile.getStaticNumThreads(), tile.getNumThreads(), step);
  }
  if (auto tile = llvm::dyn_cast<transform::TileReductionUsingForallOp>(op)) {
    if (tile.getNumThreads().empty())
      return Sizes{"tile_sizes", llvm::to_vector(tile.getTileSizes())};
    return Sizes{"num_threads", llvm::to_vector(tile.getNumThreads())};
  }
  if (auto tile = llvm::dyn_cast<transform::TileReductionUsingForOp>(op)) {
    Sizes sizes{"tile_sizes", {}};
    for (auto size : tile.getTileSizes().getAsRange<mlir::IntegerAttr>())
      sizes.values.push_back(size.getInt());
    return sizes;
  }
  return std::nullopt;
}

std::optional<Sizes> vectorSizesOf(mlir::Operation *op, const RunningStep *step) {
  auto vectorize = llvm::dyn_cast<transform::VectorizeOp>(op);
  if (!vectorize)
    return std::nullopt;
  Sizes sizes =
      resolve("vector_sizes", vectorize.getStaticVectorSizes(), vectorize.getVectorSizes(), step);
  for (auto [size, scalable] : llvm::zip(sizes.values, vectorize.getScalableSizes()))
    if (scalable)
      size = mlir::ShapedType::kDynamic;
  return sizes;
}

Span listSpan(const SourceIndex &source, mlir::Operation *op, std::string_view keyword) {
  Span span = source.nameSpan(op);
  if (auto list = StatementText(source, op).listAfter(keyword))
    span.range = list->range;
  return span;
}

std::optional<std::size_t> loopCountOf(mlir::Operation *target) {
  auto tileable = llvm::dyn_cast<mlir::TilingInterface>(target);
  return tileable ? std::optional(tileable.getLoopIteratorTypes().size()) : std::nullopt;
}

} // namespace tlsp
