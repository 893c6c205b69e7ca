#include "core/ir/Shapes.h"

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/Support/DebugStringHelper.h"

namespace tlsp {

static std::string withoutType(mlir::Attribute attribute) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  if (attribute)
    attribute.print(stream, /*elideType=*/true);
  return text;
}

std::optional<Shape> shapeOf(mlir::Type type) {
  if (!llvm::isa<mlir::TensorType, mlir::BaseMemRefType, mlir::VectorType>(type))
    return std::nullopt;
  auto shaped = llvm::cast<mlir::ShapedType>(type);
  Shape shape{
      {}, mlir::debugString(shaped.getElementType()), llvm::isa<mlir::BaseMemRefType>(type)};
  if (shaped.hasRank()) {
    shape.sizes.emplace();
    auto vector = llvm::dyn_cast<mlir::VectorType>(type);
    for (auto [index, size] : llvm::enumerate(shaped.getShape())) {
      std::string text = mlir::ShapedType::isDynamic(size) ? "?" : std::to_string(size);
      shape.sizes->push_back(vector && vector.getScalableDims()[index] ? "[" + text + "]" : text);
    }
  }
  if (auto memref = llvm::dyn_cast<mlir::MemRefType>(type);
      memref && !memref.getLayout().isIdentity())
    shape.layout = withoutType(memref.getLayout());
  if (auto memref = llvm::dyn_cast<mlir::BaseMemRefType>(type))
    shape.memorySpace = withoutType(memref.getMemorySpace());
  if (auto tensor = llvm::dyn_cast<mlir::RankedTensorType>(type))
    shape.encoding = withoutType(tensor.getEncoding());
  return shape;
}

} // namespace tlsp
