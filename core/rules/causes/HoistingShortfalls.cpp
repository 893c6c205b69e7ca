#include "core/rules/causes/Shortfalls.h"
#include "core/rules/support/Accumulators.h"
#include "core/rules/support/Loops.h"
#include "core/rules/support/Wording.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "mlir/Interfaces/ViewLikeInterface.h"

namespace tlsp {

namespace {

namespace vector = mlir::vector;

constexpr const char *kStays = "an accumulator stays in its loop, since ";

bool isMasked(const Accumulator &accumulator) {
  return llvm::isa<vector::MaskOp>(accumulator.read->getParentOp()) ||
         llvm::isa<vector::MaskOp>(accumulator.write->getParentOp());
}

constexpr const char *kInMask = "its transfers lie in vector.mask; apply the patterns "
                                "vector.lower_masked_transfers first";

/// Another op in the loop that may touch the accumulator's memory, or null.
mlir::Operation *rivalOf(const Accumulator &accumulator) {
  auto own = llvm::cast<mlir::VectorTransferOpInterface>(accumulator.write);
  for (mlir::Operation *user : accumulator.base.getUsers()) {
    if (user == accumulator.read || user == accumulator.write ||
        !accumulator.loop->isAncestor(user))
      continue;
    auto other = llvm::dyn_cast<mlir::VectorTransferOpInterface>(user);
    if (!other || !vector::isDisjointTransferSet(own, other, /*testDynamicValueUsingBounds=*/true))
      return user;
  }
  return nullptr;
}

std::string whyTransferStays(const Attempt &attempt, const Accumulator &accumulator) {
  if (accumulator.isOnTensor())
    return "it is a tensor, and this step looks only at memrefs; bufferize first, or use "
           "loop.hoist_loop_invariant_subsets";
  if (!llvm::isa<vector::TransferReadOp>(accumulator.read) ||
      !llvm::isa<vector::TransferWriteOp>(accumulator.write))
    return "its transfers have become vector.load and vector.store; hoist before lowering them";
  if (isMasked(accumulator))
    return kInMask;
  mlir::Operation *view = accumulator.base.getDefiningOp<mlir::ViewLikeOpInterface>();
  if (view)
    return concat("it is reached through ", anOp(view->getName()),
                  ", which may alias; apply the patterns memref.fold_memref_alias_ops first, or "
                  "hoist on tensors with loop.hoist_loop_invariant_subsets");
  for (mlir::Operation *user : accumulator.base.getUsers())
    if (llvm::isa<mlir::ViewLikeOpInterface>(user))
      return concat("its memref also has ", anOp(user->getName()),
                    ", which may alias; apply the patterns memref.fold_memref_alias_ops first");
  if (!llvm::equal(llvm::cast<vector::TransferReadOp>(accumulator.read).getIndices(),
                   accumulator.indices))
    return "its read and its write have equal indices in different values; run apply_cse first";
  if (mlir::Operation *rival = rivalOf(accumulator))
    return concat(anOp(rival->getName()), " in the loop may touch the same memory");
  if (attempt.flag("verify_non_zero_trip") && !tripCountOf(accumulator.loop))
    return "the loop may have no iteration, and verify_non_zero_trip is set";
  return "";
}

std::string whySubsetStays(const Accumulator &accumulator) {
  if (!accumulator.isOnTensor())
    return "it is a memref, and this step looks only at tensors; hoist before bufferizing, or use "
           "hoist_redundant_vector_transfers";
  if (isMasked(accumulator))
    return kInMask;
  auto loop = llvm::cast<mlir::LoopLikeOpInterface>(accumulator.loop);
  // The first operand of a read or a slice is the tensor.
  llvm::SmallVector<mlir::Value> operands = accumulator.read->getOperands().drop_front();
  if (mlir::Operation *slice = accumulator.base.getDefiningOp())
    llvm::append_range(operands, slice->getOperands().drop_front());
  for (mlir::Value operand : operands)
    if (!loop.isDefinedOutsideOfLoop(operand) && isInvariant(operand, loop))
      return concat("the ", operand.getDefiningOp()->getName(),
                    " that it depends on lies inside the loop; run apply_licm first");
  return "";
}

} // namespace

std::string whyTransfersStay(const Attempt &attempt) {
  std::string why;
  attempt.target->walk([&](mlir::Operation *loop) {
    for (const Accumulator &accumulator : accumulatorsOf(loop))
      if (why.empty())
        why = whyTransferStays(attempt, accumulator);
  });
  return why.empty() ? "" : kStays + why;
}

std::string whyAllocsStay(const Attempt &attempt) {
  std::string why;
  attempt.target->walk([&](mlir::Operation *op) {
    mlir::Operation *loop = op->getParentOp();
    if (!why.empty() || !llvm::isa<mlir::memref::AllocOp, mlir::memref::AllocaOp>(op) ||
        !isForLoop(loop))
      return;
    for (mlir::Value size : op->getOperands())
      if (size.getParentRegion() == op->getParentRegion())
        why = concat(anOp(op->getName()), " of ", op->getResult(0).getType(),
                     " stays in its loop, since its size ",
                     isInvariant(size, loop)
                         ? "is computed there; run apply_licm first"
                         : "changes with the iteration; pad or peel to a static size, or apply "
                           "make_loop_independent");
  });
  return why;
}

std::string whySubsetsStay(const Attempt &attempt) {
  for (const Accumulator &accumulator : accumulatorsOf(attempt.target))
    if (std::string why = whySubsetStays(accumulator); !why.empty())
      return kStays + why;
  return "";
}

} // namespace tlsp
