#include "core/rules/numbers/Tiles.h"

#include "core/ir/ScriptOps.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "mlir/Interfaces/ShapedOpInterfaces.h"
#include "mlir/Interfaces/ViewLikeInterface.h"
#include "llvm/Support/CheckedArithmetic.h"

namespace tlsp {

namespace {

namespace affine = mlir::affine;

/// Computes index values in one iteration. Loops are in their first unless `set` says otherwise.
class IndexEvaluator {
public:
  void set(mlir::Value variable, std::int64_t value) { known[variable] = value; }

  std::optional<std::int64_t> valueOf(mlir::OpFoldResult index, unsigned depth = 0) {
    constexpr unsigned kMostDepth = 32;
    if (std::optional<std::int64_t> constant = mlir::getConstantIntValue(index))
      return constant;
    auto value = llvm::dyn_cast<mlir::Value>(index);
    if (!value || depth > kMostDepth)
      return std::nullopt;
    if (auto found = known.find(value); found != known.end())
      return found->second;
    std::optional<std::int64_t> computed = compute(value, depth + 1);
    known[value] = computed;
    return computed;
  }

private:
  std::optional<std::int64_t> compute(mlir::Value value, unsigned depth) {
    constexpr std::int64_t kDynamicSize = 1009;
    mlir::Operation *op = value.getDefiningOp();
    if (!op)
      return firstValueOf(value, depth);
    if (llvm::isa<mlir::ShapedDimOpInterface>(op))
      return kDynamicSize;
    if (!llvm::isa<affine::AffineApplyOp, affine::AffineMinOp, affine::AffineMaxOp>(op))
      return std::nullopt;
    llvm::SmallVector<std::int64_t> inputs;
    for (mlir::Value operand : op->getOperands()) {
      std::optional<std::int64_t> input = valueOf(operand, depth);
      if (!input)
        return std::nullopt;
      inputs.push_back(*input);
    }
    mlir::AffineMap map = op->getAttrOfType<mlir::AffineMapAttr>("map").getValue();
    std::optional<std::int64_t> best;
    for (mlir::AffineExpr expression : map.getResults()) {
      std::optional<std::int64_t> next =
          evaluate(expression, inputs, llvm::ArrayRef(inputs).drop_front(map.getNumDims()));
      if (!next)
        return std::nullopt;
      if (!best || (llvm::isa<affine::AffineMinOp>(op) ? next < best : next > best))
        best = next;
    }
    return best;
  }

  std::optional<std::int64_t> firstValueOf(mlir::Value variable, unsigned depth) {
    auto loop =
        llvm::dyn_cast<mlir::LoopLikeOpInterface>(variable.getParentRegion()->getParentOp());
    auto variables = loop ? loop.getLoopInductionVars() : std::nullopt;
    auto lower = loop ? loop.getLoopLowerBounds() : std::nullopt;
    if (variables && lower)
      for (auto [candidate, bound] : llvm::zip(*variables, *lower))
        if (candidate == variable)
          return valueOf(bound, depth);
    return std::nullopt;
  }

