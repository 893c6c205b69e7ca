// transform-lsp: payload=payload.mlir library=library.mlir
module attributes {transform.with_named_sequence} {
  transform.named_sequence private @match_matmul(!transform.any_op {transform.readonly}) -> (!transform.any_op, !transform.param<i64>)
  transform.named_sequence private @match_relu(!transform.any_op {transform.readonly}) -> !transform.any_op
  transform.named_sequence private @tile_matmul(!transform.any_op {transform.consumed}, !transform.param<i64> {transform.readonly})
  transform.named_sequence private @tile_relu(!transform.any_op {transform.consumed})
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} attributes{sym_name = "mlp"} in %root : (!transform.any_op) -> !transform.any_op
    %g = transform.foreach_match in %f
        @match_matmul -> @tile_matmul,
        @match_relu -> @tile_relu : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
