// One result is dropped as equal to an argument, and one is passed in.
// check: --verify
// want-verified: same
// want-none: error
module @payload {
  func.func private @mm(%a: tensor<5x6xf32>, %b: tensor<6x7xf32>, %c: tensor<5x7xf32>) -> tensor<5x7xf32> {
    %y = linalg.matmul ins(%a, %b : tensor<5x6xf32>, tensor<6x7xf32>) outs(%c : tensor<5x7xf32>) -> tensor<5x7xf32>
    return %y : tensor<5x7xf32>
  }
  func.func private @fresh(%x: tensor<6xf32>) -> tensor<6xf32> {
    %empty = tensor.empty() : tensor<6xf32>
    %y = linalg.exp ins(%x : tensor<6xf32>) outs(%empty : tensor<6xf32>) -> tensor<6xf32>
    return %y : tensor<6xf32>
  }
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %m0 = transform.structured.match ops{["builtin.module"]} attributes {sym_name = "payload"} in %root : (!op) -> !op
    %m1 = transform.bufferization.one_shot_bufferize layout{IdentityLayoutMap} %m0 {bufferize_function_boundaries = true} : (!op) -> !op
    %m2 = transform.apply_registered_pass "drop-equivalent-buffer-results" to %m1 : (!op) -> !op
    %m3 = transform.apply_registered_pass "buffer-results-to-out-params" to %m2 : (!op) -> !op
    %m4 = transform.apply_registered_pass "convert-linalg-to-loops" to %m3 : (!op) -> !op
    %m5 = transform.apply_registered_pass "expand-strided-metadata" to %m4 : (!op) -> !op
    %m6 = transform.apply_registered_pass "lower-affine" to %m5 : (!op) -> !op
    %m7 = transform.apply_registered_pass "convert-scf-to-cf" to %m6 : (!op) -> !op
    %m8 = transform.apply_registered_pass "convert-to-llvm" to %m7 : (!op) -> !op
    %m9 = transform.apply_registered_pass "reconcile-unrealized-casts" to %m8 : (!op) -> !op
    transform.yield
  }
}
