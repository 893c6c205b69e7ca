// Sizes that depend on each other are found.
// check: --verify
// want-verified: same
// want-none: error
func.func @conv(%image: tensor<?x?xf32>, %filter: tensor<?x?xf32>, %out: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %y = linalg.conv_2d ins(%image, %filter : tensor<?x?xf32>, tensor<?x?xf32>) outs(%out : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}
func.func @pack(%x: tensor<?x?xf32>, %out: tensor<?x?x4x2xf32>, %pad: f32) -> tensor<?x?x4x2xf32> {
  %y = linalg.pack %x padding_value(%pad : f32) outer_dims_perm = [1, 0] inner_dims_pos = [0, 1] inner_tiles = [4, 2] into %out : tensor<?x?xf32> -> tensor<?x?x4x2xf32>
  return %y : tensor<?x?x4x2xf32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.conv_2d", "linalg.pack"]} in %root : (!op) -> !op
    %tile, %tile_loops:2 = transform.structured.tile_using_for %op tile_sizes [2, 3] : (!op) -> (!op, !op, !op)
    transform.yield
  }
}
