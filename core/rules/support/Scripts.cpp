#include "core/rules/support/Scripts.h"

#include "core/ir/ScriptOps.h"

#include "mlir/Dialect/Transform/IR/TransformOps.h"

namespace tlsp {

void forEachScriptOp(const Program &program, llvm::function_ref<void(mlir::Operation *)> visit) {
  for (mlir::Operation *script : program.scripts)
    script->walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation *op) {
      if (isScriptOp(op) && program.source.isWritten(op))
        visit(op);
    });
}

Severity severityIfReached(const Program &program, mlir::Operation *op) {
  for (mlir::Operation *parent = op->getParentOp(); parent; parent = parent->getParentOp()) {
    auto sequence = llvm::dyn_cast<transform::SequenceOp>(parent);
    if (sequence &&
        sequence.getFailurePropagationMode() == transform::FailurePropagationMode::Suppress)
      break;
    if (llvm::is_contained(program.entries, parent))
      return Severity::Error;
    if (!sequence)
      break;
  }
  return Severity::Warning;
}

llvm::SmallVector<mlir::SymbolRefAttr> matchersOf(mlir::Operation *op) {
  if (auto each = llvm::dyn_cast<transform::ForeachMatchOp>(op))
    return llvm::to_vector(each.getMatchers().getAsRange<mlir::SymbolRefAttr>());
  if (auto collect = llvm::dyn_cast<transform::CollectMatchingOp>(op))
    return {collect.getMatcher()};
  return {};
}

llvm::SmallVector<llvm::StringRef> opNamesSought(mlir::Operation *op) {
  mlir::Attribute names;
  if (isTransformOp(op, "structured.match"))
    names = op->getAttr("ops");
  else if (auto test = llvm::dyn_cast<transform::MatchOperationNameOp>(op))
    names = test.getOpNames();
  else if (llvm::isa<transform::SelectOp, transform::GetParentOp>(op))
    names = op->getAttr("op_name");
  if (auto list = llvm::dyn_cast_if_present<mlir::ArrayAttr>(names))
    return llvm::to_vector(list.getAsValueRange<mlir::StringAttr>());
  if (auto name = llvm::dyn_cast_if_present<mlir::StringAttr>(names))
    return {name.getValue()};
  return {};
}

bool inspectsEmptiness(mlir::Operation *user) {
  return llvm::isa<transform::NumAssociationsOp, transform::MatchOperationEmptyOp>(user);
}

} // namespace tlsp
