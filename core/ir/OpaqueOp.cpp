#include "core/ir/OpaqueOp.h"

#include "mlir/IR/Builders.h"

MLIR_DEFINE_EXPLICIT_TYPE_ID(tlsp::OpaqueOp)

namespace tlsp {
namespace {

constexpr llvm::StringLiteral kWrittenName = "name";
constexpr llvm::StringLiteral kConsumed = "consumed";

class PlaceholderDialect : public mlir::Dialect {
public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(PlaceholderDialect)

  explicit PlaceholderDialect(mlir::MLIRContext *context)
      : Dialect(getDialectNamespace(), context, mlir::TypeID::get<PlaceholderDialect>()) {
    addOperations<OpaqueOp>();
  }
  static llvm::StringRef getDialectNamespace() { return "tlsp"; }
};

} // namespace

OpaqueOp OpaqueOp::create(mlir::Location location, llvm::StringRef writtenName,
                          mlir::ValueRange operands, mlir::TypeRange results, unsigned regions) {
  mlir::OperationState state(location, getOperationName(), operands, results);
  state.addAttribute(kWrittenName, mlir::StringAttr::get(location.getContext(), writtenName));
  for (unsigned index = 0; index < regions; ++index)
    state.addRegion();
  return llvm::cast<OpaqueOp>(mlir::Operation::create(state));
}

llvm::StringRef OpaqueOp::getWrittenName() {
  auto name = (*this)->getAttrOfType<mlir::StringAttr>(kWrittenName);
  return name ? name.getValue() : "";
}

void OpaqueOp::setConsumedOperands(llvm::ArrayRef<std::uint32_t> positions) {
  llvm::SmallVector<std::int64_t> stored(positions);
  (*this)->setAttr(kConsumed, mlir::DenseI64ArrayAttr::get(getContext(), stored));
}

void OpaqueOp::getEffects(llvm::SmallVectorImpl<mlir::MemoryEffects::EffectInstance> &effects) {
  auto consumed = (*this)->getAttrOfType<mlir::DenseI64ArrayAttr>(kConsumed);
  for (mlir::OpOperand &operand : (*this)->getOpOperands()) {
    if (consumed && llvm::is_contained(consumed.asArrayRef(), operand.getOperandNumber()) &&
        !llvm::isa<mlir::transform::TransformParamTypeInterface>(operand.get().getType()))
      mlir::transform::consumesHandle(operand, effects);
    else
      mlir::transform::onlyReadsHandle(operand, effects);
  }
  mlir::transform::producesHandle((*this)->getOpResults(), effects);
  mlir::transform::modifiesPayload(effects);
}

mlir::DiagnosedSilenceableFailure OpaqueOp::apply(mlir::transform::TransformRewriter &,
                                                  mlir::transform::TransformResults &,
                                                  mlir::transform::TransformState &) {
  return mlir::emitDefiniteFailure(getLoc()) << "this statement cannot be run";
}

void registerOpaqueOp(mlir::DialectRegistry &registry) { registry.insert<PlaceholderDialect>(); }

} // namespace tlsp
