// Products end among the subnormal numbers, where another order gives other digits.
// check: --verify
// want-verified: same
func.func @product(%x: tensor<8x2944xf64>, %init: tensor<8xf64>) -> tensor<8xf64> {
  %y = linalg.reduce {arith.mulf} ins(%x : tensor<8x2944xf64>) outs(%init : tensor<8xf64>) dimensions = [1]
  return %y : tensor<8xf64>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.reduce"]} in %root : (!op) -> !op
    %r:4 = transform.structured.split_reduction %op {split_factor = 16, insert_split_dimension = 1} : (!op) -> (!op, !op, !op, !op)
    transform.yield
  }
}
