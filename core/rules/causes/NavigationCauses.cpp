#include "core/rules/causes/Preconditions.h"
#include "core/rules/support/Wording.h"
#include "core/source/Spelling.h"

#include "mlir/Dialect/Transform/IR/TransformOps.h"
#include "mlir/Dialect/Transform/IR/TransformTypes.h"

namespace tlsp {

namespace {

namespace transform = mlir::transform;

std::string whyNoParent(const Attempt &attempt) {
  auto step = llvm::cast<transform::GetParentOp>(attempt.step.op);
  if (step.getAllowEmptyResults())
    return "";
  llvm::SmallVector<mlir::Operation *> ancestors;
  for (mlir::Operation *op = attempt.target->getParentOp(); op; op = op->getParentOp())
    ancestors.push_back(op);
  std::optional<llvm::StringRef> name = step.getOpName();
  std::uint64_t fitting = llvm::count_if(ancestors, [&](mlir::Operation *op) {
    return (!name || op->getName().getStringRef() == *name) &&
           (!step.getIsolatedFromAbove() || op->hasTrait<mlir::OpTrait::IsIsolatedFromAbove>());
  });
  if (fitting >= step.getNthParent())
    return "";
  if (ancestors.empty())
    return "it is the outermost op";
  std::string around = listOf(
      llvm::map_to_vector(ancestors, [](mlir::Operation *op) { return anOp(op->getName()); }));
  std::string wanted = concat(name.value_or("op"),
                              step.getIsolatedFromAbove() ? " that is isolated from above" : "");
  if (fitting == 0)
    return concat("it lies in ", around, ", and in no ", wanted);
  return concat("it lies in ", around, ", so nth_parent can be at most ", fitting, ", not ",
                step.getNthParent());
}

std::string whyNoSuch(std::string_view noun, std::int64_t position, std::size_t count) {
  if (static_cast<std::size_t>(position) < count)
    return "";
  return concat("there is no ", noun, " ", position, ", since the op has ", countOf(count, noun),
                count > 0 ? ", counted from 0" : "");
}

std::string whyNoProducer(const Attempt &attempt) {
  std::int64_t position = attempt.integer("operand_number");
  if (std::string why = whyNoSuch("operand", position, attempt.target->getNumOperands());
      !why.empty())
    return why;
  auto argument = llvm::dyn_cast<mlir::BlockArgument>(attempt.target->getOperand(position));
  if (!argument)
    return "";
  return concat("its operand ", position, " is an argument of the ",
                argument.getOwner()->getParentOp()->getName(),
                ", so no op produces it; get_operand gives a handle to the value");
}

std::string whyNoConsumers(const Attempt &attempt) {
  // It refuses a handle of several ops first.
  if (!attempt.onlyOpOf(0))
    return "";
  return whyNoSuch("result", attempt.integer("result_number"), attempt.target->getNumResults());
}

std::string whyNotCast(const Attempt &attempt) {
  auto type = llvm::dyn_cast<transform::OperationType>(attempt.step.op->getResult(0).getType());
  if (!type || type.getOperationName() == attempt.target->getName().getStringRef())
    return "";
  return concat("a ", type, " can hold only ", type.getOperationName());
}

} // namespace

std::span<const Precondition> navigationPreconditions() {
  static constexpr Precondition kAll[] = {
      {"cast", whyNotCast},
      {"get_consumers_of_result", whyNoConsumers},
      {"get_parent_op", whyNoParent},
      {"get_producer_of_operand", whyNoProducer},
  };
  return kAll;
}

} // namespace tlsp
