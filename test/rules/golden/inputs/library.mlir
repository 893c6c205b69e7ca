module attributes {transform.with_named_sequence} {
  transform.named_sequence @tile(%op: !transform.any_op {transform.consumed})
      -> !transform.any_op attributes {acme.note} {
    %tile, %loop = transform.structured.tile_using_for %op tile_sizes [8]
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield %tile : !transform.any_op
  }
}
