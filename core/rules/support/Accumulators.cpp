#include "core/rules/support/Accumulators.h"

#include "core/rules/support/Loops.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/Interfaces/VectorInterfaces.h"

namespace tlsp {

namespace {

struct VectorAccess {
  mlir::Operation *op;
  mlir::Value base;
  llvm::SmallVector<mlir::Value> indices;
};

std::optional<VectorAccess> vectorAccessOf(mlir::Operation *op) {
  llvm::StringRef name = op->getName().getStringRef();
  if (name == "vector.mask" && op->getNumRegions() == 1 && !op->getRegion(0).getOps().empty())
    return vectorAccessOf(&*op->getRegion(0).op_begin());
  if (auto transfer = llvm::dyn_cast<mlir::VectorTransferOpInterface>(op))
    return VectorAccess{op, transfer.getBase(), transfer.getIndices()};
  if (name != "vector.load" && name != "vector.store")
    return std::nullopt;
  mlir::OperandRange place = op->getOperands().drop_front(writesVector(op) ? 1 : 0);
  return VectorAccess{op, place.front(), place.drop_front()};
}

/// Equal for two accesses of one place, even if their constants have not been merged.
std::vector<const void *> placeOf(const VectorAccess &access) {
  std::vector<const void *> place{access.base.getAsOpaquePointer()};
  for (mlir::Value index : access.indices)
    place.push_back(mlir::getAsOpFoldResult(index).getOpaqueValue());
  return place;
}

bool isFixedPlace(mlir::Value base, mlir::ValueRange indices, mlir::Operation *loop) {
  if (!llvm::all_of(indices, [&](mlir::Value index) { return isInvariant(index, loop); }))
    return false;
  bool isTensor = llvm::isa<mlir::TensorType>(base.getType());
  if (!isTensor && isInvariant(base, loop))
    return true;
  mlir::Operation *slice = base.getDefiningOp();
  // Bufferization leaves memrefs among the iter_args, which the loop hands on as they are.
  if (!slice)
    return base.getParentRegion()->getParentOp() == loop && (isTensor || isHandedOn(base));
  return slice->getName().getStringRef() ==
             (isTensor ? "tensor.extract_slice" : "memref.subview") &&
         isFixedPlace(slice->getOperand(0), slice->getOperands().drop_front(), loop);
}

} // namespace

bool Accumulator::isOnTensor() const { return llvm::isa<mlir::TensorType>(base.getType()); }

bool writesVector(mlir::Operation *op) {
  llvm::StringRef name = op->getName().getStringRef();
  return name == "vector.transfer_write" || name == "vector.store";
}

llvm::SmallVector<Accumulator, 1> accumulatorsOf(mlir::Operation *loop) {
  llvm::SmallVector<Accumulator, 1> found;
  if (!isForLoop(loop) || tripCountOf(loop).value_or(2) < 2)
    return found;
  // A place that is written first is scratch space, and maps to null.
  std::map<std::vector<const void *>, mlir::Operation *> firstReads;
  for (mlir::Operation &op : loop->getRegion(0).getOps()) {
    std::optional<VectorAccess> access = vectorAccessOf(&op);
    if (!access)
      continue;
    bool writes = writesVector(access->op);
    auto first = firstReads.try_emplace(placeOf(*access), writes ? nullptr : access->op).first;
    if (writes && first->second && isFixedPlace(access->base, access->indices, loop))
      found.push_back(
          {loop, std::exchange(first->second, nullptr), access->op, access->base, access->indices});
  }
  return found;
}

} // namespace tlsp
