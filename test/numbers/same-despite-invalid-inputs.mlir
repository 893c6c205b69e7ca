// Negative inputs give NaNs here, and most integers are no valid index or divisor.
// check: --verify
// want-verified: same
// want-none: error
#id = affine_map<(i) -> (i)>
func.func @lookup(%table: tensor<2xf32>, %at: tensor<10xi32>, %out: tensor<10xf32>) -> tensor<10xf32> {
  %y = linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel"]} ins(%at : tensor<10xi32>) outs(%out : tensor<10xf32>) {
  ^bb0(%int: i32, %old: f32):
    %index = arith.index_cast %int : i32 to index
    %v = tensor.extract %table[%index] : tensor<2xf32>
    %sum = arith.addf %v, %old : f32
    %root = math.sqrt %sum : f32
    linalg.yield %root : f32
  } -> tensor<10xf32>
  return %y : tensor<10xf32>
}
func.func @divide(%a: tensor<8xi32>, %b: tensor<8xi32>) -> tensor<8xi32> {
  %y = linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel"]} ins(%a : tensor<8xi32>) outs(%b : tensor<8xi32>) {
  ^bb0(%x: i32, %by: i32):
    %q = arith.divsi %x, %by : i32
    %s = arith.shli %q, %by : i32
    linalg.yield %s : i32
  } -> tensor<8xi32>
  return %y : tensor<8xi32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!op) -> !op
    %tile, %tile_loops:1 = transform.structured.tile_using_for %op tile_sizes [2] : (!op) -> (!op, !op)
    transform.structured.vectorize %tile {vectorize_nd_extract} : !op
    transform.yield
  }
}
