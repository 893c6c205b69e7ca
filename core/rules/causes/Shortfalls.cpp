#include "core/rules/causes/Shortfalls.h"

#include "core/ir/ScriptOps.h"
#include "core/rules/support/Loops.h"
#include "core/rules/support/Passes.h"
#include "core/rules/support/Wording.h"
#include "core/source/Spelling.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace tlsp {

namespace {

namespace linalg = mlir::linalg;
namespace memref = mlir::memref;
namespace tensor = mlir::tensor;

/// The first op inside `root` that `isSought` accepts, or null.
mlir::Operation *findIn(mlir::Operation *root,
                        llvm::function_ref<bool(mlir::Operation *)> isSought) {
  mlir::Operation *found = nullptr;
  root->walk([&](mlir::Operation *op) {
    found = isSought(op) ? op : nullptr;
    return found ? mlir::WalkResult::interrupt() : mlir::WalkResult::advance();
  });
  return found;
}

std::string whyBufferIsPassedBy(const Attempt &attempt) {
  for (mlir::Operation *user : attempt.target->getUsers())
    if (!llvm::isa<memref::DeallocOp>(user) && !user->getParentOfType<mlir::LoopLikeOpInterface>())
      return concat(anOp(user->getName()),
                    " uses the buffer outside any loop, and every user must lie in one",
                    llvm::isa<mlir::ViewLikeOpInterface>(user)
                        ? "; multibuffer before apply_licm or canonicalization hoists that view"
                        : "");
  return "";
}

std::string whyOperandIsNotPromoted(const Attempt &attempt) {
  llvm::SmallVector<std::int64_t> wanted = attempt.integers("operands_to_promote");
  for (mlir::OpOperand &operand : attempt.target->getOpOperands())
    if ((wanted.empty() || llvm::is_contained(wanted, operand.getOperandNumber())) &&
        llvm::isa<mlir::MemRefType>(operand.get().getType()) &&
        !operand.get().getDefiningOp<memref::SubViewOp>())
      return concat("it skips operand ", operand.getOperandNumber(),
                    ", which is no memref.subview; promote right after tiling, before "
                    "canonicalization folds a view of the whole buffer away");
  for (std::int64_t number : wanted)
    if (static_cast<std::uint64_t>(number) >= attempt.target->getNumOperands())
      return concat("it skips operand ", number, ", since the op has only ",
                    countOf(attempt.target->getNumOperands(), "operand"), ", counted from 0");
  return "";
}

std::string whyNothingIsPadded(const Attempt &attempt) {
  auto op = llvm::dyn_cast<linalg::LinalgOp>(attempt.target);
  if (!op || !attempt.integers("static_pad_to_multiple_of").empty() ||
      llvm::is_contained(attempt.integers("nofold_flags"), 1))
    return "";
  llvm::SmallVector<std::int64_t> listed = attempt.integers("padding_dimensions");
  llvm::SmallVector<std::int64_t> dynamic;
  for (auto [loop, size] : llvm::enumerate(op.getStaticLoopRanges()))
    if (mlir::ShapedType::isDynamic(size))
      dynamic.push_back(loop);
  // A schedule may pad in case its tiles do not divide the op.
  if (dynamic.empty() ||
      llvm::any_of(dynamic, [&](std::int64_t loop) { return llvm::is_contained(listed, loop); }))
    return "";
  return concat("its dynamic dimensions are ", bracketed(dynamic), ", and padding_dimensions ",
                listed.empty() ? "is empty" : "lists only " + bracketed(listed));
}

std::string whyPadStopsShort(const Attempt &attempt) {
  llvm::SmallVector<mlir::Operation *> loops = forLoopsAround(attempt.target);
  if (loops.empty() || std::ssize(loops) >= attempt.integer("num_loops"))
    return "";
  mlir::Operation *barrier = loops.back()->getParentOp();
  return concat("it hoists by only ", loops.size(), " of ", attempt.integer("num_loops"),
                " loops, ",
                isLoop(barrier) ? concat("as it cannot leave the ", barrier->getName())
                                : "as there are no more around it");
}

std::string whyNoProducerIsFused(const Attempt &attempt) {
  auto consumer = llvm::dyn_cast<mlir::DestinationStyleOpInterface>(attempt.target);
  if (!consumer || attempt.flag("apply_cleanup"))
    return "";
  for (mlir::Value input : consumer.getDpsInputs()) {
    mlir::Operation *reshape = input.getDefiningOp();
    if (!llvm::isa_and_present<tensor::ExpandShapeOp, tensor::CollapseShapeOp, tensor::CastOp>(
            reshape))
      continue;
    if (auto producer = reshape->getOperand(0).getDefiningOp<linalg::LinalgOp>())
      return concat("it does not fuse the ", producer->getName(), ", since ",
                    anOp(reshape->getName()),
                    " lies between, which cannot be tiled; fold that away first");
  }
  return "";
}

std::string whyNothingIsPacked(const Attempt &attempt) {
  auto op = llvm::dyn_cast<linalg::LinalgOp>(attempt.target);
  if (!op)
    return "it is no structured op";
  mlir::FailureOr<linalg::ContractionDimensions> dims = linalg::inferContractionDims(op);
  return failed(dims) || dims->m.empty() || dims->n.empty() || dims->k.empty()
             ? "it finds no m, n and k dimensions of a matmul in the op; use structured.pack"
             : "";
}

std::string whyNothingIsScalarized(const Attempt &attempt) {
  auto op = llvm::dyn_cast<linalg::LinalgOp>(attempt.target);
  return op && !op.hasDynamicShape()
             ? "it tiles only dynamic dimensions, and the op has none; use tile_using_for with "
               "sizes of 1"
             : "";
}

std::string whyNothingIsSplit(const Attempt &attempt) {
  auto op = llvm::dyn_cast<linalg::LinalgOp>(attempt.target);
  std::int64_t dimension = attempt.integer("dimension");
  if (!op || attempt.step.operands.size() != 1 ||
      static_cast<std::uint64_t>(dimension) >= op.getNumLoops())
    return "";
  std::int64_t size = op.getStaticLoopRanges()[dimension];
  std::int64_t point = attempt.integer("static_chunk_sizes");
  if (mlir::ShapedType::isDynamic(size) || point < size)
    return "";
  return concat("dimension ", dimension, " has the size ", size, ", so nothing lies after ", point);
}

std::string whyLoopIsKept(const Attempt &attempt) {
  for (const LoopBounds &dimension : boundsOf(attempt.target)) {
    std::optional<std::int64_t> trips = dimension.tripCount();
    if (!trips)
      return "its trip count is not constant; if it should be, canonicalize first";
    if (*trips > 1)
      return concat("it has ", *trips, " iterations");
  }
  return "";
}

std::string whyNoThreadsAreMapped(const Attempt &attempt) {
  return findIn(attempt.target, llvm::IsaPred<mlir::scf::ForallOp>)
             ? ""
             : "it holds no scf.forall; make one with tile_using_forall and a #gpu.thread mapping";
}

std::string whyPassFindsNothing(const Attempt &attempt) {
  llvm::StringRef pass = passNameOf(attempt.step.op);
  if (pass.starts_with("convert-linalg-to-") && pass.ends_with("-loops")) {
    mlir::Operation *left = findIn(attempt.target, [](mlir::Operation *op) {
      return llvm::isa<linalg::LinalgOp>(op) && op->getNumResults() != 0;
    });
    return left ? concat("it takes only ops on memrefs, and leaves the ", left->getName(),
                         " on tensors; bufferize first")
                : "";
  }
  bool wantsAffineLoops = (pass.starts_with("affine-loop-") && pass != "affine-loop-normalize" &&
                           pass != "affine-loop-invariant-code-motion") ||
                          pass == "affine-super-vectorize" || pass == "affine-parallelize";
  auto isAffineLoop = [](mlir::Operation *op) {
    return isLoop(op) && op->getName().getDialectNamespace() == "affine";
  };
  if (!wantsAffineLoops || findIn(attempt.target, isAffineLoop))
    return "";
  mlir::Operation *other =
      findIn(attempt.target, llvm::IsaPred<mlir::scf::ForOp, linalg::LinalgOp>);
  return other ? concat("it works on affine.for, and there is only ", other->getName(),
                        "; make the loops with convert-linalg-to-affine-loops")
               : "";
}

} // namespace

