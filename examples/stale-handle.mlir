// Tiling consumes %mm, so the last step must use %tile.
func.func @project(%x: tensor<64x32xf32>, %w: tensor<32x64xf32>, %acc: tensor<64x64xf32>)
    -> tensor<64x64xf32> {
  %y = linalg.matmul ins(%x, %w : tensor<64x32xf32>, tensor<32x64xf32>)
                     outs(%acc : tensor<64x64xf32>) -> tensor<64x64xf32>
  return %y : tensor<64x64xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %mm = transform.structured.match ops{["linalg.matmul"]} in %root
      : (!transform.any_op) -> !transform.any_op
    %tile, %rows = transform.structured.tile_using_for %mm tile_sizes [8]
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.structured.vectorize %mm : !transform.any_op
    transform.yield
  }
}
