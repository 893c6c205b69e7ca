// Evenly spread inputs would give each thread's share of a long row the same extremes.
// check: --verify
// want-verified: differs
func.func @largest(%x: tensor<8x8192xf32>, %init: tensor<8xf32>) -> tensor<8xf32> {
  %y = linalg.reduce {arith.maximumf} ins(%x : tensor<8x8192xf32>) outs(%init : tensor<8xf32>) dimensions = [1]
  return %y : tensor<8xf32>
}
func.func @smallest(%x: tensor<8x8192xi8>, %init: tensor<8xi8>) -> tensor<8xi8> {
  %y = linalg.reduce {arith.minsi} ins(%x : tensor<8x8192xi8>) outs(%init : tensor<8xi8>) dimensions = [1]
  return %y : tensor<8xi8>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.reduce"]} in %root : (!op) -> !op
    %tile, %forall = transform.structured.tile_using_forall %op num_threads [0, 4] : (!op) -> (!op, !op) // want: error changed-result
    transform.yield
  }
}
