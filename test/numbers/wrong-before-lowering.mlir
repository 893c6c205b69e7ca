// The step is found though the script goes on to LLVM.
// check: --verify
// want-verified: differs
module @payload {
  func.func @scores(%x: tensor<4x8xf32>) -> tensor<4x8xf32> {
    %empty = tensor.empty() : tensor<4x8xf32>
    %y = linalg.softmax dimension(1) ins(%x : tensor<4x8xf32>) outs(%empty : tensor<4x8xf32>) -> tensor<4x8xf32>
    return %y : tensor<4x8xf32>
  }
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.softmax"]} in %root : (!op) -> !op
    %rows, %rows_loops:1 = transform.structured.tile_using_for %op tile_sizes [1, 0] : (!op) -> (!op, !op)
    %tile, %tile_loops:1 = transform.structured.tile_using_for %rows tile_sizes [0, 4] : (!op) -> (!op, !op) // want: error changed-result says 32 of 32 elements differ
    %parts = transform.structured.decompose_interface %tile : (!op) -> !op
    %m0 = transform.structured.match ops{["builtin.module"]} attributes {sym_name = "payload"} in %root : (!op) -> !op
    %m1 = transform.bufferization.one_shot_bufferize layout{IdentityLayoutMap} %m0 {bufferize_function_boundaries = true} : (!op) -> !op
    %m2 = transform.apply_registered_pass "convert-linalg-to-loops" to %m1 : (!op) -> !op
    %m3 = transform.apply_registered_pass "expand-strided-metadata" to %m2 : (!op) -> !op
    %m4 = transform.apply_registered_pass "lower-affine" to %m3 : (!op) -> !op
    %m5 = transform.apply_registered_pass "convert-scf-to-cf" to %m4 : (!op) -> !op
    %m6 = transform.apply_registered_pass "convert-to-llvm" to %m5 : (!op) -> !op
    %m7 = transform.apply_registered_pass "reconcile-unrealized-casts" to %m6 : (!op) -> !op
    transform.yield
  }
}
