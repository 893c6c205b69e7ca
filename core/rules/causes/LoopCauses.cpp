#include "core/rules/causes/Preconditions.h"
#include "core/rules/support/Wording.h"
#include "core/source/Spelling.h"

#include "mlir/Dialect/Affine/Analysis/LoopAnalysis.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace tlsp {

namespace {

namespace affine = mlir::affine;
namespace scf = mlir::scf;

std::string whyNotPeeled(const Attempt &attempt) {
  if (!llvm::isa<scf::ForOp>(attempt.target))
    return "";
  LoopBounds bounds = boundsOf(attempt.target).front();
  std::optional<std::int64_t> trips = bounds.tripCount();
  if (attempt.flag("peel_front"))
    return trips && *trips <= 1 ? concat("the loop has ", countOf(*trips, "iteration"),
                                         ", so there is nothing to peel")
                                : "";
  if (trips && *trips > 0 && (*bounds.upper - *bounds.lower) % *bounds.step == 0)
    return concat("its step ", *bounds.step, " divides ", *bounds.upper - *bounds.lower,
                  ", so there is no partial iteration to peel; remove this step, or wrap it in "
                  "failures(suppress) if other sizes need it");
  return bounds.step == 1 ? "its step is 1, so there is no partial iteration to peel" : "";
}

/// The number of stages that `loop.pipeline` would spread the body over.
std::int64_t stagesOf(const Attempt &attempt, std::int64_t range) {
  llvm::DenseMap<mlir::Operation *, std::int64_t> cycles;
  std::int64_t last = 0;
  for (mlir::Operation &op : attempt.target->getRegion(0).front().without_terminator()) {
    std::int64_t cycle = 0;
    for (mlir::Value operand : op.getOperands()) {
      mlir::Operation *definer = operand.getDefiningOp();
      if (!definer)
        continue;
      bool reads = definer->getName().getStringRef() == "vector.transfer_read";
      auto latency = static_cast<std::uint32_t>(reads ? attempt.integer("read_latency", 10) : 1);
      cycle = std::max(cycle, cycles.lookup(definer) + std::min<std::int64_t>(range - 1, latency));
    }
    cycles[&op] = cycle;
    last = std::max(last, cycle);
  }
  return last / std::max<std::int64_t>(attempt.integer("iteration_interval", 1), 1) + 1;
}

std::string whyNotPipelined(const Attempt &attempt) {
  auto loop = llvm::dyn_cast<scf::ForOp>(attempt.target);
  if (!loop)
    return "";
  LoopBounds bounds = boundsOf(loop).front();
  std::optional<std::int64_t> trips = bounds.tripCount();
  if (!trips)
    return "its bounds or its step are not constant; tile to a constant trip count, and peel";
  if (*trips == 0)
    return "the loop has no iteration";
  if (std::int64_t stages = stagesOf(attempt, *bounds.upper - *bounds.lower); *trips < stages - 1)
    return concat("the loop has ", countOf(*trips, "iteration"), ", too few to fill ", stages,
                  " stages; lower read_latency, or raise iteration_interval");
  for (auto [position, value] : llvm::enumerate(loop.getYieldedValues()))
    if (!value.getDefiningOp())
      return concat("it yields a block argument as result ", position,
                    ", and each value that it carries must come from an op");
  return "";
}

std::string whyPipeliningCrashes(const Attempt &attempt) {
  return attempt.integer("iteration_interval", 1) == 0 && tripCountOf(attempt.target) > 1 &&
                 !attempt.target->getRegion(0).front().without_terminator().empty()
             ? "it divides by iteration_interval, which is 0"
             : "";
}

std::string whyAffineNotUnrolled(affine::AffineForOp loop, std::int64_t factor) {
  std::optional<std::uint64_t> trips = affine::getConstantTripCount(loop);
  if (trips && std::cmp_less(*trips, factor))
    return concat("the loop has ", countOf(*trips, "iteration"), ", fewer than the factor ",
                  factor);
  if ((loop.getLowerBoundMap().getNumResults() != 1 ||
       loop.getUpperBoundMap().getNumResults() != 1) &&
      factor > 1 && affine::getLargestDivisorOfTripCount(loop) % factor != 0)
    return "a bound is the min or max of several expressions, so the iterations that are left over "
           "can get no loop of their own; run lower-affine first";
  return "";
}

std::string whyNotUnrolled(const Attempt &attempt) {
  auto loop = llvm::dyn_cast<affine::AffineForOp>(attempt.target);
  return loop ? whyAffineNotUnrolled(loop, attempt.integer("factor")) : "";
}

/// Whether the operands that bound `inner` are defined outside `outer`.
bool hasOuterBounds(mlir::Operation *inner, mlir::Operation *outer) {
  std::size_t inits = llvm::cast<mlir::LoopLikeOpInterface>(inner).getInits().size();
  return llvm::all_of(inner->getOperands().drop_back(inits), [&](mlir::Value bound) {
    return llvm::cast<mlir::LoopLikeOpInterface>(outer).isDefinedOutsideOfLoop(bound);
  });
}

std::string whyBoundsAreInside(mlir::Operation *inner, mlir::Operation *outer) {
  std::size_t inits = llvm::cast<mlir::LoopLikeOpInterface>(inner).getInits().size();
  if (llvm::all_of(inner->getOperands().drop_back(inits),
                   [&](mlir::Value bound) { return isInvariant(bound, outer); }))
    return "the bounds of the inner loop are computed inside the outer one; run apply_licm first";
  return "the bounds of the inner loop change with the outer one";
}

std::string whyInnerBoundsVary(mlir::Operation *loop) {
  std::string why;
  loop->walk([&](mlir::Operation *inner) {
    if (inner != loop && inner->getName() == loop->getName() && !hasOuterBounds(inner, loop))
      why = whyBoundsAreInside(inner, loop);
  });
  return why;
}

std::string whyNotJammed(const Attempt &attempt) {
  mlir::Operation *loop = attempt.target;
  std::int64_t factor = attempt.integer("factor");
  if (!isForLoop(loop) || factor <= 1)
    return "";
  std::string why = whyInnerBoundsVary(loop);
  if (auto affineLoop = llvm::dyn_cast<affine::AffineForOp>(loop))
    return why.empty() ? whyAffineNotUnrolled(affineLoop, factor) : why;
  if (loop->getNumResults() != 0)
    return "the loop has results, from its iter_args, which it does not support; tiling on tensors "
           "always makes such loops, so bufferize and canonicalize first";
  std::optional<std::int64_t> trips = tripCountOf(loop);
  if (!why.empty())
    return why;
  if (!trips)
    return "its trip count is not constant";
  if (factor < *trips && *trips % factor != 0)
    return concat("the factor ", factor, " does not divide the trip count ", *trips);
  return "";
}

std::string whyJammingCrashes(const Attempt &attempt) {
  if (!llvm::isa<scf::ForOp>(attempt.target) || attempt.target->getNumResults() != 0 ||
      attempt.integer("factor") <= 1)
    return "";
  LoopBounds bounds = boundsOf(attempt.target).front();
  bool isEmpty = bounds.lower && bounds.lower == bounds.upper && bounds.step;
  return isEmpty && whyInnerBoundsVary(attempt.target).empty() ? "the loop has no iteration" : "";
}

std::string whyNotCoalesced(const Attempt &attempt) {
  mlir::Operation *outer = attempt.target;
  if (!isForLoop(outer))
    return "";
  mlir::Block &body = outer->getRegion(0).front();
  auto ops = body.without_terminator();
  auto isNested = [&](mlir::Operation &op) { return op.getName() == outer->getName(); };
  auto inner = llvm::find_if(ops, isNested);
  if (inner == ops.end())
    return concat("there is no loop inside it, of its own kind, to merge with; pass the outermost ",
                  outer->getName(), " of a nest");
  for (mlir::Operation &op : ops)
    if (&op != &*inner)
      return concat(
          "the loops are not perfectly nested, as the outer one also holds ", anOp(op.getName()),
          op.getNumResults() != 0 && isInvariant(op.getResult(0), outer) ? "; run apply_licm first"
                                                                         : "");
  // A deeper pair may still be merged, but then the step does not fail.
  if (!hasOuterBounds(&*inner, outer))
    return whyBoundsAreInside(&*inner, outer);
  auto outerLoop = llvm::dyn_cast<scf::ForOp>(outer);
  if (outerLoop &&
      (!llvm::equal(outerLoop.getRegionIterArgs(), llvm::cast<scf::ForOp>(*inner).getInitArgs()) ||
       !llvm::equal(outerLoop.getYieldedValues(), inner->getResults())))
    return "the outer loop must pass its iter_args to the inner one, and yield that one's results";
  return "";
}

std::string whyForallNotConverted(const Attempt &attempt) {
  if (!llvm::isa<scf::ForallOp>(attempt.target) || attempt.target->getNumResults() == 0)
    return "";
  return "the loop is on tensors, as its shared_outs show; bufferize first";
}

std::string whyParallelNotConverted(const Attempt &attempt) {
  if (!llvm::isa<scf::ParallelOp>(attempt.target))
    return whyNotOneOf(attempt, {"scf.parallel"});
  return attempt.target->getNumResults() == 0 ? "" : "it does not support a loop with a reduction";
}

std::string whyNotOutlined(const Attempt &attempt) {
  unsigned regions = attempt.target->getNumRegions();
  if (regions == 1)
    return "";
  return concat("the op has ", countOf(regions, "region"),
                ", and it takes an op with exactly one, such as a loop");
}

std::string whyNoBranchTaken(const Attempt &attempt) { return whyNotOneOf(attempt, {"scf.if"}); }

std::string whyNotPromotedLoop(const Attempt &attempt) {
  return isLoop(attempt.target) ? "" : "it takes only a loop";
}

} // namespace

std::span<const Precondition> loopPreconditions() {
  static constexpr Precondition kAll[] = {
      {"loop.coalesce", whyNotCoalesced},
      {"loop.forall_to_for", whyForallNotConverted},
      {"loop.forall_to_parallel", whyForallNotConverted},
      {"loop.outline", whyNotOutlined},
      {"loop.parallel_for_to_nested_fors", whyParallelNotConverted},
      {"loop.peel", whyNotPeeled},
      {"loop.pipeline", whyNotPipelined},
      {"loop.pipeline", whyPipeliningCrashes, Precondition::Breach::Crashes},
      {"loop.promote_if_one_iteration", whyNotPromotedLoop},
      {"loop.unroll", whyNotUnrolled},
      {"loop.unroll_and_jam", whyNotJammed},
      {"loop.unroll_and_jam", whyJammingCrashes, Precondition::Breach::Crashes},
      {"scf.take_assumed_branch", whyNoBranchTaken},
  };
  return kAll;
}

} // namespace tlsp
