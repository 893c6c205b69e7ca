#include "core/rules/causes/Preconditions.h"
#include "core/rules/support/Wording.h"
#include "core/source/Spelling.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Interfaces/LoopLikeInterface.h"

namespace tlsp {

namespace {

namespace linalg = mlir::linalg;
namespace tensor = mlir::tensor;

std::string whyNotPaddingValues(const Attempt &attempt) {
  llvm::ArrayRef<mlir::Attribute> values = attempt.list("padding_values");
  for (auto [value, operand] : llvm::zip(values, attempt.target->getOpOperands())) {
    auto typed = llvm::dyn_cast<mlir::TypedAttr>(value);
    mlir::Type element = mlir::getElementTypeOrSelf(operand.get());
    if (typed && llvm::isa<mlir::IntegerAttr, mlir::FloatAttr>(value) && typed.getType() != element)
      return concat("padding value ", operand.getOperandNumber(), " is ", value,
                    ", but that operand holds ", element);
  }
  return whyNotOnTensors(attempt);
}

std::string whyNotPadded(const Attempt &attempt) {
  auto op = llvm::dyn_cast<linalg::LinalgOp>(attempt.target);
  if (std::string why = whyNotPaddingValues(attempt); !op || !why.empty())
    return why;
  llvm::SmallVector<std::int64_t> loops = attempt.integers("padding_dimensions");
  for (mlir::OpOperand &operand : op->getOpOperands()) {
    if (attempt.flag("use_prescribed_tensor_shapes") || op.isScalar(&operand))
      continue;
    for (auto [position, index] : llvm::enumerate(op.getMatchingIndexingMap(&operand).getResults()))
      for (std::int64_t loop : loops)
        if (index.isFunctionOfDim(loop) && !upperBoundOf(operand.get(), position))
          return concat("dimension ", loop,
                        " is dynamic and has no constant upper bound to pad to; tile it first, or "
                        "leave it out of padding_dimensions");
  }
  std::size_t values = attempt.list("padding_values").size();
  if (values != 0 && values < op->getNumOperands())
    return concat("it has ", countOf(values, "padding value"), " for ",
                  countOf(op->getNumOperands(), "operand"), "; give one for each, outputs too");
  return "";
}

std::string whyNotPaddedByInterface(const Attempt &attempt) {
  if (!llvm::isa<mlir::IndexingMapOpInterface>(attempt.target))
    return "it needs indexing maps, which a structured linalg op has";
  return whyNotPaddingValues(attempt);
}

/// `loops` are those that the pad is to leave, innermost first.
std::string whySourceIsInside(tensor::ExtractSliceOp slice,
                              llvm::ArrayRef<mlir::Operation *> loops) {
  mlir::Value source = slice.getSource();
  const auto *holder = llvm::find_if(loops, [&](mlir::Operation *loop) {
    return loop->isAncestor(source.getParentRegion()->getParentOp());
  });
  if (holder == loops.end())
    return "";
  std::size_t left = holder - loops.begin();
  std::string fewer = left == 0 ? "" : concat("hoist by ", countOf(left, "loop"));
  mlir::Operation *definer = source.getDefiningOp();
  if (!definer)
    return "it pads a slice of a tensor that the loop carries, which changes from one iteration to "
           "the next; " +
           (fewer.empty() ? "hoist the pads of the inputs only" : fewer);
  std::string where = concat("it pads a slice of the ", definer->getName(),
                             " that is computed inside the outermost of those loops");
  if (isInvariant(source, loops.back()))
    return where + "; that op is invariant, so run apply_licm on the loops first";
  return concat(where, ", and depends on them", fewer.empty() ? "" : "; ", fewer);
}

std::string whyNotHoistedOutOf(const Attempt &attempt, llvm::ArrayRef<mlir::Operation *> loops) {
  auto pad = llvm::cast<tensor::PadOp>(attempt.target);
  if (loops.empty()) {
    mlir::Operation *parent = pad->getParentOp();
    return isLoop(parent) ? concat("it lies in an ", parent->getName(),
                                   ", and can leave only scf.for loops; tile with tile_using_for")
                          : "it is not directly in an scf.for; tile first, then pad the tile";
  }
  auto slice = pad.getSource().getDefiningOp<tensor::ExtractSliceOp>();
  if (!slice)
    return "what it pads is no tensor.extract_slice; pad a tile, before fusing its producer";
  if (std::string why = whySourceIsInside(slice, loops); !why.empty())
    return why;
  mlir::Value value = pad.getConstantPaddingValue();
  if (!value || !value.getDefiningOp<mlir::arith::ConstantOp>())
    return "its padding value is no arith.constant";
  std::size_t entries = attempt.integers("transpose").size();
  if (entries != 0 && std::cmp_not_equal(entries, pad.getResultType().getRank()))
    return concat("transpose has ", entries, entries == 1 ? " entry" : " entries",
                  ", but the tensor has ", countOf(pad.getResultType().getRank(), "dimension"));
  return "";
}

std::string whyPadNotHoisted(const Attempt &attempt) {
  if (!llvm::isa<tensor::PadOp>(attempt.target))
    return whyNotOneOf(attempt, {"tensor.pad"}, "get_producer_of_operand finds a padded op's pad");
  std::int64_t count = attempt.integer("num_loops");
  if (count < 1)
    return "it must hoist by at least 1 loop";
  return whyNotHoistedOutOf(attempt,
                            llvm::ArrayRef(forLoopsAround(attempt.target)).take_front(count));
}

std::string whyNoPackingLoops(const Attempt &attempt) {
  mlir::Operation *outermost = attempt.onlyOpOf(1);
  if (std::string why = whyNotOneOf(attempt, {"tensor.pad"}); !outermost || !why.empty())
    return why;
  llvm::SmallVector<mlir::Operation *> loops = forLoopsAround(attempt.target);
  auto *last = llvm::find(loops, outermost);
  if (last != loops.end())
    return whyNotHoistedOutOf(attempt, llvm::ArrayRef(loops.begin(), last + 1));
  return outermost->isAncestor(attempt.target)
             ? "every op from the pad up to the loop, that one too, must be an scf.for"
             : concat("it does not lie in the loop ",
                      attempt.source.name(attempt.step.op->getOperand(1)));
}

std::string whyNotPacked(const Attempt &attempt) {
  auto op = llvm::dyn_cast<linalg::LinalgOp>(attempt.target);
  llvm::SmallVector<std::int64_t> sizes = attempt.integers("static_packed_sizes");
  if (!op)
    return "";
  if (sizes.size() != op.getNumLoops())
    return concat("it has ", countOf(sizes.size(), "packed size"), ", and the op ",
                  countOf(op.getNumLoops(), "loop"), "; give one for each, 0 to leave it alone");
  for (auto [loop, size] : llvm::enumerate(sizes))
    for (auto [operand, map] : llvm::enumerate(op.getIndexingMapsArray()))
      for (mlir::AffineExpr index : map.getResults())
        if (size != 0 && index.isFunctionOfDim(loop) && !llvm::isa<mlir::AffineDimExpr>(index))
          return concat("dimension ", loop, " indexes operand ", operand, " as ", index,
                        ", and only a plain index can be packed; give it the size 0");
  return "";
}

std::string whyPermutationIsUnfit(const Attempt &attempt, llvm::StringRef attribute,
                                  std::size_t wanted, llvm::StringRef noun) {
  std::size_t entries = attempt.integers(attribute).size();
  if (entries == 0 || entries == wanted)
    return "";
  return concat(attribute, " has ", entries, entries == 1 ? " entry" : " entries",
                ", but the op has ", countOf(wanted, noun));
}

std::string whyPackNotTransposed(const Attempt &attempt) {
  mlir::Operation *compute = attempt.onlyOpOf(1);
  auto pack = llvm::dyn_cast<linalg::PackOp>(attempt.target);
  auto unpack = llvm::dyn_cast<linalg::UnPackOp>(attempt.target);
  if (!compute || (!pack && !unpack))
    return "";
  if (pack && !pack->hasOneUse())
    return concat("it has ", countOf(llvm::range_size(pack->getUses()), "use"),
                  ", and the compute op must be the only one");
  mlir::Operation *neighbour = pack ? *pack->user_begin() : unpack.getSource().getDefiningOp();
  if (neighbour && neighbour != compute)
    return concat(pack ? "it is used by the " : "it is fed by the ", neighbour->getName(),
                  ", not by the ", compute->getName(), " in ",
                  attempt.source.name(attempt.step.op->getOperand(1)));
  std::string why = whyPermutationIsUnfit(
      attempt, "outer_perm", pack ? pack.getSourceRank() : unpack.getDestRank(), "outer dimension");
  if (!why.empty())
    return why;
  return whyPermutationIsUnfit(attempt, "inner_perm",
                               (pack ? pack.getInnerDimsPos() : unpack.getInnerDimsPos()).size(),
                               "inner tile");
}

std::string whyPackNotLowered(const Attempt &attempt) {
  if (auto pack = llvm::dyn_cast<linalg::PackOp>(attempt.target))
    for (auto [tile, size] : llvm::enumerate(pack.getStaticInnerTiles()))
      if (mlir::ShapedType::isDynamic(size))
        return concat("its inner tile ", tile, " is dynamic, and only constant ones are supported");
  return "";
}

std::string whyVectorizedPackIsInvalid(const Attempt &attempt) {
  auto pack = llvm::dyn_cast<linalg::PackOp>(attempt.target);
  std::size_t given = attempt.integers("static_vector_sizes").size();
  if (!pack || given == 0 || given == pack.getDestRank())
    return "";
  return concat("its result has ", pack.getDestRank(),
                " dimensions, so it needs as many vector "
                "sizes, not ",
                given);
}

} // namespace

std::span<const Precondition> paddingPreconditions() {
  using enum Precondition::Breach;
  static constexpr Precondition kAll[] = {
      {"structured.hoist_pad", whyPadNotHoisted},
      {"structured.hoist_pad.build_packing_loop_nest", whyNoPackingLoops},
      {"structured.lower_pack", whyPackNotLowered},
      {"structured.pack", whyNotPacked},
      {"structured.pack", whyNotOnTensors, Corrupts},
      {"structured.pack_greedily", whyNotOnTensors, Corrupts},
      {"structured.pack_transpose", whyPackNotTransposed},
      {"structured.pad", whyNotPadded},
      {"structured.pad_tiling_interface", whyNotPaddedByInterface},
      {"structured.vectorize", whyVectorizedPackIsInvalid, Corrupts},
  };
  return kAll;
}

} // namespace tlsp
