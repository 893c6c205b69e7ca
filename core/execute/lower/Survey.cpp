#include "core/execute/lower/Survey.h"

#include "mlir/Dialect/Affine/Analysis/LoopAnalysis.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Verifier.h"
#include "llvm/ADT/SetVector.h"

#include <set>

namespace tlsp::execute {
namespace {

constexpr auto kDeviceDialects = std::to_array<llvm::StringRef>(
    {"gpu", "nvgpu", "nvvm", "amdgpu", "rocdl", "xegpu", "xevm", "spirv"});
/// LLVM takes minutes for the code of larger vectors.
constexpr std::int64_t kMostLanes = 1 << 13;
constexpr double kUnknownTripCount = 13;

std::optional<ScalarType> scalarTypeOf(mlir::Type type) {
  using Kind = ScalarType::Kind;
  if (type.isIndex())
    return {{Kind::Index, 64}};
  if (type.isBF16())
    return {{Kind::BFloat, 16}};
  if (type.isF16() || type.isF32() || type.isF64())
    return {{Kind::Float, type.getIntOrFloatBitWidth()}};
  if (type.isInteger() && type.getIntOrFloatBitWidth() > 0 && type.getIntOrFloatBitWidth() <= 64)
    return {{Kind::Integer, type.getIntOrFloatBitWidth()}};
  return std::nullopt;
}

bool readLayout(mlir::MemRefType memref, ValueType &value) {
  llvm::SmallVector<std::int64_t> strides;
  if (memref.getLayout().isIdentity())
    return true;
  if (mlir::failed(memref.getStridesAndOffset(strides, value.offset)))
    return false;
  value.strides.assign(strides.begin(), strides.end());
  auto isNegative = [](std::int64_t number) { return number < 0 && number != kDynamic; };
  return llvm::none_of(strides, isNegative) && !isNegative(value.offset);
}

std::optional<ValueType> valueTypeOf(mlir::Type type) {
  ValueType value;
  if (auto tensor = llvm::dyn_cast<mlir::RankedTensorType>(type); tensor && !tensor.getEncoding())
    value.kind = ValueType::Kind::Tensor;
  if (auto memref = llvm::dyn_cast<mlir::MemRefType>(type); memref && readLayout(memref, value))
    value.kind = ValueType::Kind::MemRef;
  if (value.isBuffer()) {
    value.sizes = llvm::cast<mlir::ShapedType>(type).getShape().vec();
    type = llvm::cast<mlir::ShapedType>(type).getElementType();
  }
  if (auto vector = llvm::dyn_cast<mlir::VectorType>(type)) {
    value.lanes = vector.getShape().vec();
    type = vector.getElementType();
    // In memory, LLVM pads or packs the others.
    if (value.isBuffer() && vector.getRank() > 0 &&
        (!llvm::isPowerOf2_64(value.lanes.back()) ||
         (type.isIntOrFloat() && type.getIntOrFloatBitWidth() % 8 != 0)))
      return std::nullopt;
  } else if (auto complex = llvm::dyn_cast<mlir::ComplexType>(type)) {
    value.lanes = {2};
    type = complex.getElementType();
  }
  std::optional<ScalarType> scalar = scalarTypeOf(type);
  if (!scalar)
    return std::nullopt;
  value.scalar = *scalar;
  return value;
}

void readSignature(mlir::Operation *op, FunctionText &function) {
  auto func = llvm::dyn_cast<mlir::func::FuncOp>(op);
  if (!func) {
    function.signatureObstacle = "it is no func.func, so the shapes of its arguments are not known";
    return;
  }
  Signature signature;
  for (auto [types, into] : {std::pair(func.getArgumentTypes(), &signature.arguments),
                             std::pair(func.getResultTypes(), &signature.results)}) {
    for (mlir::Type type : types) {
      std::optional<ValueType> value = valueTypeOf(type);
      if (!value) {
        llvm::raw_string_ostream(function.signatureObstacle)
            << "values of the type " << type << " cannot be made or compared";
        return;
      }
      into->push_back(std::move(*value));
    }
  }
  function.signature = std::move(signature);
}

std::string obstacleAt(mlir::Operation *op) {
  std::string name = op->getName().getStringRef().str();
  if (!op->isRegistered())
    return "it holds the unknown op " + name;
  if (llvm::is_contained(kDeviceDialects, op->getName().getDialectNamespace()))
    return "it holds " + name + ", which needs a GPU";
  if (llvm::isa<mlir::vector::PrintOp>(op))
    return "it prints, with " + name;
  for (mlir::Type type : op->getResultTypes())
    if (auto vector = llvm::dyn_cast<mlir::VectorType>(type);
        vector && vector.getNumElements() > kMostLanes)
      return "it is too large to compile: " + name + " makes a vector of " +
             std::to_string(vector.getNumElements()) + " elements";
  return {};
}

class WorkCounter {
public:
  Work count(mlir::Operation *function) {
    visit(function, 1);
    return {operations, isExact ? std::optional(flops) : std::nullopt};
  }

private:
  double multiply(llvm::ArrayRef<std::int64_t> sizes) {
    double product = 1;
    for (std::int64_t size : sizes) {
      isExact &= size != kDynamic;
      product *= size == kDynamic ? kUnknownTripCount : static_cast<double>(size);
    }
    return product;
  }

