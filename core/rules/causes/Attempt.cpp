#include "core/rules/causes/Attempt.h"

#include "core/rules/support/Sizes.h"
#include "core/rules/support/Wording.h"
#include "core/source/Spelling.h"

#include "mlir/Interfaces/ValueBoundsOpInterface.h"

namespace tlsp {

void HandleNames::afterStep(const RunningStep &step, const StepResult &result) {
  if (step.matcher)
    return;
  // A new op may have the address of one that is gone.
  for (mlir::Operation *op : result.created)
    handles.erase(op);
  for (auto [handle, payload] : llvm::zip(step.op->getResults(), result.results))
    if (payload.ops.size() == 1)
      handles[payload.ops.front()] = handle;
}

mlir::Value HandleNames::find(mlir::Operation *payload, mlir::Operation *user) const {
  mlir::Value handle = handles.lookup(payload);
  return handle && handle.getParentRegion()->isAncestor(user->getParentRegion()) ? handle : nullptr;
}

bool Attempt::flag(llvm::StringRef attribute) const {
  mlir::Attribute value = step.op->getAttr(attribute);
  auto truth = llvm::dyn_cast_if_present<mlir::BoolAttr>(value);
  return truth ? truth.getValue() : static_cast<bool>(value);
}

std::int64_t Attempt::integer(llvm::StringRef attribute, std::int64_t otherwise) const {
  auto value = step.op->getAttrOfType<mlir::IntegerAttr>(attribute);
  return value ? value.getValue().getSExtValue() : otherwise;
}

llvm::SmallVector<std::int64_t> Attempt::integers(llvm::StringRef attribute) const {
  return integersOf(step.op, attribute);
}

llvm::ArrayRef<mlir::Attribute> Attempt::list(llvm::StringRef attribute) const {
  auto array = step.op->getAttrOfType<mlir::ArrayAttr>(attribute);
  return array ? array.getValue() : llvm::ArrayRef<mlir::Attribute>();
}

mlir::Operation *Attempt::onlyOpOf(unsigned operand) const {
  llvm::ArrayRef<mlir::Operation *> ops = step.operands[operand].ops;
  return ops.size() == 1 ? ops.front() : nullptr;
}

std::string Attempt::nameOf(mlir::Operation *payload) const {
  mlir::Value handle = names ? names->find(payload, step.op) : nullptr;
  return handle && source.hasName(handle) ? source.name(handle)
                                          : concat("the ", payload->getName());
}

std::string whyNotOneOf(const Attempt &attempt, llvm::ArrayRef<std::string> names,
                        llvm::StringRef advice) {
  if (llvm::is_contained(names, attempt.target->getName().getStringRef()))
    return "";
  return concat("it takes only ", listOf(names), advice.empty() ? "" : "; ", advice);
}

std::string whyNotOnTensors(const Attempt &attempt) {
  if (llvm::none_of(attempt.target->getOperandTypes(), llvm::IsaPred<mlir::BaseMemRefType>))
    return "";
  return "it needs tensors, and this op is on memrefs; apply it before bufferizing";
}

std::string whyNoSuchDimension(const Attempt &attempt) {
  std::optional<std::size_t> loops = loopCountOf(attempt.target);
  std::int64_t dimension = attempt.integer("dimension");
  if (!loops || static_cast<std::size_t>(dimension) < *loops)
    return "";
  return concat("there is no dimension ", dimension, ", since the op has only ",
                countOf(*loops, "loop"), ", counted from 0");
}

std::optional<std::int64_t> upperBoundOf(mlir::Value shaped, std::int64_t dimension) {
  std::int64_t size = llvm::cast<mlir::ShapedType>(shaped.getType()).getDimSize(dimension);
  if (mlir::ShapedType::isStatic(size))
    return size;
  return mlir::ValueBoundsConstraintSet::computeConstantBound(
      mlir::presburger::BoundType::UB, {shaped, dimension}, nullptr, /*closedUB=*/true);
}

} // namespace tlsp
