// A misspelled handle is reported at its first use only.
transform.sequence failures(propagate) {
^bb0(%root: !op):
  %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
  %tile, %loop = transform.structured.tile_using_for %mm tile_sizes [8] : (!op) -> (!op, !op)
  transform.annotate %tiled "acme.tile" : !op
  transform.annotate %tiled "acme.again" : !op
  transform.annotate %x "acme.other" : !op
}

// -----

// The module lacks its attribute.
module @script {
  transform.named_sequence @first(%root: !op {transform.readonly}) {
    transform.yield
  }
  transform.named_sequence @second(%root: !op {transform.readonly}) {
    transform.yield
  }
}

// -----

module attributes {acme.tuned} {
  transform.named_sequence @first(%root: !op {transform.readonly}) {
    transform.yield
  }
}

// -----

// A line that is half typed is no old syntax.
transform.sequence failures(propagate) {
^bb0(%root: !op):
  %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
  %generic = transform.structured.generalize %mm
}

// -----

// The op needs a typed handle.
transform.sequence failures(propagate) {
^bb0(%root: !op):
  %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
  %tile, %loop = transform.structured.tile_using_for %mm tile_sizes [8] : (!op) -> (!op, !op)
  %main, %rest = transform.loop.peel %loop : (!op) -> (!op, !op)
}

// FINDINGS
// 6 `%tiled` error syntax-error: %tiled is not defined; did you mean %tile?
//     fix: Change to %tile
//         6 `%tiled` -> `%tile`
//         7 `%tiled` -> `%tile`
// 8 `%x` error syntax-error: %x is not defined
// 15 `transform.named_sequence` error invalid-op: a named sequence must lie in `module attributes {transform.with_named_sequence}`
//     see 14 `module`: symbol table operation
//     safe fix: Add transform.with_named_sequence
//         14 `` -> `attributes {transform.with_named_sequence} `
// 26 `transform.named_sequence` error invalid-op: a named sequence must lie in `module attributes {transform.with_named_sequence}`
//     see 25 `module`: symbol table operation
//     safe fix: Add transform.with_named_sequence
//         25 `` -> `transform.with_named_sequence, `
// 37 `%mm` error syntax-error: expected ':'
// 47 `transform.loop.peel` error invalid-op: loop.peel needs a handle of type !transform.op<"scf.for">, but %loop is a !op
//     fix: Cast %loop
//         47 `` -> `%typed = transform.cast %loop : !op to !transform.op<"scf.for">\n  `
//         47 `%loop` -> `%typed`
//         47 `!op` -> `!transform.op<"scf.for">`
