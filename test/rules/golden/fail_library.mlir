// transform-lsp: library=inputs/library.mlir payload=inputs/matmul.mlir

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %tile = transform.include @tile failures(propagate) (%mm) : (!op) -> !op
    transform.include @missing failures(propagate) (%root) : (!op) -> ()
    transform.yield
  }
}

// -----

// Both files define the sequence.
module attributes {transform.with_named_sequence} {
  transform.named_sequence @tile(%op: !op {transform.readonly}) {
    transform.yield
  }
}

// FINDINGS
// 6 `@tile` error undefined-sequence: @tile is defined in library.mlir, but must be declared here too
//     see library.mlir:2 `@tile`: defined here
//     safe fix: Declare @tile from library.mlir
//         4 `` -> `transform.named_sequence private @tile(%op: !op {transform.consumed}) -> !op\n  `
// 7 `@missing` error undefined-sequence: @missing is not defined, here or in the libraries
// 16 `transform.named_sequence` error link-error: the libraries cannot be linked: doubly defined symbol @tile
//     see library.mlir:2 `transform.named_sequence`: previously defined here
