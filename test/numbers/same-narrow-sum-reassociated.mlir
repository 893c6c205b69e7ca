// In bf16 a long sum stalls once its terms are below half a step. Split, it does not: that is rounding.
// check: --verify
// want-verified: same
// want-none: error
func.func @sum(%x: tensor<4x2048xbf16>, %acc: tensor<4xbf16>) -> tensor<4xbf16> {
  %y = linalg.reduce { arith.addf } ins(%x : tensor<4x2048xbf16>) outs(%acc : tensor<4xbf16>) dimensions = [1]
  return %y : tensor<4xbf16>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.reduce"]} in %root : (!op) -> !op
    %fill, %part, %merge, %loop = transform.structured.tile_reduction_using_for %op by tile_sizes = [0, 32] : (!op) -> (!op, !op, !op, !op)
    transform.yield
  }
}
