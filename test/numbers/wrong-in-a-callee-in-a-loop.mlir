// The step lies in a sequence that a loop calls, and only its second execution is at fault.
// check: --verify
// want-verified: differs
func.func @both(%x: tensor<4x8xf32>) -> tensor<4x8xf32> {
  %empty = tensor.empty() : tensor<4x8xf32>
  %y = linalg.softmax dimension(0) ins(%x : tensor<4x8xf32>) outs(%empty : tensor<4x8xf32>) -> tensor<4x8xf32>
  %z = linalg.softmax dimension(1) ins(%y : tensor<4x8xf32>) outs(%empty : tensor<4x8xf32>) -> tensor<4x8xf32>
  return %z : tensor<4x8xf32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @columns(%op: !op {transform.consumed}) {
    %tile, %tile_loops:1 = transform.structured.tile_using_for %op tile_sizes [0, 4] : (!op) -> (!op, !op) // want: error changed-result says @columns was called here.*in iteration 2
    transform.yield
  }
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.softmax"]} in %root : (!op) -> !op
    transform.foreach %op : !op {
    ^bb0(%one: !op):
      transform.include @columns failures(propagate) (%one) : (!op) -> ()
    }
    %fn = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_cse to %fn : !op
    transform.yield
  }
}