  /// How often one execution of `op` runs its regions.
  double tripsOf(mlir::Operation *op) {
    if (auto structured = llvm::dyn_cast<mlir::linalg::LinalgOp>(op))
      return multiply(structured.getStaticLoopRanges());
    if (auto loop = llvm::dyn_cast<mlir::affine::AffineForOp>(op))
      return multiply(
          static_cast<std::int64_t>(mlir::affine::getConstantTripCount(loop).value_or(kDynamic)));
    auto loop = llvm::dyn_cast<mlir::LoopLikeOpInterface>(op);
    if (!loop)
      return 1;
    auto lowers = loop.getLoopLowerBounds();
    auto uppers = loop.getLoopUpperBounds();
    auto steps = loop.getLoopSteps();
    if (!lowers || !uppers || !steps)
      return multiply(kDynamic);
    double product = 1;
    for (auto [lower, upper, step] : llvm::zip(*lowers, *uppers, *steps)) {
      auto first = mlir::getConstantIntValue(lower);
      auto end = mlir::getConstantIntValue(upper);
      auto stride = mlir::getConstantIntValue(step);
      product *= first && end && stride > 0
                     ? std::max(0.0, std::ceil((static_cast<double>(*end) - *first) / *stride))
                     : multiply(kDynamic);
    }
    return product;
  }

  void visit(mlir::Operation *op, double times) {
    if (op->getNumRegions() > 0) {
      double trips = times * tripsOf(op);
      for (mlir::Region &region : op->getRegions())
        for (mlir::Operation &inner : region.getOps())
          visit(&inner, trips);
    } else if (auto contraction = llvm::dyn_cast<mlir::vector::ContractionOp>(op)) {
      llvm::SmallVector<std::int64_t> bounds;
      contraction.getIterationBounds(bounds);
      operations += 2 * times * multiply(bounds);
      flops += 2 * times * multiply(bounds);
    } else if (!op->hasTrait<mlir::OpTrait::IsTerminator>()) {
      countLeaf(op, times);
    }
  }

  void countLeaf(mlir::Operation *op, double times) {
    mlir::Type type = op->getNumResults() == 1 ? op->getResult(0).getType() : nullptr;
    bool isArithmetic = type && op->hasTrait<mlir::OpTrait::Elementwise>();
    if (auto shaped = llvm::dyn_cast_if_present<mlir::ShapedType>(type);
        shaped && shaped.hasRank() && (isArithmetic || llvm::isa<mlir::VectorType>(type)))
      times *= multiply(shaped.getShape());
    operations += times;
    if (isArithmetic && llvm::isa<mlir::FloatType>(mlir::getElementTypeOrSelf(type)) &&
        op->hasTrait<mlir::OpTrait::SameOperandsAndResultType>())
      flops += op->getName().stripDialect() == "fma" ? 2 * times : times;
    // What these do is not counted.
    isExact &=
        !llvm::isa<mlir::CallOpInterface, mlir::BranchOpInterface, mlir::linalg::SoftmaxOp>(op);
  }

  double operations = 0;
  double flops = 0;
  bool isExact = true;
};

} // namespace

void survey(mlir::ModuleOp module, FunctionText &function) {
  mlir::Operation *entry = &module.getBody()->front();
  readSignature(entry, function);
  llvm::SetVector<std::int64_t> sizes;
  mlir::AttrTypeWalker walker;
  walker.addWalk([&](mlir::Type type) {
    if (std::optional<ScalarType> scalar = scalarTypeOf(type);
        scalar && scalar->isFloat() && scalar->precision() < function.narrowestFloat.precision())
      function.narrowestFloat = *scalar;
    if (auto vector = llvm::dyn_cast<mlir::VectorType>(type))
      function.hasScalableVectors |= vector.isScalable();
    if (auto shaped = llvm::dyn_cast<mlir::ShapedType>(type); shaped && shaped.hasRank())
      sizes.insert_range(llvm::make_filter_range(shaped.getShape(), mlir::ShapedType::isStatic));
  });
  std::set<llvm::StringRef> dialects;
  module.walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation *op) {
    if (op != module && op->getName().getDialectNamespace() != "llvm")
      dialects.insert(op->getName().getDialectNamespace());
    if (function.obstacle.empty())
      function.obstacle = obstacleAt(op);
    for (mlir::Type type : op->getOperandTypes())
      walker.walk(type);
  });
  function.dialects.assign(dialects.begin(), dialects.end());
  function.staticSizes.assign(sizes.begin(), sizes.end());
  if (function.obstacle.empty() && mlir::failed(mlir::verify(module)))
    function.obstacle = "it does not verify";
  if (function.obstacle.empty())
    function.work = WorkCounter().count(module);
}

} // namespace tlsp::execute
