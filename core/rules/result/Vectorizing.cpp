#include "core/rules/result/Vectorizing.h"

#include "core/ir/ScriptOps.h"
#include "core/rules/causes/Combiners.h"
#include "core/rules/support/Sizes.h"
#include "core/rules/support/Wording.h"
#include "core/source/Spelling.h"

#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/IR/Matchers.h"

namespace tlsp {

namespace linalg = mlir::linalg;

static constexpr const char *kDynamicShape =
    "its shape is dynamic, so pad or peel it, or use vectorize with vector_sizes";

bool isVectorizingStep(mlir::Operation *op) {
  return isTransformOp(op, "structured.vectorize") ||
         isTransformOp(op, "structured.vectorize_children_and_apply_patterns");
}

bool canVectorize(linalg::LinalgOp op) {
  return !op.hasDynamicShape() && !linalg::isaConvolutionOpInterface(op) &&
         mlir::succeeded(linalg::vectorizeOpPrecondition(op));
}

static std::string whyNotBody(linalg::LinalgOp op, mlir::Operation *step) {
  for (mlir::Operation &inner : op.getBlock()->without_terminator()) {
    if (llvm::isa<mlir::tensor::ExtractOp>(inner)) {
      if (inner.getNumOperands() != 2 && !step->hasAttr("vectorize_nd_extract"))
        return "its body reads a tensor of several dimensions, so add {vectorize_nd_extract}";
    } else if (!inner.hasTrait<mlir::OpTrait::ConstantLike>() &&
               !llvm::isa<linalg::IndexOp>(inner) &&
               inner.getName().getStringRef() != "affine.apply" &&
               !mlir::OpTrait::hasElementwiseMappableTraits(&inner)) {
      return concat("its body holds ", inner.getName(), ", which is not elementwise");
    }
  }
  return "";
}

static std::string whyNotAsManySizes(std::size_t given, std::size_t wanted, llvm::StringRef noun) {
  if (given == 0 || given == wanted)
    return "";
  return concat("it has ", countOf(wanted, noun), ", so it needs ", countOf(wanted, "vector size"),
                ", not ", given);
}

static std::string whyNotPad(mlir::tensor::PadOp pad, std::size_t given) {
  if (!pad.getConstantPaddingValue())
    return "its padding value depends on the position";
  if (given == 0)
    return "a tensor.pad needs vector_sizes";
  for (auto [low, size] : llvm::zip(pad.getMixedLowPad(), pad.getResultType().getShape()))
    if (llvm::isa<mlir::Value>(low) && !mlir::isZeroInteger(low) && size != 1)
      return "it pads at the low end, and only the high end is supported";
  return whyNotAsManySizes(given, pad.getResultType().getRank(), "dimension");
}

static std::string whyNotPackOrUnpack(mlir::Operation *target, std::size_t given) {
  auto isDynamic = [](mlir::Type type) {
    auto shaped = llvm::dyn_cast<mlir::ShapedType>(type);
    return shaped && !shaped.hasStaticShape();
  };
  auto pack = llvm::dyn_cast<linalg::PackOp>(target);
  if (pack && pack.getPaddingValue() &&
      !mlir::matchPattern(pack.getPaddingValue(), mlir::m_Constant()))
    return "its padding value is no constant";
  if (given == 0 && llvm::any_of(target->getOperandTypes(), isDynamic))
    return kDynamicShape;
  if (pack)
    return mlir::getConstantIntValues(pack.getMixedTiles()) ? "" : "its inner tiles are dynamic";
  return whyNotAsManySizes(given, llvm::cast<linalg::UnPackOp>(target).getSourceRank(),
                           "packed dimension");
}

/// For the named convolutions and poolings, which have a vectorizer of their own.
static std::string whyNotConvolution(linalg::LinalgOp op) {
  if (!op.hasDynamicShape())
    return "";
  auto input = llvm::cast<mlir::ShapedType>(op.getDpsInputs().front().getType());
  if (!llvm::isa<linalg::DepthwiseConv1DNwcWcOp>(op))
    return "its shape is dynamic, and a convolution needs a static shape, even with vector_sizes; "
           "pad or peel it first";
  return mlir::ShapedType::isDynamicShape(input.getShape().drop_back())
             ? "its shape is dynamic, and only the channels of a depthwise convolution may be; pad "
               "or peel it first"
             : "";
}

static std::string whyNotScalable(linalg::LinalgOp op, mlir::Operation *step) {
  auto flags = step->getAttrOfType<mlir::DenseBoolArrayAttr>("scalable_sizes");
  llvm::SmallVector<std::int64_t> sizes = integersOf(step, "static_vector_sizes");
  llvm::SmallVector<unsigned> scalable;
  for (unsigned loop = 0; flags && loop < flags.size() && loop < sizes.size(); ++loop)
    if (flags[loop])
      scalable.push_back(loop);
  if (scalable.empty())
    return "";
  if (scalable.size() > 2)
    return "at most two sizes can be scalable";
  llvm::SmallVector<mlir::utils::IteratorType> kinds = op.getIteratorTypesArray();
  unsigned last = scalable.back();
  if (linalg::isReductionIterator(kinds[last])) {
    if (llvm::isa<linalg::MatmulOp>(op))
      return "the reduction of a matmul cannot be scalable";
    return last + 1 != sizes.size() || scalable.size() == 2
               ? "a reduction can be scalable only if it is the last dimension, and the only such"
               : "";
  }
  for (unsigned loop = last + 1; loop < sizes.size(); ++loop)
    if (linalg::isParallelIterator(kinds[loop]) && sizes[loop] != 1)
      return concat("dimension ", last, " is scalable, so the parallel dimension ", loop,
                    " after it must be scalable too, or have the size 1");
  return scalable.size() == 2 && scalable.front() + 1 != last
             ? "two scalable sizes must be next to each other"
             : "";
}

static std::string whyNotStructured(linalg::LinalgOp op, mlir::Operation *step, std::size_t given) {
  if (std::string why = whyNotAsManySizes(given, op.getNumLoops(), "loop"); !why.empty())
    return why;
  if (std::string why = whyNotScalable(op, step); !why.empty())
    return why;
  if (linalg::isaConvolutionOpInterface(op) &&
      !llvm::all_of(op.getIndexingMapsArray(), std::mem_fn(&mlir::AffineMap::isPermutation)))
    if (auto dims = linalg::inferConvolutionDims(op);
        succeeded(dims) && dims->outputImage.size() > 1)
      return "only 1-D convolutions vectorize, so tile it to one row and decompose it first";
  if (llvm::isa<linalg::ConvolutionOpInterface>(op.getOperation()))
    return whyNotConvolution(op);
  if (given == 0 && op.hasDynamicShape())
    return kDynamicShape;
  for (mlir::AffineMap map : op.getIndexingMapsArray())
    if (!map.isProjectedPermutation(/*allowZeroInResults=*/true))
      return concat("its indexing map ", map, " is no projected permutation");
  for (mlir::Type type : op->getOperandTypes())
    if (mlir::Type element = mlir::getElementTypeOrSelf(type);
        !mlir::VectorType::isValidElementType(element))
      return concat("a vector cannot hold ", element);
  if (std::string why = whyNotBody(op, step); !why.empty() || op.getNumReductionLoops() == 0)
    return why;
  return whyNoCombiner(
      op, [](mlir::Operation *combiner) { return linalg::getCombinerOpKind(combiner).has_value(); },
      "which has no vector reduction");
}

std::string whyNotVectorized(mlir::Operation *target, mlir::Operation *step) {
  std::optional<Sizes> sizes = vectorSizesOf(step);
  std::size_t given = sizes ? sizes->values.size() : 0;
  if (auto op = llvm::dyn_cast<linalg::LinalgOp>(target))
    return whyNotStructured(op, step, given);
  if (auto pad = llvm::dyn_cast<mlir::tensor::PadOp>(target))
    return whyNotPad(pad, given);
  if (llvm::isa<linalg::PackOp, linalg::UnPackOp>(target))
    return whyNotPackOrUnpack(target, given);
  if (auto insert = llvm::dyn_cast<mlir::tensor::InsertSliceOp>(target))
    return given == 0 && !insert.getSourceType().hasStaticShape() ? kDynamicShape : "";
  if (llvm::isa<linalg::AggregatedOpInterface>(target))
    return "it is made of several structured ops, so apply decompose_interface first";
  return linalg::hasVectorizationImpl(target)
             ? ""
             : "it is no structured op; for the ops inside a function, use "
               "vectorize_children_and_apply_patterns";
}

} // namespace tlsp
