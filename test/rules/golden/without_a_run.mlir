// A mistake in a sequence that may never run is a warning.
module attributes {transform.with_named_sequence} {
  transform.named_sequence @tile(%op: !op {transform.consumed}) {
    %tile, %loop = transform.structured.tile_using_forall %op tile_sizes [0] : (!op) -> (!op, !op)
    transform.yield
  }
}

// -----

// Numbered entry points are picked by a driver.
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main_1(%root: !op {transform.readonly}) {
    transform.yield
  }
  transform.named_sequence @__transform_main_2(%root: !op {transform.readonly}) {
    transform.yield
  }
}

// -----

// With no library, an undefined sequence may come from the driver.
module attributes {transform.with_named_sequence} {
  transform.named_sequence @cleanup(%op: !op {transform.readonly}) {
    transform.yield
  }
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    transform.include @claenup failures(propagate) (%root) : (!op) -> ()
    transform.include @from_the_driver failures(propagate) (%root) : (!op) -> ()
    transform.yield
  }
}

// -----

// An attribute that is the misspelled start of a known one.
transform.sequence failures(propagate) {
^bb0(%root: !op):
  %buffer, %new = transform.structured.bufferize_to_allocation %root {mempcy = "linalg.copy"} : !op
}

// -----

// This op takes tile sizes in place of thread counts.
transform.sequence failures(propagate) {
^bb0(%root: !op):
  %parts:4 = transform.structured.tile_reduction_using_forall %root by tile_sizes = [0, 8] : (!op) -> (!op, !op, !op, !op)
}

// -----

// The payload has an op of this name, though no dialect does.
"marker"() : () -> ()
transform.sequence failures(propagate) {
^bb0(%root: !op):
  %marker = transform.structured.match ops{["marker"]} in %root : (!op) -> !op
}

// FINDINGS
// 4 `[0]` warning zero-tile-sizes: tile_using_forall has no loop to return, since 0 means "do not tile" and all its tile_sizes are 0; give at least one dimension a size
// 29 `@claenup` warning undefined-sequence: @claenup is not defined; did you mean @cleanup?
//     fix: Change to @cleanup
//         29 `@claenup` -> `@cleanup`
// 30 `@from_the_driver` warning undefined-sequence: @from_the_driver is not defined, so it is assumed to consume nothing; if a library defines it, add `// transform-lsp: library=PATH`
// 40 `mempcy` warning unknown-attribute: bufferize_to_allocation has no attribute mempcy, so it is ignored; did you mean memcpy_op?
//     fix: Change to memcpy_op
//         40 `mempcy` -> `memcpy_op`
