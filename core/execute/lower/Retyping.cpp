#include "core/execute/lower/Retyping.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace tlsp::execute {

static llvm::APFloat toDouble(llvm::APFloat value) {
  bool losesPrecision = false;
  value.convert(llvm::APFloat::IEEEdouble(), llvm::APFloat::rmNearestTiesToEven, &losesPrecision);
  return value;
}

static void replaceTypes(mlir::ModuleOp module, mlir::AttrTypeReplacer &replacer) {
  replacer.recursivelyReplaceElementsIn(module, /*replaceAttrs=*/true, /*replaceLocs=*/false,
                                        /*replaceTypes=*/true);
}

void retypeForHost(mlir::ModuleOp module) {
  using Numbers = llvm::ArrayRef<std::int64_t>;
  auto fixed = [](mlir::VectorType type) {
    return mlir::VectorType::get(type.getShape(), type.getElementType());
  };
  mlir::AttrTypeReplacer replacer;
  replacer.addReplacement([&](mlir::VectorType type) { return fixed(type); });
  replacer.addReplacement([&](mlir::DenseElementsAttr values) {
    auto type = llvm::dyn_cast<mlir::VectorType>(values.getType());
    return std::pair<mlir::Attribute, mlir::WalkResult>(type ? values.reshape(fixed(type)) : values,
                                                        mlir::WalkResult::skip());
  });
  replacer.addReplacement([](mlir::MemRefType type) {
    return mlir::MemRefType::get(type.getShape(), type.getElementType(), type.getLayout());
  });
  replaceTypes(module, replacer);

  mlir::IRRewriter rewriter(module.getContext());
  module.walk([&](mlir::Operation *op) {
    rewriter.setInsertionPoint(op);
    if (llvm::isa<mlir::vector::VectorScaleOp, mlir::LLVM::vscale>(op))
      rewriter.replaceOpWithNewOp<mlir::arith::ConstantOp>(
          op, rewriter.getIntegerAttr(op->getResult(0).getType(), 1));
    else if (auto insert = llvm::dyn_cast<mlir::vector::ScalableInsertOp>(op))
      rewriter.replaceOpWithNewOp<mlir::vector::InsertStridedSliceOp>(
          op, insert.getValueToStore(), insert.getDest(), Numbers(insert.getPos()), Numbers(1));
    else if (auto extract = llvm::dyn_cast<mlir::vector::ScalableExtractOp>(op))
      rewriter.replaceOpWithNewOp<mlir::vector::ExtractStridedSliceOp>(
          op, extract.getSource(), Numbers(extract.getPos()),
          extract.getResultVectorType().getShape(), Numbers(1));
  });
}

void widenFloats(mlir::ModuleOp module) {
  mlir::FloatType wide = mlir::Float64Type::get(module.getContext());
  using Replaced = std::pair<mlir::Attribute, mlir::WalkResult>;
  mlir::AttrTypeReplacer replacer;
  replacer.addReplacement([&](mlir::FloatType) -> mlir::Type { return wide; });
  replacer.addReplacement([&](mlir::FloatAttr number) {
    return Replaced(mlir::FloatAttr::get(wide, toDouble(number.getValue())),
                    mlir::WalkResult::skip());
  });
  replacer.addReplacement([&](mlir::DenseFPElementsAttr numbers) {
    auto bitsOf = [](const llvm::APFloat &value) { return toDouble(value).bitcastToAPInt(); };
    return Replaced(numbers.mapValues(wide, bitsOf), mlir::WalkResult::skip());
  });
  // Its bytes would be read as other numbers.
  replacer.addReplacement([](mlir::DenseResourceElementsAttr blob) {
    return Replaced(blob, mlir::WalkResult::skip());
  });
  replaceTypes(module, replacer);

  mlir::IRRewriter rewriter(module.getContext());
  module.walk([&](mlir::Operation *op) {
    if (llvm::isa<mlir::arith::ExtFOp, mlir::arith::TruncFOp>(op))
      rewriter.replaceOp(op, op->getOperand(0));
  });
}

} // namespace tlsp::execute
