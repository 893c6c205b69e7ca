#include "core/rules/causes/Preconditions.h"
#include "core/rules/support/Sizes.h"
#include "core/rules/support/Wording.h"
#include "core/source/Spelling.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Transform/Interfaces/TransformInterfaces.h"

namespace tlsp {

namespace {

namespace linalg = mlir::linalg;

/// Whether the index falls as one of the loops advances.
bool runsBackwards(mlir::AffineExpr index) {
  bool falls = false;
  index.walk([&](mlir::AffineExpr part) {
    auto product = llvm::dyn_cast<mlir::AffineBinaryOpExpr>(part);
    if (part.getKind() != mlir::AffineExprKind::Mul)
      return;
    auto factor = llvm::dyn_cast<mlir::AffineConstantExpr>(product.getRHS());
    falls |= factor && factor.getValue() < 0;
  });
  return falls;
}

/// `isCut` says which loops the step tiles.
std::string whyMapCannotBeSliced(mlir::Operation *target,
                                 llvm::function_ref<bool(unsigned)> isCut) {
  auto op = llvm::dyn_cast<linalg::LinalgOp>(target);
  if (!op)
    return "";
  for (auto [operand, map] : llvm::enumerate(op.getIndexingMapsArray()))
    for (mlir::AffineExpr index : map.getResults())
      for (unsigned loop = 0; loop < map.getNumDims(); ++loop)
        if (index.isFunctionOfDim(loop) && isCut(loop) && runsBackwards(index))
          return concat("the indexing map of operand ", operand, " runs backwards, as ", index,
                        ", and tiling slices only maps that rise; leave dimension ", loop,
                        " untiled, or read that operand with tensor.extract");
  return "";
}

std::string whyTilesAreInvalid(const Attempt &attempt) {
  std::optional<Sizes> sizes = tileSizesOf(attempt.step.op, &attempt.step);
  if (!sizes)
    return "";
  llvm::ArrayRef<std::int64_t> values = sizes->values;
  std::size_t mappings = attempt.list("mapping").size();
  std::size_t tiled = values.size() - llvm::count(values, 0);
  if (mappings != 0 && mappings != tiled)
    return concat("it tiles ", countOf(tiled, "dimension"), " and has ",
                  countOf(mappings, "mapping"), "; give one for each size that is not 0");
  return whyMapCannotBeSliced(
      attempt.target, [&](unsigned loop) { return loop < values.size() && values[loop] != 0; });
}

std::string whySplitIsInvalid(const Attempt &attempt) {
  return whyMapCannotBeSliced(attempt.target,
                              [&](unsigned loop) { return loop == attempt.integer("dimension"); });
}

std::string whyFusedTileIsInvalid(const Attempt &attempt) {
  return whyMapCannotBeSliced(attempt.target, [](unsigned) { return true; });
}

std::string whyNoMultiTileSizes(const Attempt &attempt) {
  auto op = llvm::dyn_cast<linalg::LinalgOp>(attempt.target);
  if (std::string why = whyNoSuchDimension(attempt); !op || !why.empty())
    return why;
  std::int64_t size = op.getStaticLoopRanges()[attempt.integer("dimension")];
  std::int64_t divisor = attempt.integer("divisor", 1);
  if (!llvm::isa<transform::TransformParamTypeInterface>(attempt.step.op->getResult(0).getType()) ||
      mlir::ShapedType::isDynamic(size) || divisor <= 0 || size % divisor == 0)
    return "";
  return concat("the divisor ", divisor, " does not divide ", size,
                ", so no tiles that are multiples of it cover the dimension");
}

std::string whyNotInterchanged(const Attempt &attempt) {
  std::size_t entries = attempt.integers("iterator_interchange").size();
  std::optional<std::size_t> loops = loopCountOf(attempt.target);
  if (!loops || entries == 0 || entries == *loops)
    return "";
  return concat("the op has ", countOf(*loops, "loop"), ", and iterator_interchange names ",
                entries, "; list them all");
}

/// The step fails only if no named op fits, so this says what would have to.
std::string whyNotSpecialized(const Attempt &attempt) {
  auto op = llvm::dyn_cast<linalg::GenericOp>(attempt.target);
  if (!op || attempt.step.operands.front().ops.size() != 1)
    return "";
  std::vector<std::string> body;
  for (mlir::Operation &inner : op.getBody()->without_terminator())
    body.push_back(concat(inner.getName()));
  std::vector<std::string> maps;
  for (mlir::AffineMap map : op.getIndexingMapsArray())
    maps.push_back(concat(map));
  return concat("MLIR knows no named op with ",
                body.empty() ? "an empty body" : "a body of " + listOf(body), " and the maps ",
                listOf(maps));
}

std::string whyNotFlattened(const Attempt &attempt) {
  auto op = llvm::dyn_cast<linalg::LinalgOp>(attempt.target);
  if (!op)
    return "it needs an elementwise linalg op";
  llvm::SmallVector<unsigned> reductions;
  op.getReductionDims(reductions);
  if (!reductions.empty())
    return concat("it needs an elementwise op, and dimension ", reductions.front(),
                  " is a reduction");
  for (mlir::OpOperand &operand : op->getOpOperands()) {
    if (mlir::AffineMap map = op.getMatchingIndexingMap(&operand); !map.isProjectedPermutation())
      return concat("it needs an elementwise op, and operand ", operand.getOperandNumber(),
                    " has the map ", map);
    auto buffer = llvm::dyn_cast<mlir::MemRefType>(operand.get().getType());
    if (buffer && buffer.getRank() > 1 &&
        !mlir::memref::CollapseShapeOp::isGuaranteedCollapsible(
            buffer, {llvm::to_vector<2>(llvm::seq(buffer.getRank()))}))
      return concat("operand ", operand.getOperandNumber(), ", a ", buffer,
                    ", is not contiguous, so it cannot be collapsed");
  }
  return "";
}

std::string whyFlatOpIsInvalid(const Attempt &attempt) {
  if (auto op = llvm::dyn_cast<linalg::LinalgOp>(attempt.target))
    for (auto [operand, map] : llvm::enumerate(op.getIndexingMapsArray()))
      if (map.getNumResults() != 0 && !map.isIdentity())
        return concat("operand ", operand, " has the map ", map,
                      ", and only identity maps can be flattened");
  return "";
}

std::string whyMatmulNotTransposed(const Attempt &attempt) {
  std::string why = whyNotOneOf(attempt, {"linalg.matmul", "linalg.batch_matmul"});
  if (!why.empty())
    return why;
  if (llvm::cast<linalg::LinalgOp>(attempt.target).hasUserDefinedMaps())
    return "the op has indexing_maps of its own, and it takes only the default ones";
  return whyNotOnTensors(attempt);
}

std::string whyNotDecomposed(const Attempt &attempt) {
  return llvm::isa<linalg::AggregatedOpInterface>(attempt.target)
             ? ""
             : "it takes only an op that is made of others, such as linalg.softmax";
}

std::string whyNoScalarLoops(const Attempt &attempt) {
  return llvm::isa<linalg::SoftmaxOp>(attempt.target)
             ? "the op has no scalar form; apply decompose_interface to it before bufferizing"
             : "";
}

} // namespace

std::span<const Precondition> structuredPreconditions() {
  using enum Precondition::Breach;
  static constexpr Precondition kAll[] = {
      {"structured.continuous_tile_sizes", whyNoSuchDimension},
      {"structured.convert_to_loops", whyNoScalarLoops},
      {"structured.decompose_interface", whyNotDecomposed},
      {"structured.decompose_interface", whyNotOnTensors, Corrupts},
      {"structured.flatten_elementwise", whyNotFlattened},
      {"structured.flatten_elementwise", whyFlatOpIsInvalid, Corrupts},
      {"structured.fuse", whyTilesAreInvalid, Corrupts},
      {"structured.fuse_into_containing_op", whyFusedTileIsInvalid, Corrupts},
      {"structured.interchange", whyNotInterchanged},
      {"structured.multitile_sizes", whyNoMultiTileSizes},
      {"structured.specialize", whyNotSpecialized},
      {"structured.split", whyNoSuchDimension},
      {"structured.split", whySplitIsInvalid, Corrupts},
      {"structured.tile_using_for", whyTilesAreInvalid, Corrupts},
      {"structured.tile_using_forall", whyTilesAreInvalid, Corrupts},
      {"structured.transpose_matmul", whyMatmulNotTransposed},
  };
  return kAll;
}

} // namespace tlsp