  llvm::DenseMap<mlir::Value, std::optional<std::int64_t>> known;
};

void addTile(std::vector<Tile> &tiles, IndexEvaluator evaluator,
             llvm::ArrayRef<SliceRange> ranges) {
  Tile tile;
  for (const SliceRange &range : ranges) {
    std::optional<std::int64_t> offset = evaluator.valueOf(range.offset);
    std::optional<std::int64_t> size = evaluator.valueOf(range.size);
    if (!offset || !size || *size <= 0)
      return;
    tile.offsets.push_back(*offset);
    tile.sizes.push_back(*size);
  }
  tiles.push_back(std::move(tile));
}

void addTilesAlong(std::vector<Tile> &tiles, mlir::LoopLikeOpInterface loop,
                   llvm::ArrayRef<SliceRange> ranges) {
  constexpr unsigned kMostIterations = 16;
  auto variables = loop.getLoopInductionVars();
  auto uppers = loop.getLoopUpperBounds();
  auto steps = loop.getLoopSteps();
  if (!variables || !uppers || !steps)
    return;
  for (auto [variable, upperBound, stepSize] : llvm::zip(*variables, *uppers, *steps)) {
    IndexEvaluator first;
    std::optional<std::int64_t> value = first.valueOf(variable);
    std::optional<std::int64_t> upper = first.valueOf(upperBound);
    std::optional<std::int64_t> step = first.valueOf(stepSize);
    for (unsigned iteration = 1; value && step && iteration < kMostIterations; ++iteration) {
      value = llvm::checkedAdd(*value, *step);
      if (!value || (upper && value >= upper))
        break;
      IndexEvaluator later;
      later.set(variable, *value);
      addTile(tiles, std::move(later), ranges);
    }
  }
}

} // namespace

bool cutsTiles(mlir::Operation *op) {
  return !knownOp(op).tileSizes.empty() ||
         isTransformOp(op, "structured.fuse_into_containing_op") ||
         isTransformOp(op, "structured.split") || isTransformOp(op, "structured.scalarize");
}

std::optional<std::int64_t> evaluate(mlir::AffineExpr expression,
                                     llvm::ArrayRef<std::int64_t> dimensions,
                                     llvm::ArrayRef<std::int64_t> symbols) {
  auto pick = [](llvm::ArrayRef<std::int64_t> inputs, unsigned position) {
    return position < inputs.size() ? std::optional(inputs[position]) : std::nullopt;
  };
  if (auto constant = llvm::dyn_cast<mlir::AffineConstantExpr>(expression))
    return constant.getValue();
  if (auto dimension = llvm::dyn_cast<mlir::AffineDimExpr>(expression))
    return pick(dimensions, dimension.getPosition());
  if (auto symbol = llvm::dyn_cast<mlir::AffineSymbolExpr>(expression))
    return pick(symbols, symbol.getPosition());
  auto binary = llvm::cast<mlir::AffineBinaryOpExpr>(expression);
  std::optional<std::int64_t> left = evaluate(binary.getLHS(), dimensions, symbols);
  std::optional<std::int64_t> right = evaluate(binary.getRHS(), dimensions, symbols);
  if (!left || !right)
    return std::nullopt;
  if (binary.getKind() == mlir::AffineExprKind::Add)
    return llvm::checkedAdd(*left, *right);
  if (binary.getKind() == mlir::AffineExprKind::Mul)
    return llvm::checkedMul(*left, *right);
  if (*right < 1)
    return std::nullopt;
  if (binary.getKind() == mlir::AffineExprKind::Mod)
    return llvm::mod(*left, *right);
  return binary.getKind() == mlir::AffineExprKind::FloorDiv ? llvm::divideFloorSigned(*left, *right)
                                                            : llvm::divideCeilSigned(*left, *right);
}

NewSlices::NewSlices(const StepResult &result) {
  for (mlir::Operation *op : result.created)
    if (llvm::StringRef name = op->getName().getStringRef();
        name == "tensor.extract_slice" || name == "memref.subview")
      slices.insert(op);
}

std::optional<SliceRange> NewSlices::rangeOf(mlir::Value value, unsigned dimension) const {
  if (!slices.contains(value.getDefiningOp()))
    return std::nullopt;
  auto slice = value.getDefiningOp<mlir::OffsetSizeAndStrideOpInterface>();
  llvm::SmallVector<mlir::OpFoldResult> offsets = slice.getMixedOffsets();
  if (std::ssize(offsets) != llvm::cast<mlir::ShapedType>(value.getType()).getRank() ||
      dimension >= offsets.size())
    return std::nullopt;
  return SliceRange{offsets[dimension], slice.getMixedSizes()[dimension]};
}

std::vector<Tile> sampleTiles(mlir::Operation *op, llvm::ArrayRef<SliceRange> ranges) {
  std::vector<Tile> tiles;
  addTile(tiles, {}, ranges);
  while ((op = op->getParentOp()))
    if (auto loop = llvm::dyn_cast<mlir::LoopLikeOpInterface>(op))
      addTilesAlong(tiles, loop, ranges);
  return tiles;
}

} // namespace tlsp
