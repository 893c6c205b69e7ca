// transform-lsp: payload=inputs/matmul.mlir

// A match that finds something in one iteration.
transform.sequence failures(propagate) {
^bb0(%root: !op):
  %ops = transform.structured.match interface{LinalgOp} in %root : (!op) -> !op
  transform.foreach %ops : !op {
  ^bb0(%op: !op):
    %products = transform.structured.match ops{["arith.mulf"]} in %op : (!op) -> !op
  }
}

// -----

// A match whose result is counted.
transform.sequence failures(propagate) {
^bb0(%root: !op):
  %loops = transform.structured.match ops{["scf.for"]} in %root : (!op) -> !op
  %count = transform.num_associations %loops : (!op) -> !param
}

// -----

// Sizes that would crash are harmless on an empty handle.
transform.sequence failures(propagate) {
^bb0(%root: !op):
  %loops = transform.structured.match ops{["scf.for"]} in %root : (!op) -> !op
  transform.match.operation_empty %loops : !op
  %tile, %loop = transform.structured.tile_using_forall %loops tile_sizes [0] : (!op) -> (!op, !op)
}

// -----

// A rejected alternative.
transform.sequence failures(propagate) {
^bb0(%root: !op):
  %fn = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
  transform.alternatives %fn : !op {
  ^bb0(%scope: !op):
    %mm = transform.structured.match ops{["linalg.matmul"]} in %scope : (!op) -> !op
    transform.structured.vectorize %mm vector_sizes [1, 1, 1] : !op
  }, {
  ^bb0(%scope: !op):
  }
}

// -----

// The reduction loop runs once, so the fill may lie in it.
transform.sequence failures(propagate) {
^bb0(%root: !op):
  %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
  %tile, %loops:3 = transform.structured.fuse %mm tile_sizes [8, 8, 32] : (!op) -> (!op, !op, !op, !op)
}

// -----

// A later step vectorizes what the first one left.
transform.sequence failures(propagate) {
^bb0(%root: !op):
  %fn = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
  %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
  %tile, %loop = transform.structured.tile_using_for %mm tile_sizes [24] : (!op) -> (!op, !op)
  %vectorized = transform.structured.vectorize_children_and_apply_patterns %fn : (!op) -> !op
  %rest = transform.structured.match ops{["linalg.matmul"]} in %vectorized : (!op) -> !op
  transform.structured.vectorize %rest vector_sizes [24, 64, 32] : !op
}

// -----

// Attributes with a prefix, extra sizes of 0, and a split that allows for its count.
transform.sequence failures(propagate) {
^bb0(%root: !op):
  %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
  %tile, %loop = transform.structured.tile_using_forall %mm tile_sizes [8, 0, 0, 0] {acme.note} : (!op) -> (!op, !op)
  %first, %second = transform.split_handle %tile {fail_on_payload_too_small = false} : (!op) -> (!op, !op)
}

// FINDINGS
