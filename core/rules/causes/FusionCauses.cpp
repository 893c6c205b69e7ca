#include "core/rules/causes/Preconditions.h"
#include "core/rules/support/Wording.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/Dominance.h"
#include "llvm/ADT/MapVector.h"

namespace tlsp {

namespace {

namespace scf = mlir::scf;

bool hasUserIn(mlir::Operation *op, mlir::Operation *container) {
  return llvm::any_of(op->getUsers(),
                      [&](mlir::Operation *user) { return container->isAncestor(user); });
}

/// The ops through which tensors flow from `from` to a use in `to`, the last one first. Absent if
/// there is no such way nearby.
std::optional<std::vector<mlir::Operation *>> opsBetween(mlir::Operation *from,
                                                         mlir::Operation *to) {
  constexpr std::size_t kMostVisited = 64;
  llvm::MapVector<mlir::Operation *, mlir::Operation *> reachedFrom;
  reachedFrom[from] = nullptr;
  for (std::size_t next = 0; next < std::min(reachedFrom.size(), kMostVisited); ++next) {
    mlir::Operation *op = reachedFrom.begin()[next].first;
    if (hasUserIn(op, to)) {
      std::vector<mlir::Operation *> between;
      for (; op != from; op = reachedFrom[op])
        between.push_back(op);
      return between;
    }
    for (mlir::Operation *user : op->getUsers())
      if (llvm::any_of(user->getResultTypes(), llvm::IsaPred<mlir::TensorType>))
        reachedFrom.try_emplace(user, op);
  }
  return std::nullopt;
}

/// For a producer that the container uses directly.
std::string whyUseIsNotFusable(mlir::Operation *producer, mlir::Operation *container,
                               const std::string &containerName) {
  if (llvm::any_of(producer->getUsers(),
                   [&](mlir::Operation *user) { return container->isProperAncestor(user); }))
    return "";
  if (!isLoop(container))
    return concat("the ", container->getName(),
                  " is no loop; tile it first, and fuse into the loop that tiling returns");
  if (llvm::isa<scf::ForallOp>(container))
    return "";
  return concat(containerName, " uses it only as the initial value of an iter_arg, which can be "
                               "fused only into an scf.forall; tile with tile_using_forall, or "
                               "tile and fuse at once with structured.fuse");
}

std::string whyNotFusedInto(const Attempt &attempt) {
  mlir::Operation *producer = attempt.target;
  mlir::Operation *container = attempt.onlyOpOf(1);
  if (!container)
    return "";
  if (producer->getNumResults() == 0) {
    std::string why = whyNotOnTensors(attempt);
    return why.empty() ? "fusion follows results, and this op has none" : why;
  }
  std::string loop = attempt.source.name(attempt.step.op->getOperand(1));
  std::optional<std::vector<mlir::Operation *>> between = opsBetween(producer, container);
  if (!between)
    return opsBetween(container, producer)
               ? concat("it is a consumer of ", loop,
                        ", and only producers can be fused; tile the last op of the chain, and "
                        "fuse the others into its loop")
               : concat(loop, " does not use its result");
  if (between->empty())
    return whyUseIsNotFusable(producer, container, loop);
  // The ops of one handle are fused in whatever order works.
  std::erase_if(*between, [&](mlir::Operation *op) {
    return llvm::is_contained(attempt.step.operands.front().ops, op);
  });
  if (between->empty())
    return "";
  std::vector<std::string> kinds;
  std::vector<std::string> names;
  for (mlir::Operation *op : *between) {
    kinds.push_back(concat("the ", op->getName()));
    names.push_back(attempt.nameOf(op));
  }
  return concat(loop, " uses it only through ", listOf(kinds), "; fuse ", listOf(names), " first",
                names.size() > 1 ? ", in that order" : "");
}

std::string whyFusedIntoItself(const Attempt &attempt) {
  mlir::Operation *container = attempt.onlyOpOf(1);
  if (!container || !container->isProperAncestor(attempt.target))
    return "";
  return concat("it lies in ", attempt.source.name(attempt.step.op->getOperand(1)), " already");
}

/// `fuse_sibling` moves the target to the source.
std::string whyNotMovable(mlir::Operation *target, mlir::Operation *source) {
  mlir::DominanceInfo dominance;
  bool movesDown = target->isBeforeInBlock(source);
  if (movesDown ? hasUserIn(target, source) : hasUserIn(source, target))
    return "the later loop uses the result of the earlier one, so they are no siblings; fuse the "
           "producer with fuse_into_containing_op";
  if (movesDown) {
    for (mlir::Operation *user : target->getUsers())
      if (!dominance.properlyDominates(source, user, /*enclosingOpOk=*/false))
        return concat("it would move down to the other loop, past the ", user->getName(),
                      " that uses its result; try fusing the other loop into this one");
    return "";
  }
  mlir::Operation *needed = nullptr;
  target->walk([&](mlir::Operation *op) {
    for (mlir::Value operand : op->getOperands())
      if (mlir::Operation *definer = operand.getDefiningOp();
          definer && !target->isAncestor(definer) &&
          !dominance.properlyDominates(definer, source, /*enclosingOpOk=*/false))
        needed = definer;
  });
  if (!needed)
    return "";
  return concat(
      "it would move up to the other loop, past the ", needed->getName(), " that it uses; ",
      needed->hasTrait<mlir::OpTrait::ConstantLike>() ? "run apply_cse or canonicalization first"
                                                      : "try fusing the other loop into this one");
}

std::string whyBoundsDiffer(mlir::LoopLikeOpInterface target, mlir::LoopLikeOpInterface source) {
  auto text = [](mlir::OpFoldResult bound) {
    std::optional<std::int64_t> number = mlir::getConstantIntValue(bound);
    return number ? concat(*number) : "a dynamic value";
  };
  using Loop = mlir::LoopLikeOpInterface;
  for (auto [what, get] : {std::pair("upper bounds", &Loop::getLoopUpperBounds),
                           std::pair("lower bounds", &Loop::getLoopLowerBounds),
                           std::pair("steps", &Loop::getLoopSteps)}) {
    llvm::SmallVector<mlir::OpFoldResult> own = *(target.*get)();
    llvm::SmallVector<mlir::OpFoldResult> other = *(source.*get)();
    if (own.size() != other.size())
      return concat("it has ", own.size(), " dimensions, and the other loop ", other.size());
    for (auto [left, right] : llvm::zip(own, other)) {
      if (text(left) != text(right))
        return concat("the ", what, " differ: ", text(left), " and ", text(right));
      if (left != right)
        return concat("the ", what, " must be the same SSA value; if they are equal, run ",
                      "apply_cse first");
    }
  }
  return "";
}

std::string whyNotFusedWithSibling(const Attempt &attempt) {
  mlir::Operation *target = attempt.target;
  mlir::Operation *source = attempt.onlyOpOf(1);
  if (!source || source == target || source->getBlock() != target->getBlock())
    return "";
  if (std::string why = whyNotMovable(target, source); !why.empty())
    return why;
  if (target->getName() != source->getName() || !llvm::isa<scf::ForOp, scf::ForallOp>(target))
    return concat("it fuses two scf.for or two scf.forall, and these are ", target->getName(),
                  " and ", source->getName());
  std::string why = whyBoundsDiffer(llvm::cast<mlir::LoopLikeOpInterface>(target),
                                    llvm::cast<mlir::LoopLikeOpInterface>(source));
  if (why.empty() && llvm::isa<scf::ForallOp>(target) &&
      target->getAttr("mapping") != source->getAttr("mapping"))
    return "the mappings differ";
  return why;
}

} // namespace

std::span<const Precondition> fusionPreconditions() {
  static constexpr Precondition kAll[] = {
      {"loop.fuse_sibling", whyNotFusedWithSibling},
      {"structured.fuse", whyNotOnTensors},
      {"structured.fuse_into_containing_op", whyNotFusedInto},
      {"structured.fuse_into_containing_op", whyFusedIntoItself, Precondition::Breach::Corrupts},
  };
  return kAll;
}

} // namespace tlsp
