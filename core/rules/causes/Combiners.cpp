#include "core/rules/causes/Combiners.h"

#include "core/rules/support/Wording.h"

#include "mlir/Analysis/SliceAnalysis.h"
#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"

namespace tlsp {

std::string whyNoCombiner(mlir::Operation *structured,
                          llvm::function_ref<bool(mlir::Operation *)> isKnown,
                          llvm::StringRef complaint) {
  auto op = llvm::cast<mlir::linalg::LinalgOp>(structured);
  for (unsigned output = 0; output < op.getNumDpsInits(); ++output) {
    if (op.getMatchingIndexingMap(op.getDpsInitOperand(output)).isPermutation())
      continue;
    llvm::SmallVector<mlir::Operation *> combiners;
    if (!mlir::matchReduction(op.getRegionOutputArgs(), output, combiners) || combiners.size() != 1)
      return concat("its body must use the accumulator of output ", output,
                    " in a single op, such as arith.addf, and yield the result of that");
    if (!isKnown(combiners.front()))
      return concat("it reduces with ", combiners.front()->getName(), ", ", complaint);
  }
  return "";
}

} // namespace tlsp
