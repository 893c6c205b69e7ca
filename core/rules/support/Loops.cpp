#include "core/rules/support/Loops.h"

#include "core/rules/support/Wording.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "llvm/Support/CheckedArithmetic.h"

namespace tlsp {

std::optional<std::int64_t> LoopBounds::tripCount() const {
  std::optional<std::int64_t> range =
      lower && upper ? llvm::checkedSub(*upper, *lower) : std::nullopt;
  if (!range || !step || *step <= 0)
    return std::nullopt;
  return *range <= 0 ? 0 : llvm::divideCeilSigned(*range, *step);
}

bool isLoop(mlir::Operation *op) { return llvm::isa<mlir::LoopLikeOpInterface>(op); }

bool isForLoop(mlir::Operation *op) {
  llvm::StringRef name = op->getName().getStringRef();
  return name == "scf.for" || name == "affine.for";
}

llvm::SmallVector<LoopBounds, 1> boundsOf(mlir::Operation *op) {
  auto loop = llvm::dyn_cast<mlir::LoopLikeOpInterface>(op);
  auto variables = loop ? loop.getLoopInductionVars() : std::nullopt;
  if (!variables)
    return {};
  llvm::SmallVector<LoopBounds, 1> bounds(variables->size());
  auto fill = [&](const std::optional<llvm::SmallVector<mlir::OpFoldResult>> &values,
                  std::optional<std::int64_t> LoopBounds::*member) {
    if (values)
      for (auto [dimension, value] : llvm::zip(bounds, *values))
        dimension.*member = mlir::getConstantIntValue(value);
  };
  fill(loop.getLoopLowerBounds(), &LoopBounds::lower);
  fill(loop.getLoopUpperBounds(), &LoopBounds::upper);
  fill(loop.getLoopSteps(), &LoopBounds::step);
  return bounds;
}

std::optional<std::int64_t> tripCountOf(mlir::Operation *loop) {
  llvm::SmallVector<LoopBounds, 1> bounds = boundsOf(loop);
  std::optional<std::int64_t> total = bounds.empty() ? std::nullopt : std::optional(1);
  for (const LoopBounds &dimension : bounds) {
    std::optional<std::int64_t> trips = dimension.tripCount();
    total = total && trips ? llvm::checkedMul(*total, *trips) : std::nullopt;
  }
  return total;
}

llvm::SmallVector<mlir::Operation *> forLoopsAround(mlir::Operation *op) {
  llvm::SmallVector<mlir::Operation *> loops;
  while ((op = op->getParentOp()) && op->getName().getStringRef() == "scf.for")
    loops.push_back(op);
  return loops;
}

bool isInvariant(mlir::Value value, mlir::Operation *loop) {
  // Indices and views are short expressions.
  constexpr unsigned kMostValues = 64;
  llvm::SmallVector<mlir::Value> pending{value};
  for (unsigned seen = 0; !pending.empty(); ++seen) {
    mlir::Value next = pending.pop_back_val();
    if (!loop->isAncestor(next.getParentRegion()->getParentOp()))
      continue;
    mlir::Operation *definer = next.getDefiningOp();
    if (seen >= kMostValues || !definer || definer->getNumRegions() != 0 ||
        !mlir::isMemoryEffectFree(definer))
      return false;
    llvm::append_range(pending, definer->getOperands());
  }
  return true;
}

bool isHandedOn(mlir::Value value) {
  auto argument = llvm::dyn_cast_if_present<mlir::BlockArgument>(value);
  auto loop = argument
                  ? llvm::dyn_cast<mlir::LoopLikeOpInterface>(argument.getOwner()->getParentOp())
                  : nullptr;
  mlir::OpOperand *yielded =
      loop && isForLoop(loop) ? loop.getTiedLoopYieldedValue(argument) : nullptr;
  return yielded && yielded->get() == value;
}

bool Repetitions::isHot() const {
  constexpr std::uint64_t kFewest = 8;
  return count != 0 && (isOpen || count >= kFewest);
}

std::uint64_t Repetitions::weight() const {
  constexpr std::uint64_t kGuessedTrips = 64;
  return isOpen ? llvm::SaturatingMultiply(count, kGuessedTrips) : count;
}

std::string Repetitions::text() const {
  return isOpen ? "in every iteration" : concat(count, " times");
}

Repetitions repetitionsOf(mlir::Operation *op,
                          llvm::function_ref<bool(mlir::Operation *)> isBoundary) {
  Repetitions repetitions;
  while ((op = op->getParentOp()) && !op->hasTrait<mlir::OpTrait::IsIsolatedFromAbove>() &&
         op->getName().getStringRef() != "gpu.launch" && !(isBoundary && isBoundary(op))) {
    if (!isLoop(op) || op->getAttr("mapping"))
      continue;
    if (std::optional<std::int64_t> trips = tripCountOf(op))
      repetitions.count =
          llvm::SaturatingMultiply(repetitions.count, static_cast<std::uint64_t>(*trips));
    else
      repetitions.isOpen = true;
  }
  return repetitions;
}

} // namespace tlsp
