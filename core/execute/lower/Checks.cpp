#include "core/execute/lower/Checks.h"

#include "core/execute/Queries.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/LLVMIR/FunctionCallUtils.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Linalg/Utils/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Interfaces/RuntimeVerifiableOpInterface.h"
#include "llvm/ADT/TypeSwitch.h"

namespace tlsp::execute {
namespace {

using mlir::Value;
using Predicate = mlir::arith::CmpIPredicate;

/// Tells our messages from the payload's, until they are numbered.
constexpr llvm::StringLiteral kOurs = "transform-lsp: ";

/// Builds assertions in front of one op.
class Checker {
public:
  /// `fault` completes "it ... in OP".
  Checker(mlir::Operation *op, llvm::StringRef fault)
      : builder(op->getLoc(), llvm::isa<mlir::vector::MaskOp>(op->getParentOp())
                                  ? mlir::OpBuilder(op->getParentOp())
                                  : mlir::OpBuilder(op)),
        message((kOurs + fault + " in " + op->getName().getStringRef()).str()) {}

  Value index(mlir::OpFoldResult number) {
    return mlir::getValueOrCreateConstantIndexOp(builder, builder.getLoc(), number);
  }
  Value sizeOf(Value shaped, std::int64_t dimension) {
    return mlir::linalg::createOrFoldDimOp(builder, builder.getLoc(), shaped, dimension);
  }
  /// Of the scalar or vector type of `like`.
  Value constant(Value like, mlir::TypedAttr scalar) {
    if (auto lanes = llvm::dyn_cast<mlir::VectorType>(like.getType()))
      scalar = mlir::DenseElementsAttr::get(lanes, scalar);
    return mlir::arith::ConstantOp::create(builder, scalar);
  }
  Value constant(Value like, std::int64_t number) {
    return constant(like, builder.getIntegerAttr(mlir::getElementTypeOrSelf(like), number));
  }
  template <typename Op>
  Value apply(Value left, Value right) {
    return builder.createOrFold<Op>(left, right);
  }

  void require(Value holds) {
    if (mlir::matchPattern(holds, mlir::m_One()))
      return;
    if (auto lanes = llvm::dyn_cast<mlir::VectorType>(holds.getType())) {
      holds = builder.createOrFold<mlir::vector::ShapeCastOp>(
          mlir::VectorType::get(lanes.getNumElements(), lanes.getElementType()), holds);
      holds = mlir::vector::ReductionOp::create(builder, mlir::vector::CombiningKind::AND, holds);
    }
    mlir::cf::AssertOp::create(builder, holds, message);
  }
  void require(Value left, Predicate predicate, Value right) {
    require(builder.createOrFold<mlir::arith::CmpIOp>(predicate, left, right));
  }
  void requireUpstreams(mlir::RuntimeVerifiableOpInterface op) {
    op.generateRuntimeVerification(builder, op.getLoc(),
                                   [&](mlir::Operation *, llvm::StringRef) { return message; });
  }

