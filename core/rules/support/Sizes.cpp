#include "core/rules/support/Sizes.h"

#include "core/ir/ScriptOps.h"
#include "core/rules/support/StatementText.h"

#include "mlir/Interfaces/TilingInterface.h"

namespace tlsp {

llvm::SmallVector<std::int64_t> integersOf(mlir::Operation *op, std::string_view attribute) {
  mlir::Attribute list = attribute.empty() ? nullptr : op->getAttr(attribute);
  if (auto dense = llvm::dyn_cast_if_present<mlir::DenseI64ArrayAttr>(list))
    return llvm::to_vector(dense.asArrayRef());
  llvm::SmallVector<std::int64_t> integers;
  if (auto array = llvm::dyn_cast_if_present<mlir::ArrayAttr>(list))
    for (auto integer : array.getAsRange<mlir::IntegerAttr>())
      integers.push_back(integer.getInt());
  return integers;
}

/// Fills the gaps in the written list from the parameters that hold one number.
static Sizes resolve(std::string_view keyword, mlir::Operation *op, std::string_view attribute,
                     const RunningStep *step) {
  Sizes sizes{keyword, integersOf(op, attribute)};
  std::size_t operand = 1;
  for (std::int64_t &size : sizes.values) {
    if (!step || mlir::ShapedType::isStatic(size) || operand >= step->operands.size())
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
  const KnownOp &known = knownOp(op);
  if (known.tileSizes.empty())
    return std::nullopt;
  Sizes sizes = resolve("num_threads", op, known.numThreads, step);
  if (sizes.values.empty())
    sizes = resolve("tile_sizes", op, known.tileSizes, step);
  // Then one operand holds the whole list.
  bool isPacked = !known.numThreads.empty() && sizes.values.empty() && op->getNumOperands() > 1;
  return isPacked ? std::nullopt : std::optional(sizes);
}

std::optional<Sizes> vectorSizesOf(mlir::Operation *op, const RunningStep *step) {
  if (knownOp(op).vectorSizes.empty())
    return std::nullopt;
  Sizes sizes = resolve("vector_sizes", op, knownOp(op).vectorSizes, step);
  auto flags = op->getAttrOfType<mlir::DenseBoolArrayAttr>("scalable_sizes");
  for (auto [size, scalable] :
       llvm::zip(sizes.values, flags ? flags.asArrayRef() : llvm::ArrayRef<bool>()))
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
