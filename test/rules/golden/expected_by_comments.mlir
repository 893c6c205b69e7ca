// RUN: mlir-opt %s --transform-interpreter --split-input-file --verify-diagnostics
// Each mistake is reworded by a rule, and still meets the comment that quotes MLIR.
func.func private @payload()
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    // expected-error @below {{expected to contain 2 payloads}}
    %first, %second = transform.split_handle %root : (!op) -> (!op, !op)
    transform.yield
  }
}

// -----

// expected-note @below {{when applied to this op}}
func.func private @payload()
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %fn = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    // expected-error @below {{applied to the wrong op kind}}
    %generic = transform.structured.generalize %fn : (!op) -> !op
    transform.yield
  }
}

// -----

func.func private @payload()
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %fn = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    // expected-error @below {{unknown pass or pass pipeline: canonicalise}}
    %new = transform.apply_registered_pass "canonicalise" to %fn : (!op) -> !op
    transform.yield
  }
}

// -----

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.consumed}) {
    // expected-error @below {{expected number of loops to tile (2)}}
    %tile, %loop = transform.structured.tile_using_for %root tile_sizes [8, 8] : (!op) -> (!op, !op)
    transform.yield
  }
}

// -----

module attributes {transform.with_named_sequence} {
  // expected-note @below {{operation on recursion stack}}
  transform.named_sequence @ping(%op: !op {transform.readonly}) {
    transform.include @pong failures(propagate) (%op) : (!op) -> ()
    transform.yield
  }
  // expected-error @below {{recursion not allowed}}
  transform.named_sequence @pong(%op: !op {transform.readonly}) {
    transform.include @ping failures(propagate) (%op) : (!op) -> ()
    transform.yield
  }
}

// -----

func.func private @payload()
module attributes {transform.with_named_sequence} {
  transform.named_sequence @matcher(%op: !op {transform.readonly}) -> !op {
    // expected-error @below {{expected operations in the match part}}
    transform.annotate %op "acme.seen" : !op
    transform.yield %op : !op
  }
  transform.named_sequence @action(%op: !op {transform.readonly}) {
    transform.yield
  }
  transform.named_sequence @__transform_main(%root: !op {transform.consumed}) {
    %updated = transform.foreach_match in %root @matcher -> @action : (!op) -> !op
    transform.yield
  }
}

// FINDINGS
