// Transform ops of a project that transform-lsp was not built with. It reads this file as it is.

#ifndef NPU_TRANSFORM_OPS
#define NPU_TRANSFORM_OPS

include "mlir/Dialect/Transform/IR/TransformDialect.td"
include "mlir/Dialect/Transform/Interfaces/TransformInterfaces.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

// FunctionalStyleTransformOpTrait says that the op consumes its operands.
def Npu_OffloadOp : Op<Transform_Dialect, "npu.offload",
    [FunctionalStyleTransformOpTrait, MemoryEffectsOpInterface, TransformOpInterface,
     TransformEachOpTrait]> {
  let summary = "Moves each target op into a kernel of its own";
  let description = [{
    Replaces each target by a launch of a new kernel on the given `core`.
    The result holds the launches.
  }];
  let arguments = (ins TransformHandleTypeInterface:$target, I64Attr:$core);
  let results = (outs TransformHandleTypeInterface:$launch);
  let assemblyFormat = [{
    $target `on` `core` $core attr-dict `:` functional-type(operands, results)
  }];
}

// NavigationTransformOpTrait says that the op only reads its operand.
def Npu_GetKernelOp : Op<Transform_Dialect, "npu.get_kernel",
    [NavigationTransformOpTrait, MemoryEffectsOpInterface,
     DeclareOpInterfaceMethods<TransformOpInterface>]> {
  let summary = "Finds the kernel that each launch starts";
  let arguments = (ins TransformHandleTypeInterface:$launch);
  let results = (outs TransformHandleTypeInterface:$kernel);
  let assemblyFormat = "$launch attr-dict `:` functional-type(operands, results)";
}

// The effects of this op are written in C++, so .transform-lsp.json states them.
def Npu_MergeLaunchOp : Op<Transform_Dialect, "npu.merge_launch",
    [DeclareOpInterfaceMethods<MemoryEffectsOpInterface>,
     DeclareOpInterfaceMethods<TransformOpInterface>]> {
  let summary = "Folds one launch into another";
  let arguments = (ins TransformHandleTypeInterface:$source, TransformHandleTypeInterface:$target);
  let assemblyFormat = "$source `into` $target attr-dict `:` type($source) `,` type($target)";
}

#endif // NPU_TRANSFORM_OPS