const Shortfall *shortfallOf(mlir::Operation *op) {
  using enum Shortfall::Extent;
  static constexpr bool kAfterwards = true;
  static constexpr Shortfall kAll[] = {
      {"apply_registered_pass", whyPassFindsNothing, Part},
      {"bufferization.buffer_loop_hoisting", whyAllocsStay, Part},
      {"gpu.map_nested_forall_to_threads", whyNoThreadsAreMapped, Nothing},
      {"loop.hoist_loop_invariant_subsets", whySubsetsStay, Part},
      {"loop.promote_if_one_iteration", whyLoopIsKept, Nothing},
      {"memref.multibuffer", whyBufferIsPassedBy, Nothing},
      {"structured.fuse", whyNoProducerIsFused, Part},
      {"structured.hoist_pad", whyPadStopsShort, Part},
      {"structured.hoist_redundant_vector_transfers", whyTransfersStay, Part, kAfterwards},
      {"structured.pack_greedily", whyNothingIsPacked, Nothing},
      {"structured.pad", whyNothingIsPadded, Nothing},
      {"structured.promote", whyOperandIsNotPromoted, Part},
      {"structured.scalarize", whyNothingIsScalarized, Nothing},
      {"structured.split", whyNothingIsSplit, Nothing},
  };
  const auto *found =
      llvm::find_if(kAll, [&](const Shortfall &entry) { return isTransformOp(op, entry.op); });
  return found == std::end(kAll) ? nullptr : found;
}

} // namespace tlsp
