#pragma once

#include "mlir/Dialect/Transform/IR/TransformDialect.h"
#include "mlir/Dialect/Transform/Interfaces/MatchInterfaces.h"
#include "mlir/Dialect/Transform/Interfaces/TransformInterfaces.h"

namespace tlsp {

/// Stands for a statement that we cannot read: it keeps the operands, the results and any regions
/// of transform ops. It consumes only what it was told to. It has every interface that a parent
/// can ask of its children, since verifiers reject an unregistered op, or crash on it.
class OpaqueOp
    : public mlir::Op<OpaqueOp, mlir::OpTrait::VariadicRegions, mlir::OpTrait::VariadicResults,
                      mlir::OpTrait::ZeroSuccessors, mlir::OpTrait::VariadicOperands,
                      mlir::OpTrait::NoTerminator, mlir::MemoryEffectOpInterface::Trait,
                      mlir::transform::TransformOpInterface::Trait,
                      mlir::transform::MatchOpInterface::Trait,
                      mlir::transform::PatternDescriptorOpInterface::Trait,
                      mlir::transform::ConversionPatternDescriptorOpInterface::Trait,
                      mlir::transform::TypeConverterBuilderOpInterface::Trait> {
public:
  using Op::Op;
  static llvm::StringRef getOperationName() { return "tlsp.opaque"; }
  static llvm::ArrayRef<llvm::StringRef> getAttributeNames() { return {}; }

  /// Makes one that is in no block yet.
  static OpaqueOp create(mlir::Location location, llvm::StringRef writtenName,
                         mlir::ValueRange operands, mlir::TypeRange results, unsigned regions);

  /// The op name in the text; empty if none is typed yet.
  llvm::StringRef getWrittenName();
  void setConsumedOperands(llvm::ArrayRef<std::uint32_t> positions);

  void getEffects(llvm::SmallVectorImpl<mlir::MemoryEffects::EffectInstance> &effects);
  mlir::DiagnosedSilenceableFailure apply(mlir::transform::TransformRewriter &rewriter,
                                          mlir::transform::TransformResults &results,
                                          mlir::transform::TransformState &state);
  // A run stops at the parent before it could ask for these.
  void populatePatterns(mlir::RewritePatternSet &) {}
  void populatePatterns(mlir::TypeConverter &, mlir::RewritePatternSet &) {}
  std::unique_ptr<mlir::TypeConverter> getTypeConverter() { return nullptr; }
};

void registerOpaqueOp(mlir::DialectRegistry &registry);

} // namespace tlsp

MLIR_DECLARE_EXPLICIT_TYPE_ID(tlsp::OpaqueOp)
