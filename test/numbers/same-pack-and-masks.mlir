// A packed matmul, and masked vectors on what no tile divides.
// check: --verify
// want-verified: same
// want-none: error
func.func @packed(%a: tensor<10x9xf32>, %b: tensor<9x11xf32>, %c: tensor<10x11xf32>) -> tensor<10x11xf32> {
  %y = linalg.matmul ins(%a, %b : tensor<10x9xf32>, tensor<9x11xf32>) outs(%c : tensor<10x11xf32>) -> tensor<10x11xf32>
  return %y : tensor<10x11xf32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %packed = transform.structured.pack %op packed_sizes = [4, 4, 4] : (!op) -> !op
    %packs = transform.structured.match ops{["linalg.pack"]} in %root : (!op) -> !transform.op<"linalg.pack">
    %pad, %expand, %transpose = transform.structured.lower_pack %packs : (!transform.op<"linalg.pack">) -> (!transform.op<"tensor.pad">, !transform.op<"tensor.expand_shape">, !transform.op<"linalg.transpose">)
    %tile, %tile_loops:3 = transform.structured.tile_using_for %packed tile_sizes [2, 2, 2] : (!op) -> (!op, !op, !op, !op)
    transform.structured.vectorize %tile vector_sizes [2, 2, 2, 4, 4, 4] : !op
    transform.yield
  }
}
