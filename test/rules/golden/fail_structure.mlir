// Ops in the wrong place.
transform.sequence failures(propagate) {
^bb0(%root: !op):
  %fn = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
  %size = arith.constant 16 : index
  transform.apply_patterns.canonicalization
  transform.apply_patterns to %fn {
    transform.apply_cse to %fn : !op
  } : !op
}

// -----

module attributes {transform.with_named_sequence} {
  transform.named_sequence @is_matmul(%op: !op {transform.readonly}) -> !op {
    %mm = transform.structured.match ops{["linalg.matmul"]} in %op : (!op) -> !op
    transform.yield %mm : !op
  }
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %ops = transform.collect_matching @is_matmul in %root : (!op) -> !op
    transform.yield
  }
}

// -----

// A cycle of two, and a sequence that nothing uses.
module attributes {transform.with_named_sequence} {
  transform.named_sequence @ping(%op: !op {transform.readonly}) {
    transform.include @pong failures(propagate) (%op) : (!op) -> ()
    transform.yield
  }
  transform.named_sequence private @pong(%op: !op {transform.readonly}) {
    transform.include @ping failures(propagate) (%op) : (!op) -> ()
    transform.yield
  }
  transform.named_sequence private @spare(%op: !op {transform.readonly}) {
    transform.yield
  }
}

// -----

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_Main__(%root: !op {transform.readonly}) {
    transform.yield
  }
}

// -----

// Misspelled ops, in the script and in the payload.
transform.sequence failures(propagate) {
^bb0(%root: !op):
  %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
  %tile, %loop = transform.structured.tile_usng_for %mm tile_sizes [8] : (!op) -> (!op, !op)
  tranform.annotate %tile "seen" : !op
}

// -----

func.func @add(%x: f32) -> f32 {
  %y = arith.adff %x, %x : f32
  return %y : f32
}

// FINDINGS
// 5 `arith.constant` error misplaced-op: arith.constant is a payload op and cannot stand in a script: use transform.param.constant
// 6 `transform.apply_patterns.canonicalization` error misplaced-op: apply_patterns.canonicalization only lists patterns: put it inside `transform.apply_patterns to %handle { ... }`
// 8 `transform.apply_cse` error misplaced-op: apply_cse is no pattern, so it cannot stand in apply_patterns: move it before or after that op
// 16 `transform.structured.match` error misplaced-op: match is no match op, so it cannot stand in the matcher @is_matmul: test the candidate with transform.match.operation_name
//     see 20 `transform.collect_matching`: used as a matcher here
// 34 `@ping` error recursion: @ping includes itself through @pong, which MLIR does not allow; to repeat steps, use transform.foreach
//     see 30 `transform.include`: @ping includes @pong
// 37 `@spare` hint unused-sequence: @spare is private and nothing uses it
//     fix: Remove @spare
//         37 `  transform.named_sequence private @spare(%op: !op {transform.readonly}) {\n    transform.yield\n  }\n` -> ``
// 45 `@__transform_Main__` error entry-point: nothing runs, since the entry point is @__transform_main, not @__transform_Main__
//     fix: Rename to @__transform_main
//         45 `@__transform_Main__` -> `@__transform_main`
// 56 `transform.structured.tile_usng_for` error unknown-op: there is no op transform.structured.tile_usng_for; did you mean transform.structured.tile_using_for?
//     fix: Change to transform.structured.tile_using_for
//         56 `transform.structured.tile_usng_for` -> `transform.structured.tile_using_for`
// 57 `tranform.annotate` error unknown-op: there is no op tranform.annotate; did you mean transform.annotate?
//     fix: Change to transform.annotate
//         57 `tranform.annotate` -> `transform.annotate`
// 63 `arith.adff` error unknown-op: there is no op arith.adff; did you mean arith.addf?
//     fix: Change to arith.addf
//         63 `arith.adff` -> `arith.addf`
