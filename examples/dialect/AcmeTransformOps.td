include "mlir/Dialect/Transform/IR/TransformDialect.td"
include "mlir/Dialect/Transform/Interfaces/TransformInterfaces.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def MakeAsyncOp : Op<Transform_Dialect, "acme.make_async",
    [FunctionalStyleTransformOpTrait, MemoryEffectsOpInterface, TransformOpInterface,
     TransformEachOpTrait]> {
  let cppNamespace = "::acme";
  let summary = "Splits each memref.copy into a start and a wait";
  let description = [{
    Consumes `target`, and returns the new `acme.copy_start` and `acme.wait` ops.
  }];
  let arguments = (ins TransformHandleTypeInterface:$target);
  let results = (outs TransformHandleTypeInterface:$start, TransformHandleTypeInterface:$wait);
  let assemblyFormat = "$target attr-dict `:` functional-type(operands, results)";
  let extraClassDeclaration = [{
    ::mlir::DiagnosedSilenceableFailure applyToOne(
        ::mlir::transform::TransformRewriter &rewriter, ::mlir::memref::CopyOp copy,
        ::mlir::transform::ApplyToEachResultList &results, ::mlir::transform::TransformState &);
  }];
}
