// Two operands are promoted to full tiles, so the third is read past its end.
// check: --verify
// want-verified: differs
func.func @mm(%a: memref<6x6xf32>, %b: memref<6x6xf32>, %c: memref<6x6xf32>) {
  linalg.matmul ins(%a, %b : memref<6x6xf32>, memref<6x6xf32>) outs(%c : memref<6x6xf32>)
  return
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %tile, %tile_loops:3 = transform.structured.tile_using_for %op tile_sizes [4, 4, 4] : (!op) -> (!op, !op, !op, !op)
    %promoted = transform.structured.promote %tile {operands_to_promote = [0, 2], use_full_tiles_by_default} : (!op) -> !op // want: error changed-result says out of bounds in memref.load
    transform.yield
  }
}
