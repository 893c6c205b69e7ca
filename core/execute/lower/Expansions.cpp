#include "core/execute/lower/Expansions.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/SCF/Transforms/TileUsingInterface.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/ADT/TypeSwitch.h"

namespace tlsp::execute {
namespace {

using mlir::Location;
using mlir::OpBuilder;
using mlir::RewriterBase;
using mlir::Value;
using mlir::ValueRange;
namespace arith = mlir::arith;
namespace linalg = mlir::linalg;
namespace tensor = mlir::tensor;

/// Replaces a pack or an unpack by a tensor that is computed element by element. Upstream's own
/// lowering is what some scripts put to the test, and it refuses dynamic tiles.
template <typename Relayout>
void replaceByGenerate(RewriterBase &rewriter, Relayout op,
                       llvm::function_ref<Value(OpBuilder &, Location, ValueRange)> elementAt) {
  llvm::SmallVector<Value> extents;
  for (auto [dimension, size] : llvm::enumerate(op.getDestType().getShape()))
    if (mlir::ShapedType::isDynamic(size))
      extents.push_back(tensor::DimOp::create(rewriter, op.getLoc(), op.getDest(), dimension));
  rewriter.replaceOpWithNewOp<tensor::GenerateOp>(
      op, op.getDestType(), extents, [&](OpBuilder &builder, Location at, ValueRange index) {
        tensor::YieldOp::create(builder, at, elementAt(builder, at, index));
      });
}

void expand(RewriterBase &rewriter, linalg::PackOp pack) {
  replaceByGenerate(rewriter, pack, [&](OpBuilder &builder, Location at, ValueRange packed) {
    llvm::SmallVector<Value> index(packed.take_front(pack.getSourceRank()));
    for (auto [position, dimension] : llvm::enumerate(pack.getOuterDimsPerm()))
      index[dimension] = packed[position];
    Value isInside = arith::ConstantIntOp::create(builder, at, 1, 1);
    for (auto [dimension, tile, inner] : llvm::zip(pack.getInnerDimsPos(), pack.getMixedTiles(),
                                                   packed.drop_front(pack.getSourceRank()))) {
      Value start = arith::MulIOp::create(builder, at, index[dimension],
                                          mlir::getValueOrCreateConstantIndexOp(builder, at, tile));
      index[dimension] = arith::AddIOp::create(builder, at, start, inner);
      Value size = tensor::DimOp::create(builder, at, pack.getSource(), dimension);
      isInside = arith::AndIOp::create(
          builder, at, isInside,
          arith::CmpIOp::create(builder, at, arith::CmpIPredicate::ult, index[dimension], size));
    }
    auto read = [&](OpBuilder &inner) -> Value {
      return tensor::ExtractOp::create(inner, at, pack.getSource(), index);
    };
    if (!pack.getPaddingValue())
      return read(builder);
    return Value(
        mlir::scf::IfOp::create(
            builder, at, isInside,
            [&](OpBuilder &inner, Location) { mlir::scf::YieldOp::create(inner, at, read(inner)); },
            [&](OpBuilder &inner, Location) {
              mlir::scf::YieldOp::create(inner, at, pack.getPaddingValue());
            })
            .getResult(0));
  });
}

void expand(RewriterBase &rewriter, linalg::UnPackOp unpack) {
  replaceByGenerate(rewriter, unpack, [&](OpBuilder &builder, Location at, ValueRange plain) {
    llvm::SmallVector<Value> outer(plain);
    llvm::SmallVector<Value> inner;
    for (auto [dimension, tile] : llvm::zip(unpack.getInnerDimsPos(), unpack.getMixedTiles())) {
      Value size = mlir::getValueOrCreateConstantIndexOp(builder, at, tile);
      outer[dimension] = arith::DivUIOp::create(builder, at, plain[dimension], size);
      inner.push_back(arith::RemUIOp::create(builder, at, plain[dimension], size));
    }
    if (!unpack.getOuterDimsPerm().empty())
      mlir::applyPermutationToVector(outer, unpack.getOuterDimsPerm());
    outer.append(inner);
    return Value(tensor::ExtractOp::create(builder, at, unpack.getSource(), outer));
  });
}

void expand(RewriterBase &rewriter, linalg::SoftmaxOp softmax) {
  if (softmax->getNumResults() == 1) {
    if (auto results = softmax.decomposeOperation(rewriter); mlir::succeeded(results))
      rewriter.replaceOp(softmax, *results);
    return;
  }
  // Upstream decomposes it on tensors only.
  Location at = softmax.getLoc();
  mlir::Type type = mlir::memref::getTensorTypeFromMemRefType(softmax.getInput().getType());
  Value input = mlir::bufferization::ToTensorOp::create(rewriter, at, type, softmax.getInput(),
                                                        /*restrict=*/true, /*writable=*/false);
  Value empty = tensor::EmptyOp::create(rewriter, at, tensor::getMixedSizes(rewriter, at, input),
                                        mlir::getElementTypeOrSelf(type));
  auto onTensors =
      linalg::SoftmaxOp::create(rewriter, at, type, input, empty, softmax.getDimension());
  mlir::bufferization::MaterializeInDestinationOp::create(
      rewriter, at, mlir::Type(), onTensors->getResult(0), softmax.getOutput(), /*restrict=*/false,
      /*writable=*/true);
  rewriter.eraseOp(softmax);
  rewriter.setInsertionPoint(onTensors);
  expand(rewriter, onTensors);
}

void expand(RewriterBase &rewriter, tensor::ConcatOp concat) {
  if (auto results = concat.decomposeOperation(rewriter); mlir::succeeded(results))
    rewriter.replaceOp(concat, *results);
}

/// Upstream's decomposition is wrong on dynamic shapes, so such an op is first cut into single
/// tiles.
template <typename Op>
void expandWinograd(RewriterBase &rewriter, Op op,
                    mlir::FailureOr<mlir::Operation *> (*decompose)(RewriterBase &, Op)) {
  // It takes the bounds of its loops from the transformed side.
  auto isStatic = [](Op known) {
    constexpr unsigned kOperand = std::is_same_v<Op, linalg::WinogradOutputTransformOp> ? 0 : 1;
    return llvm::cast<mlir::ShapedType>(known->getOperand(kOperand).getType()).hasStaticShape();
  };
  if (!isStatic(op)) {
    mlir::scf::SCFTilingOptions options;
    llvm::SmallVector<mlir::OpFoldResult> ones(op.getLoopIteratorTypes().size(),
                                               rewriter.getIndexAttr(1));
    // These two loops are within a tile.
    std::fill_n(ones.begin() + (std::is_same_v<Op, linalg::WinogradFilterTransformOp> ? 1 : 0), 2,
                rewriter.getIndexAttr(0));
    auto tiled = mlir::scf::tileUsingSCF(rewriter, op, options.setTileSizes(ones));
    if (mlir::failed(tiled))
      return;
    rewriter.replaceOp(op, tiled->replacements);
    op = llvm::cast<Op>(tiled->tiledOps.front());
    rewriter.setInsertionPoint(op);
  }
  if (isStatic(op))
    std::ignore = decompose(rewriter, op);
}

void expand(RewriterBase &rewriter, mlir::vector::ContractionOp contraction) {
  mlir::Type wide = mlir::getElementTypeOrSelf(contraction.getAccType());
  if (auto mask = llvm::dyn_cast<mlir::vector::MaskOp>(contraction->getParentOp()))
    rewriter.setInsertionPoint(mask);
  for (mlir::OpOperand *factor : {&contraction.getLhsMutable(), &contraction.getRhsMutable()}) {
    auto type = llvm::cast<mlir::VectorType>(factor->get().getType());
    if (!wide.isIntOrFloat() || type.getElementTypeBitWidth() >= wide.getIntOrFloatBitWidth())
      continue;
    if (wide.isInteger())
      factor->set(
          arith::ExtSIOp::create(rewriter, contraction.getLoc(), type.clone(wide), factor->get()));
    else
      factor->set(
          arith::ExtFOp::create(rewriter, contraction.getLoc(), type.clone(wide), factor->get()));
  }
}

void expand(RewriterBase &rewriter, mlir::vector::LoadOp load) {
  mlir::VectorType type = load.getVectorType();
  if (type.getRank() > 1 && load.getMemRefType().getElementType() == type.getElementType())
    rewriter.replaceOpWithNewOp<mlir::vector::TransferReadOp>(
        load, type, load.getBase(), load.getIndices(), std::nullopt,
        llvm::SmallVector<bool>(type.getRank(), true));
}

void expand(RewriterBase &rewriter, mlir::vector::StoreOp store) {
  mlir::VectorType type = store.getVectorType();
  if (type.getRank() > 1 && store.getMemRefType().getElementType() == type.getElementType())
    rewriter.replaceOpWithNewOp<mlir::vector::TransferWriteOp>(
        store, store.getValueToStore(), store.getBase(), store.getIndices(),
        llvm::SmallVector<bool>(type.getRank(), true));
}

} // namespace

void expandAggregates(mlir::ModuleOp module) {
  mlir::IRRewriter rewriter(module.getContext());
  module.walk([&](mlir::Operation *op) {
    rewriter.setInsertionPoint(op);
    llvm::TypeSwitch<mlir::Operation *>(op)
        .Case<linalg::PackOp, linalg::UnPackOp, linalg::SoftmaxOp, tensor::ConcatOp,
              mlir::vector::ContractionOp, mlir::vector::LoadOp, mlir::vector::StoreOp>(
            [&](auto known) { expand(rewriter, known); })
        .Case([&](linalg::WinogradFilterTransformOp known) {
          expandWinograd(rewriter, known, linalg::decomposeWinogradFilterTransformOp);
        })
        .Case([&](linalg::WinogradInputTransformOp known) {
          expandWinograd(rewriter, known, linalg::decomposeWinogradInputTransformOp);
        })
        .Case([&](linalg::WinogradOutputTransformOp known) {
          expandWinograd(rewriter, known, linalg::decomposeWinogradOutputTransformOp);
        })
        // Bufferization refuses it otherwise.
        .Case([](mlir::bufferization::ToTensorOp known) { known.setRestrict(true); });
  });
}

void expandCopies(mlir::ModuleOp module) {
  mlir::IRRewriter rewriter(module.getContext());
  module.walk([&](mlir::memref::CopyOp copy) {
    if (!llvm::all_of(copy->getOperandTypes(), llvm::IsaPred<mlir::MemRefType>))
      return;
    rewriter.setInsertionPoint(copy);
    linalg::makeMemRefCopyOp(rewriter, copy.getLoc(), copy.getSource(), copy.getTarget());
    rewriter.eraseOp(copy);
  });
}

void isolateIterations(mlir::ModuleOp module) {
  module.walk([](mlir::scf::ForallOp loop) {
    for (auto [shared, initial] : llvm::zip(loop.getRegionOutArgs(), loop.getOutputs()))
      shared.replaceUsesWithIf(initial, [&](mlir::OpOperand &use) {
        return use.getOwner()->getParentOp() != loop.getTerminator();
      });
  });
}

void sinkParallelLoops(mlir::ModuleOp module) {
  mlir::IRRewriter rewriter(module.getContext());
  module.walk([&](linalg::LinalgOp op) {
    if (!op.hasPureTensorSemantics() || op.getNumDpsInits() != 1 ||
        op.getNumReductionLoops() == 0 || !mlir::isMemoryEffectFree(op) ||
        !llvm::isa<mlir::VectorElementTypeInterface>(mlir::getElementTypeOrSelf(op->getResult(0))))
      return;
    mlir::AffineMap map = op.getMatchingIndexingMap(op.getDpsInitOperand(0));
    if (map.getNumResults() == 0 || !map.isProjectedPermutation())
      return;
    unsigned innermost = map.getDimPosition(map.getNumResults() - 1);
    if (innermost + 1 == op.getNumLoops())
      return;
    auto order = llvm::to_vector(llvm::seq(op.getNumLoops()));
    std::rotate(order.begin() + innermost, order.begin() + innermost + 1, order.end());
    rewriter.setInsertionPoint(op);
    auto generic = llvm::dyn_cast<linalg::GenericOp>(*op);
    if (!generic)
      generic = linalg::generalizeNamedOp(rewriter, op).value_or(nullptr);
    if (generic)
      std::ignore = linalg::interchangeGenericOp(rewriter, generic, order);
  });
}

} // namespace tlsp::execute
