#include "core/rules/causes/Combiners.h"
#include "core/rules/causes/Preconditions.h"
#include "core/rules/support/Sizes.h"
#include "core/rules/support/Wording.h"
#include "core/source/Spelling.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"

namespace tlsp {

namespace {

namespace linalg = mlir::linalg;

constexpr const char *kNoReduction = "the op has no reduction dimension";

std::string whyNoNeutralElement(linalg::LinalgOp op) {
  return whyNoCombiner(
      op,
      [](mlir::Operation *combiner) {
        return mlir::arith::getNeutralElement(combiner).has_value();
      },
      "for which MLIR knows no neutral element to start the partial results from");
}

std::string whyReductionNotSplit(const Attempt &attempt) {
  auto op = llvm::dyn_cast<linalg::LinalgOp>(attempt.target);
  bool scales = attempt.flag("use_scaling_algorithm");
  if (!op || (scales && attempt.flag("inner_parallel")))
    return "";
  std::int64_t factor = attempt.integer("split_factor");
  if (factor <= 1)
    return concat("split_factor is ", factor, ", and must be above 1");
  llvm::SmallVector<unsigned> reductions;
  op.getReductionDims(reductions);
  if (reductions.empty())
    return kNoReduction;
  if (reductions.size() > 1 && !scales)
    return concat("the op has ", reductions.size(),
                  " reduction dimensions, and it splits only one; use tile_reduction_using_for");
  std::int64_t size = op.getStaticLoopRanges()[reductions.front()];
  if (mlir::ShapedType::isDynamic(size))
    return "the size of the reduction is dynamic; use tile_reduction_using_for, or pad first";
  if (size % factor != 0)
    return concat("the split_factor ", factor, " does not divide ", size,
                  ", the size of the reduction");
  if (op.getNumDpsInits() != 1 && !scales)
    return concat("the op has ", op.getNumDpsInits(), " outputs, and it takes only one");
  std::int64_t position = attempt.integer("insert_split_dimension");
  std::int64_t last = scales ? op.getNumLoops() - 1 : op.getRank(op.getDpsInitOperand(0));
  if (position > last)
    return concat("insert_split_dimension is ", position, ", and can be at most ", last);
  return whyNoNeutralElement(op);
}

std::string whyScaledSplitIsInvalid(const Attempt &attempt) {
  auto op = llvm::dyn_cast<linalg::LinalgOp>(attempt.target);
  llvm::SmallVector<unsigned> reductions;
  if (op && attempt.flag("use_scaling_algorithm"))
    op.getReductionDims(reductions);
  if (reductions.empty() || attempt.integer("insert_split_dimension") == reductions.front())
    return "";
  return concat("with use_scaling_algorithm, insert_split_dimension must be ", reductions.front(),
                ", the dimension of the reduction");
}

std::string whyReductionNotTiled(const Attempt &attempt) {
  auto op = llvm::dyn_cast<linalg::LinalgOp>(attempt.target);
  std::optional<Sizes> sizes = tileSizesOf(attempt.step.op, &attempt.step);
  if (!op || !sizes)
    return "";
  llvm::SmallVector<unsigned> reductions;
  op.getReductionDims(reductions);
  if (reductions.empty())
    return kNoReduction;
  for (auto [loop, size] :
       llvm::enumerate(llvm::ArrayRef(sizes->values).take_front(op.getNumLoops())))
    if (size != 0 && !llvm::is_contained(reductions, loop))
      return concat("dimension ", loop, " is parallel, and it tiles only reductions, here ",
                    bracketed(llvm::to_vector_of<std::int64_t>(reductions)),
                    "; give the others 0, and tile them in a step of their own");
  if (sizes->values.size() > op.getNumLoops() &&
      llvm::all_of(reductions, [&](unsigned loop) { return sizes->values[loop] == 0; }))
    return concat("its sizes are 0 for all ", countOf(op.getNumLoops(), "loop"),
                  " of the op, and those after them are dropped");
  std::string why = whyNotOnTensors(attempt);
  return why.empty() ? whyNoNeutralElement(op) : why;
}

} // namespace

std::span<const Precondition> reductionPreconditions() {
  static constexpr Precondition kAll[] = {
      {"structured.split_reduction", whyReductionNotSplit},
      {"structured.split_reduction", whyNotOnTensors, Precondition::Breach::Corrupts},
      {"structured.split_reduction", whyScaledSplitIsInvalid, Precondition::Breach::Corrupts},
      {"structured.tile_reduction_using_for", whyReductionNotTiled},
      {"structured.tile_reduction_using_forall", whyReductionNotTiled},
  };
  return kAll;
}

} // namespace tlsp
