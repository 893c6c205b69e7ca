#include "core/ir/MlirWording.h"
#include "core/ir/ScriptOps.h"
#include "core/rules/causes/Preconditions.h"
#include "core/rules/support/Wording.h"
#include "core/source/Spelling.h"

#include "mlir/Dialect/Bufferization/IR/BufferizableOpInterface.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Dominance.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "mlir/Interfaces/ValueBoundsOpInterface.h"

namespace tlsp {

namespace {

namespace bufferization = mlir::bufferization;
namespace linalg = mlir::linalg;
namespace memref = mlir::memref;
namespace tensor = mlir::tensor;

/// What turns an op that cannot be bufferized into ones that can.
llvm::StringRef wayToBufferize(mlir::Operation *op) {
  if (llvm::isa<linalg::PackOp>(op))
    return "apply lower_pack to it first, or vectorize it";
  if (llvm::isa<linalg::UnPackOp>(op))
    return "apply lower_unpack to it first, or vectorize it";
  if (op->getName().getStringRef().starts_with("linalg.winograd_"))
    return "apply decompose_winograd_op to it first";
  if (mlir::OpTrait::hasElementwiseMappableTraits(op))
    return "run convert-elementwise-to-linalg first";
  return "lower it first, or set allow_unknown_ops = true";
}

std::string whyOpIsNotBufferized(const Attempt &attempt) {
  mlir::Operation *unknown = nullptr;
  auto hasTensor = [](mlir::TypeRange types) {
    return llvm::any_of(types, llvm::IsaPred<mlir::TensorType>);
  };
  attempt.target->walk([&](mlir::Operation *op) {
    if (!unknown && (hasTensor(op->getOperandTypes()) || hasTensor(op->getResultTypes())) &&
        !llvm::isa<bufferization::BufferizableOpInterface>(op) && !mlir::isOpTriviallyDead(op))
      unknown = op;
  });
  return unknown ? concat("it holds ", anOp(unknown->getName()),
                          " on tensors, which cannot be "
                          "bufferized; ",
                          wayToBufferize(unknown))
                 : "";
}

std::string whyLoopIsNotBufferized(const Attempt &) {
  return "a loop yields a tensor that is not computed in place in its iter_arg, so every iteration "
         "would need a new buffer; make the iter_arg the destination, which "
         "eliminate_empty_tensors may do, or set allow_return_allocs_from_loops = true";
}

std::string whyBoundariesNeedModule(const Attempt &attempt) {
  if (!attempt.flag("bufferize_function_boundaries") || llvm::isa<mlir::ModuleOp>(attempt.target))
    return "";
  return "bufferize_function_boundaries changes callers too, so it needs the whole module";
}

std::string whyNoAllocation(const Attempt &attempt) {
  mlir::Operation *op = attempt.target;
  llvm::StringRef name = op->getName().getStringRef();
  if (name == "tensor.pad" || name == "vector.mask" || name == "bufferization.alloc_tensor")
    return "";
  auto tensors = llvm::filter_to_vector(op->getResults(), [](mlir::Value result) {
    return llvm::isa<mlir::TensorType>(result.getType());
  });
  if (tensors.size() != 1)
    return concat("the op has ", tensors.size(), " tensor results, and it needs exactly one");
  auto bufferizable = llvm::dyn_cast<bufferization::BufferizableOpInterface>(op);
  if (!bufferizable)
    return concat("the op cannot be bufferized; ", wayToBufferize(op));
  if (bufferizable.bufferizesToAllocation(tensors.front()))
    return "the op allocates its result itself, so it has no destination to replace; pass the op "
           "that writes to it";
  return "";
}

std::string whyNotInGpuMemory(const Attempt &attempt, llvm::ArrayRef<mlir::OpOperand *> promoted) {
  llvm::ArrayRef<mlir::Attribute> mapping = attempt.list("mapping");
  if (mapping.size() > 1)
    return "it takes only one mapping, for all its operands";
  auto space = mapping.empty()
                   ? nullptr
                   : llvm::dyn_cast<mlir::gpu::GPUMemorySpaceMappingAttr>(mapping.front());
  if (!space)
    return "";
  if (space.getAddressSpace() == mlir::gpu::AddressSpace::Global)
    return "the mapping must be to workgroup or private memory";
  for (mlir::OpOperand *operand : promoted)
    for (std::int64_t dimension :
         llvm::seq(llvm::cast<mlir::ShapedType>(operand->get().getType()).getRank()))
      if (!upperBoundOf(operand->get(), dimension))
        return concat("dimension ", dimension, " of operand ", operand->getOperandNumber(),
                      " has no constant upper bound, which GPU memory needs; tile it too");
  return "";
}

std::string whyNotPromoted(const Attempt &attempt) {
  mlir::Operation *op = attempt.target;
  if (!llvm::isa<linalg::LinalgOp>(op) || op->getNumResults() != 0)
    return "";
  llvm::SmallVector<std::int64_t> wanted = attempt.integers("operands_to_promote");
  llvm::SmallVector<mlir::OpOperand *> promoted;
  for (mlir::OpOperand &operand : op->getOpOperands())
    if ((wanted.empty() || llvm::is_contained(wanted, operand.getOperandNumber())) &&
        operand.get().getDefiningOp<memref::SubViewOp>())
      promoted.push_back(&operand);
  if (!promoted.empty())
    return whyNotInGpuMemory(attempt, promoted);
  if (!wanted.empty() && static_cast<std::uint64_t>(wanted.front()) >= op->getNumOperands())
    return concat("there is no operand ", wanted.front(), ", since the op has only ",
                  countOf(op->getNumOperands(), "operand"), ", counted from 0");
  return concat(wanted.empty() ? "no operand is a" : concat("operand ", wanted.front(), " is no"),
                " memref.subview, and it copies only those; tile the op first");
}

std::string whyLoopCannotRotate(mlir::Operation *loop, mlir::Operation *alloc) {
  if (boundsOf(loop).size() != 1)
    return concat("it needs a loop with a single induction variable, and the buffer is used in an ",
                  loop->getName(), " with ", boundsOf(loop).size());
  if (loop->isAncestor(alloc))
    return "the buffer is allocated inside the loop; run buffer_loop_hoisting first";
  return "";
}

/// Whether `user` overwrites the whole buffer before anything else touches it.
bool startsWithOverwrite(mlir::Operation *user, mlir::Operation *alloc) {
  auto copy = llvm::dyn_cast<memref::CopyOp>(user);
  mlir::DominanceInfo dominance;
  return copy && copy.getTarget() == alloc->getResult(0) &&
         llvm::all_of(alloc->getUsers(), [&](mlir::Operation *other) {
           return llvm::isa<memref::DeallocOp>(other) || dominance.dominates(user, other);
         });
}

std::string whyNotMultibuffered(const Attempt &attempt) {
  mlir::Operation *alloc = attempt.target;
  auto loopAround = [](mlir::Operation *op) -> mlir::Operation * {
    return op->getParentOfType<mlir::LoopLikeOpInterface>();
  };
  llvm::SmallVector<mlir::Operation *> users;
  for (mlir::Operation *user : alloc->getUsers()) {
    if (llvm::isa<memref::DeallocOp>(user))
      continue;
    // The step passes such a buffer by.
    if (!loopAround(user))
      return "";
    users.push_back(user);
  }
  if (users.empty())
    return "nothing uses the buffer";
  for (mlir::Operation *user : users)
    if (!attempt.flag("skip_analysis") && startsWithOverwrite(user, alloc))
      return whyLoopCannotRotate(loopAround(user), alloc);
  llvm::SmallSetVector<mlir::Operation *, 2> loops;
  loops.insert_range(llvm::map_range(users, loopAround));
  const auto *shared = llvm::find_if(loops, [&](mlir::Operation *loop) {
    return llvm::all_of(users, [&](mlir::Operation *user) { return loop->isAncestor(user); });
  });
  if (shared == loops.end())
    return concat("the buffer is used in ", loops.size(),
                  " loops, and all its users must lie in one");
  if (attempt.flag("skip_analysis"))
    return whyLoopCannotRotate(*shared, alloc);
  return "no memref.copy overwrites the whole buffer before its other uses, so an iteration may "
         "read what the last one left; if none does, add skip_analysis";
}

/// `sizes` must get bounds that hold in every iteration.
std::string whyNotIndependent(const Attempt &attempt, mlir::ValueRange sizes) {
  llvm::SmallVector<mlir::Value> variables;
  std::int64_t wanted = attempt.integer("num_loops");
  for (auto loop = attempt.target->getParentOfType<mlir::scf::ForOp>();
       loop && std::ssize(variables) < wanted; loop = loop->getParentOfType<mlir::scf::ForOp>())
    variables.push_back(loop.getInductionVar());
  if (std::ssize(variables) < wanted)
    return concat("num_loops is ", wanted, ", but the op lies in only ", variables.size(),
                  " scf.for");
  for (auto [position, size] : llvm::enumerate(sizes)) {
    mlir::AffineMap bound;
    mlir::ValueDimList operands;
    if (failed(mlir::ValueBoundsConstraintSet::computeIndependentBound(
            bound, operands, mlir::presburger::BoundType::UB, size, variables, /*closedUB=*/true)))
      return concat("its dynamic size ", position,
                    " has no affine upper bound that is independent of the loops");
  }
  return "";
}

std::string whyAllocaNotIndependent(const Attempt &attempt) {
  auto alloca = llvm::dyn_cast<memref::AllocaOp>(attempt.target);
  return alloca ? whyNotIndependent(attempt, alloca.getDynamicSizes())
                : whyNotOneOf(attempt, {"memref.alloca"});
}

std::string whyTensorNotIndependent(const Attempt &attempt) {
  if (auto empty = llvm::dyn_cast<tensor::EmptyOp>(attempt.target))
    return whyNotIndependent(attempt, empty.getDynamicSizes());
  auto pad = llvm::dyn_cast<tensor::PadOp>(attempt.target);
  if (!pad)
    return whyNotOneOf(attempt, {"tensor.pad", "tensor.empty"});
  return pad.getConstantPaddingValue() ? whyNotIndependent(attempt, pad->getOperands().drop_front())
                                       : "its padding value depends on the position";
}

std::string whyGlobalIsInvalid(const Attempt &attempt) {
  auto alloca = llvm::dyn_cast<memref::AllocaOp>(attempt.target);
  return alloca && !alloca.getType().hasStaticShape()
             ? "its size is dynamic, and a global needs a static one"
             : "";
}

} // namespace

std::span<const Precondition> bufferPreconditions() {
  using enum Precondition::Breach;
  static constexpr Precondition kAll[] = {
      {"bufferization.one_shot_bufferize", whyBoundariesNeedModule},
      {"bufferization.one_shot_bufferize", whyLoopIsNotBufferized, Fails, wording::kNotEquivalent},
      {"bufferization.one_shot_bufferize", whyOpIsNotBufferized, Fails, wording::kNotBufferized},
      {"memref.alloca_to_global", whyGlobalIsInvalid, Corrupts},
      {"memref.make_loop_independent", whyAllocaNotIndependent},
      {"memref.multibuffer", whyNotMultibuffered},
      {"structured.bufferize_to_allocation", whyNoAllocation},
      {"structured.promote", whyNotPromoted},
      {"tensor.make_loop_independent", whyTensorNotIndependent},
  };
  return kAll;
}

} // namespace tlsp
