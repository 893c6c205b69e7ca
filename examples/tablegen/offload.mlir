// The npu ops are known from NpuTransformOps.td, which .transform-lsp.json names.
// Hover over one, or use %matmul or %fill_launch again at the end to see the error.
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %fill = transform.structured.match ops{["linalg.fill"]} in %root : (!transform.any_op) -> !transform.any_op
    %matmul = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    %fill_launch = transform.npu.offload %fill on core 0 : (!transform.any_op) -> !transform.any_op
    %launch = transform.npu.offload %matmul on core 0 : (!transform.any_op) -> !transform.any_op
    transform.npu.merge_launch %fill_launch into %launch : !transform.any_op, !transform.any_op
    %kernel = transform.npu.get_kernel %launch : (!transform.any_op) -> !transform.any_op
    transform.print %kernel : !transform.any_op
    transform.yield
  }
}
