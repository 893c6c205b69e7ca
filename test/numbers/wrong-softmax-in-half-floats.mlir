// Wide tolerances do not hide a gross mistake.
// check: --verify
// want-verified: differs
func.func @half(%x: tensor<4x8xf16>) -> tensor<4x8xf16> {
  %empty = tensor.empty() : tensor<4x8xf16>
  %y = linalg.softmax dimension(1) ins(%x : tensor<4x8xf16>) outs(%empty : tensor<4x8xf16>) -> tensor<4x8xf16>
  return %y : tensor<4x8xf16>
}
func.func @brain(%x: tensor<4x8xbf16>) -> tensor<4x8xbf16> {
  %empty = tensor.empty() : tensor<4x8xbf16>
  %y = linalg.softmax dimension(1) ins(%x : tensor<4x8xbf16>) outs(%empty : tensor<4x8xbf16>) -> tensor<4x8xbf16>
  return %y : tensor<4x8xbf16>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.softmax"]} in %root : (!op) -> !op
    %tile, %tile_loops:1 = transform.structured.tile_using_for %op tile_sizes [0, 4] : (!op) -> (!op, !op) // want: error changed-result
    transform.yield
  }
}
