// C += A * B in f32, with knobs for its register tile and for how much of B stays in the cache.
// Try: transform-lsp --tune examples/tunable-matmul.mlir
func.func @matmul(%a: tensor<384x384xf32>, %b: tensor<384x384xf32>, %c: tensor<384x384xf32>)
    -> tensor<384x384xf32> {
  %y = linalg.matmul ins(%a, %b : tensor<384x384xf32>, tensor<384x384xf32>)
                     outs(%c : tensor<384x384xf32>) -> tensor<384x384xf32>
  return %y : tensor<384x384xf32>
}

!op = !transform.any_op
!size = !transform.param<i64>
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %rows = transform.tune.knob<"rows"> = 4 from options = [2, 4, 6, 8, 12] -> !size
    %columns = transform.tune.knob<"columns"> = 8 from options = [8, 16, 32, 64] -> !size
    %depth = transform.tune.knob<"depth"> = 32 from options = [32, 64, 128, 192] -> !size

    // A panel of B, %depth by %columns, is used for all rows of A.
    %matmul = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %panel, %outer:2 = transform.structured.tile_using_for %matmul
      tile_sizes [0, %columns, %depth] interchange = [0, 2, 1] : (!op, !size, !size) -> (!op, !op, !op)
    // A tile of C gets one outer product in each round.
    %tile, %inner:2 = transform.structured.tile_using_for %panel tile_sizes [%rows, 0, 1]
      : (!op, !size) -> (!op, !op, !op)
    transform.structured.vectorize %tile : !op

    %function = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %function {
      transform.apply_patterns.vector.transfer_permutation_patterns
      transform.apply_patterns.vector.reduction_to_contract
      transform.apply_patterns.canonicalization
    } {apply_cse} : !op
    // That tile stays in registers for all rounds.
    %loops = transform.structured.match ops{["scf.for"]} in %function : (!op) -> !op
    transform.loop.hoist_loop_invariant_subsets %loops : !op
    transform.apply_patterns to %function {
      transform.apply_patterns.vector.lower_contraction lowering_strategy = "outerproduct"
      transform.apply_patterns.vector.lower_outerproduct
    } : !op
    transform.yield
  }
}
