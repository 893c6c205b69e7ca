#include "core/rules/support/Passes.h"

#include "core/ir/ScriptOps.h"

#include "mlir/Dialect/Transform/IR/TransformOps.h"

namespace tlsp {

llvm::StringRef passNameOf(mlir::Operation *op) {
  auto pass = llvm::dyn_cast<mlir::transform::ApplyRegisteredPassOp>(op);
  return pass ? pass.getPassName() : "";
}

std::string stepName(mlir::Operation *op) {
  llvm::StringRef pass = passNameOf(op);
  return pass.empty() ? displayName(op) : pass.str();
}

bool isBufferizingStep(mlir::Operation *op) {
  return isTransformOp(op, "bufferization.one_shot_bufferize") ||
         passNameOf(op) == "one-shot-bufferize";
}

bool isLoweringStep(mlir::Operation *op) {
  static constexpr auto kMarks = std::to_array<llvm::StringLiteral>(
      {"-to-cf", "-to-llvm", "-to-nvvm", "-to-rocdl", "-to-xevm", "-to-spirv", "-to-emitc",
       "-to-openmp", "gpu-kernel-outlining", "reconcile-unrealized-casts"});
  llvm::StringRef pass = passNameOf(op);
  return llvm::isa<mlir::transform::ApplyConversionPatternsOp>(op) ||
         (!pass.empty() &&
          llvm::any_of(kMarks, [&](llvm::StringRef mark) { return pass.contains(mark); }));
}

} // namespace tlsp