  mlir::ImplicitLocOpBuilder builder;

private:
  std::string message;
};

constexpr llvm::StringLiteral kBadSizes = "has sizes that do not fit";
constexpr llvm::StringLiteral kOutOfBounds = "accesses memory out of bounds";

template <typename Relayout>
void checkTiles(Relayout op, Value plain, Value packed, bool mayPad) {
  Checker check(op, kBadSizes);
  llvm::SmallVector<Value> expected;
  for (std::int64_t dimension : llvm::seq(llvm::cast<mlir::ShapedType>(plain.getType()).getRank()))
    expected.push_back(check.sizeOf(plain, dimension));
  llvm::SmallVector<Value> tiles;
  for (auto [dimension, mixed] : llvm::zip(op.getInnerDimsPos(), op.getMixedTiles())) {
    Value tile = tiles.emplace_back(check.index(mixed));
    check.require(tile, Predicate::sgt, check.constant(tile, 0));
    if (!mayPad)
      check.require(check.apply<mlir::arith::RemUIOp>(expected[dimension], tile), Predicate::eq,
                    check.constant(tile, 0));
    expected[dimension] = check.apply<mlir::arith::CeilDivUIOp>(expected[dimension], tile);
  }
  if (!op.getOuterDimsPerm().empty())
    mlir::applyPermutationToVector(expected, op.getOuterDimsPerm());
  expected.append(tiles);
  for (auto [dimension, size] : llvm::enumerate(expected))
    check.require(check.sizeOf(packed, dimension), Predicate::eq, size);
}

void checkPadding(mlir::tensor::PadOp pad) {
  Checker check(pad, kBadSizes);
  for (auto [dimension, size, low, high] : llvm::enumerate(
           pad.getResultType().getShape(), pad.getMixedLowPad(), pad.getMixedHighPad())) {
    Value padded = check.sizeOf(pad.getSource(), dimension);
    for (Value amount : {check.index(low), check.index(high)}) {
      check.require(amount, Predicate::sge, check.constant(amount, 0));
      padded = check.apply<mlir::arith::AddIOp>(padded, amount);
    }
    if (mlir::ShapedType::isStatic(size))
      check.require(padded, Predicate::eq, check.constant(padded, size));
  }
}

void checkExpansion(mlir::memref::ExpandShapeOp expansion) {
  Checker check(expansion, kBadSizes);
  llvm::SmallVector<mlir::OpFoldResult> sizes = expansion.getMixedOutputShape();
  for (auto [dimension, group] : llvm::enumerate(expansion.getReassociationIndices())) {
    Value size = check.sizeOf(expansion.getSrc(), dimension);
    Value product = check.constant(size, 1);
    for (std::int64_t part : group)
      product = check.apply<mlir::arith::MulIOp>(product, check.index(sizes[part]));
    check.require(product, Predicate::eq, size);
  }
}

/// The verifier has checked the rest.
bool dependsOnSizes(mlir::Operation *op) {
  return llvm::any_of(op->getOperandTypes(), [](mlir::Type type) {
    auto shaped = llvm::dyn_cast<mlir::ShapedType>(type);
    return shaped ? !shaped.hasStaticShape() : type.isIndex();
  });
}

} // namespace

void checkTensorShapes(mlir::ModuleOp module) {
  module.walk([](mlir::Operation *op) {
    if (auto pack = llvm::dyn_cast<mlir::linalg::PackOp>(op))
      checkTiles(pack, pack.getSource(), pack.getDest(), pack.getPaddingValue() != nullptr);
    else if (auto unpack = llvm::dyn_cast<mlir::linalg::UnPackOp>(op))
      checkTiles(unpack, unpack.getDest(), unpack.getSource(), /*mayPad=*/true);
    else if (auto pad = llvm::dyn_cast<mlir::tensor::PadOp>(op))
      checkPadding(pad);
  });
}

void checkBufferShapes(mlir::ModuleOp module) {
  std::vector<mlir::RuntimeVerifiableOpInterface> ops;
  module.walk([&](mlir::RuntimeVerifiableOpInterface op) {
    // Arguments are not given the alignment that a function assumes.
    if (dependsOnSizes(op) &&
        !llvm::isa<mlir::memref::LoadOp, mlir::memref::StoreOp, mlir::memref::AssumeAlignmentOp>(
            *op))
      ops.push_back(op);
  });
  for (mlir::RuntimeVerifiableOpInterface op : ops) {
    if (auto expansion = llvm::dyn_cast<mlir::memref::ExpandShapeOp>(*op))
      checkExpansion(expansion);
    else
      Checker(op, kBadSizes).requireUpstreams(op);
  }
}

void checkArithmetic(mlir::ModuleOp module) {
  namespace arith = mlir::arith;
  module.walk([](mlir::Operation *op) {
    if (llvm::isa<arith::DivSIOp, arith::DivUIOp, arith::RemSIOp, arith::RemUIOp,
                  arith::CeilDivSIOp, arith::CeilDivUIOp, arith::FloorDivSIOp>(op)) {
      Checker check(op, "divides by zero");
      check.require(op->getOperand(1), Predicate::ne, check.constant(op->getOperand(1), 0));
    } else if (llvm::isa<arith::ShLIOp, arith::ShRSIOp, arith::ShRUIOp>(op)) {
      Checker check(op, "shifts too far");
      Value amount = op->getOperand(1);
      mlir::Type type = mlir::getElementTypeOrSelf(amount);
      check.require(amount, Predicate::ult,
                    check.constant(amount, type.isIndex() ? 64 : type.getIntOrFloatBitWidth()));
    } else if (llvm::isa<arith::FPToSIOp, arith::FPToUIOp>(op)) {
      Checker check(op, "converts a float that is out of range");
      Value number = op->getOperand(0);
      bool isSigned = llvm::isa<arith::FPToSIOp>(op);
      double end = std::ldexp(
          1, mlir::getElementTypeOrSelf(op->getResult(0)).getIntOrFloatBitWidth() - isSigned);
      for (auto [predicate, bound] :
           {std::pair(arith::CmpFPredicate::OGT, isSigned ? -end - 1 : -1),
            std::pair(arith::CmpFPredicate::OLT, end)}) {
        mlir::FloatAttr limit =
            check.builder.getFloatAttr(mlir::getElementTypeOrSelf(number), bound);
        check.require(
            arith::CmpFOp::create(check.builder, predicate, number, check.constant(number, limit)));
      }
    } else if (auto loop = llvm::dyn_cast<mlir::scf::ForOp>(op)) {
      Checker check(op, "has a step that is not positive");
      check.require(loop.getStep(), Predicate::sgt, check.constant(loop.getStep(), 0));
    }
  });
}

void checkTransfers(mlir::ModuleOp module) {
  module.walk([](mlir::VectorTransferOpInterface transfer) {
    if (transfer.getMask() || llvm::isa<mlir::vector::MaskOp>(transfer->getParentOp()))
      return;
    // By dimension: how many elements have to exist from the index on.
    llvm::SmallVector<std::int64_t> extents(transfer.getShapedType().getRank(), 1);
    for (auto [position, result] : llvm::enumerate(transfer.getPermutationMap().getResults()))
      if (auto dimension = llvm::dyn_cast<mlir::AffineDimExpr>(result))
        extents[dimension.getPosition()] =
            transfer.isDimInBounds(position) ? transfer.getVectorType().getDimSize(position) : 0;
    Checker check(transfer, kOutOfBounds);
    for (auto [dimension, index, extent] : llvm::enumerate(transfer.getIndices(), extents)) {
      check.require(index, Predicate::sge, check.constant(index, 0));
      if (extent > 0)
        check.require(check.apply<mlir::arith::AddIOp>(index, check.constant(index, extent)),
                      Predicate::sle, check.sizeOf(transfer.getBase(), dimension));
    }
  });
}

void checkLoadsAndStores(mlir::ModuleOp module) {
  module.walk([](mlir::Operation *op) {
    llvm::TypeSwitch<mlir::Operation *>(op).Case<mlir::memref::LoadOp, mlir::memref::StoreOp>(
        [](auto access) {
          Checker check(access, kOutOfBounds);
          for (auto [dimension, index] : llvm::enumerate(access.getIndices()))
            check.require(index, Predicate::ult, check.sizeOf(access.getMemRef(), dimension));
        });
  });
}

mlir::LogicalResult lowerChecks(mlir::ModuleOp module) {
  namespace LLVM = mlir::LLVM;
  llvm::SmallVector<mlir::cf::AssertOp> checks;
  module.walk([&](mlir::cf::AssertOp check) { checks.push_back(check); });
  if (checks.empty())
    return mlir::success();
  mlir::OpBuilder builder(module.getContext());
  mlir::Type none = LLVM::LLVMVoidType::get(module.getContext());
  mlir::Type pointer = LLVM::LLVMPointerType::get(module.getContext());
  auto puts = LLVM::lookupOrCreateFn(builder, module, "puts", pointer, none);
  auto abort = LLVM::lookupOrCreateFn(builder, module, "abort", {}, none);
  if (mlir::failed(puts) || mlir::failed(abort))
    return mlir::failure();

  for (auto [index, check] : llvm::enumerate(checks)) {
    llvm::StringRef message = check.getMsg();
    char mark = message.consume_front(kOurs) ? kCheckMark : kAssertionMark;
    std::string number = std::to_string(index + 1);
    mlir::Location at = check.getLoc();
    builder.setInsertionPoint(check);
    auto branch = mlir::scf::IfOp::create(builder, at, check.getArg(), /*withElseRegion=*/true);
    builder.setInsertionPointToStart(branch.elseBlock());
    Value text = LLVM::createGlobalString(at, builder, "tlsp.check." + number,
                                          number + mark + " " + message.str() + '\0',
                                          LLVM::Linkage::Private);
    LLVM::CallOp::create(builder, at, *puts, text);
    LLVM::CallOp::create(builder, at, *abort, mlir::ValueRange());
    check.erase();
  }
  return mlir::success();
}

} // namespace tlsp::execute
