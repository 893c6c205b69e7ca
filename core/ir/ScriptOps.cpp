#include "core/ir/ScriptOps.h"

#include "core/ir/OpaqueOp.h"
#include "core/source/Spelling.h"

#include "mlir/Dialect/Transform/IR/TransformOps.h"

namespace tlsp {

namespace transform = mlir::transform;

bool isScriptOp(mlir::Operation *op) {
  return llvm::isa_and_nonnull<transform::TransformDialect>(op->getDialect()) ||
         llvm::isa<transform::TransformOpInterface>(op);
}

llvm::StringRef writtenName(mlir::Operation *op) {
  if (auto opaque = llvm::dyn_cast<OpaqueOp>(op))
    return opaque.getWrittenName();
  return op->getName().getStringRef();
}

std::string displayName(mlir::Operation *op) {
  if (auto include = llvm::dyn_cast<transform::IncludeOp>(op))
    return "include @" + include.getTarget().getLeafReference().str();
  if (auto sequence = llvm::dyn_cast<transform::NamedSequenceOp>(op))
    return "@" + sequence.getSymName().str();
  llvm::StringRef name = writtenName(op);
  return name.empty() ? "an unfinished statement" : shortOpName(name);
}

llvm::StringRef sequenceName(mlir::Operation *op) {
  for (; op && isScriptOp(op); op = op->getParentOp())
    if (auto name = op->getAttrOfType<mlir::StringAttr>("sym_name"))
      return name.getValue();
  return {};
}

bool suppressesFailures(mlir::Operation *op) {
  auto mode = op->getAttrOfType<transform::FailurePropagationModeAttr>("failure_propagation_mode");
  return mode && mode.getValue() == transform::FailurePropagationMode::Suppress;
}

HandleKind handleKind(mlir::Type type) {
  if (llvm::isa<transform::TransformValueHandleTypeInterface>(type))
    return HandleKind::Value;
  return llvm::isa<transform::TransformParamTypeInterface>(type) ? HandleKind::Param
                                                                 : HandleKind::Op;
}

llvm::SmallVector<mlir::OpOperand *> consumedOperands(mlir::Operation *op) {
  llvm::SmallVector<mlir::OpOperand *> consumed;
  auto withEffects = llvm::dyn_cast<mlir::MemoryEffectOpInterface>(op);
  if (!withEffects || op->getNumOperands() == 0)
    return consumed;
  llvm::SmallVector<mlir::MemoryEffects::EffectInstance> effects;
  withEffects.getEffectsOnResource(transform::TransformMappingResource::get(), effects);
  llvm::SmallDenseSet<mlir::Value> freed;
  for (const auto &effect : effects)
    if (llvm::isa<mlir::MemoryEffects::Free>(effect.getEffect()) && effect.getValue())
      freed.insert(effect.getValue());
  // By value, as the interpreter does: a handle given twice is consumed at its first place.
  for (mlir::OpOperand &operand : op->getOpOperands())
    if (freed.contains(operand.get()))
      consumed.push_back(&operand);
  return consumed;
}

} // namespace tlsp
