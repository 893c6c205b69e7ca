#include "core/rules/result/Vectorizing.h"

#include "core/ir/ScriptOps.h"
#include "core/rules/support/Sizes.h"
#include "core/rules/support/Wording.h"
#include "core/source/Spelling.h"

#include "mlir/Dialect/Linalg/Transforms/Transforms.h"

namespace tlsp {

namespace linalg = mlir::linalg;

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

std::string whyNotVectorized(mlir::Operation *target, mlir::Operation *step) {
  auto op = llvm::dyn_cast<linalg::LinalgOp>(target);
  if (!op)
    return linalg::hasVectorizationImpl(target)
               ? ""
               : "it is no structured op; for the ops inside a function, use "
                 "vectorize_children_and_apply_patterns";
  std::optional<Sizes> sizes = vectorSizesOf(step);
  std::size_t given = sizes ? sizes->values.size() : 0;
  if (given != 0 && given != op.getNumLoops())
    return concat("it has ", countOf(op.getNumLoops(), "loop"),
                  ", so it needs as many vector "
                  "sizes, not ",
                  given);
  if (linalg::isaConvolutionOpInterface(op) &&
      !llvm::all_of(op.getIndexingMapsArray(), std::mem_fn(&mlir::AffineMap::isPermutation)))
    if (auto dims = linalg::inferConvolutionDims(op);
        succeeded(dims) && dims->outputImage.size() > 1)
      return "only 1-D convolutions vectorize, so tile it to one row and decompose it first";
  if (given == 0 && op.hasDynamicShape())
    return "its shape is dynamic, so pad or peel it, or use vectorize with vector_sizes";
  for (mlir::AffineMap map : op.getIndexingMapsArray())
    if (!map.isProjectedPermutation(/*allowZeroInResults=*/true))
      return concat("its indexing map ", map, " is no projected permutation");
  for (mlir::Type type : op->getOperandTypes())
    if (mlir::Type element = mlir::getElementTypeOrSelf(type);
        !mlir::VectorType::isValidElementType(element))
      return concat("a vector cannot hold ", element);
  return whyNotBody(op, step);
}

} // namespace tlsp
