// The script lowers to LLVM, where a memref is one pointer.
// check: --verify
// want-verified: same
// want-none: error
module @payload {
  func.func @mm(%a: tensor<5x6xf32>, %b: tensor<6x7xf32>, %c: tensor<5x7xf32>) -> tensor<5x7xf32> {
    %y = linalg.matmul ins(%a, %b : tensor<5x6xf32>, tensor<6x7xf32>) outs(%c : tensor<5x7xf32>) -> tensor<5x7xf32>
    return %y : tensor<5x7xf32>
  }
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %m0 = transform.structured.match ops{["builtin.module"]} attributes {sym_name = "payload"} in %root : (!op) -> !op
    %op = transform.structured.match ops{["linalg.matmul"]} in %m0 : (!op) -> !op
    %tile, %tile_loops:2 = transform.structured.tile_using_for %op tile_sizes [2, 3, 0] : (!op) -> (!op, !op, !op)
    %m1 = transform.bufferization.one_shot_bufferize layout{IdentityLayoutMap} %m0 {bufferize_function_boundaries = true} : (!op) -> !op
    %m2 = transform.apply_registered_pass "convert-linalg-to-loops" to %m1 : (!op) -> !op
    %m3 = transform.apply_registered_pass "expand-strided-metadata" to %m2 : (!op) -> !op
    %m4 = transform.apply_registered_pass "lower-affine" to %m3 : (!op) -> !op
    %m5 = transform.apply_registered_pass "convert-scf-to-cf" to %m4 : (!op) -> !op
    %m6 = transform.apply_registered_pass "convert-func-to-llvm" with options = {"use-bare-ptr-memref-call-conv" = true} to %m5 : (!op) -> !op
    %m7 = transform.apply_registered_pass "convert-to-llvm" to %m6 : (!op) -> !op
    %m8 = transform.apply_registered_pass "reconcile-unrealized-casts" to %m7 : (!op) -> !op
    transform.yield
  }
}
