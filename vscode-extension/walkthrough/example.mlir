// A dense layer: relu(x * w). The script below tiles it and fuses the matmul into the loop.
func.func @layer(%x: tensor<64x32xf32>, %w: tensor<32x128xf32>,
                 %zero: tensor<64x128xf32>) -> tensor<64x128xf32> {
  %product = linalg.matmul ins(%x, %w : tensor<64x32xf32>, tensor<32x128xf32>)
      outs(%zero : tensor<64x128xf32>) -> tensor<64x128xf32>
  %relu = linalg.max ins(%product, %zero : tensor<64x128xf32>, tensor<64x128xf32>)
      outs(%zero : tensor<64x128xf32>) -> tensor<64x128xf32>
  return %relu : tensor<64x128xf32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %matmul = transform.structured.match ops{["linalg.matmul"]} in %root
        : (!op) -> !op
    %max = transform.structured.match ops{["linalg.max"]} in %root
        : (!op) -> !op
    %tile, %grid = transform.structured.tile_using_forall %max
        tile_sizes [8, 32] : (!op) -> (!op, !op)
    %fused, %loop = transform.structured.fuse_into_containing_op %matmul
        into %grid : (!op, !op) -> (!op, !op)
    %inner, %k = transform.structured.tile_using_for %fused
        tile_sizes [0, 0, 4] : (!op) -> (!op, !op)
    transform.structured.vectorize %inner : !op
    transform.yield
  }
}
