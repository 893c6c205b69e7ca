// Unknown ops are mentioned once for each dialect, and old spellings are no errors.
transform.sequence failures(propagate) {
^bb0(%root: !op):
  %fn = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
  %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
  %launch = transform.structured.match ops{["acme.launch"]} in %root : (!op) -> !op
  transform.acme.prefetch %launch distance = 2 : !op
  transform.acme.pipeline %launch : !op
  transform.apply_patterns to %fn {
    transform.apply_patterns.acme.fold_copies
    transform.apply_patterns.zenith.fold_copies
  } : !op
  %tile, %loop = transform.structured.tile %mm [8] : (!op) -> (!op, !op)
  %new = transform.apply_registered_pass "acme-lower-everything" to %fn : (!op) -> !op
}

// -----

func.func @kernel(%x: f32) -> f32 {
  %y = acme.square %x : f32
  return %y : f32
}
transform.sequence failures(propagate) {
^bb0(%root: !op):
  transform.print %root : !op
}

// -----

// A later section does not mention the dialect again.
transform.sequence failures(propagate) {
^bb0(%root: !op):
  transform.acme.unroll %root : !op
}

// FINDINGS
// 7 `transform.acme.prefetch` info opaque-op: transform.acme.prefetch is not known here: such ops are assumed to consume nothing, and a run stops at them; to teach the tool, name your *-opt with --driver, or your .td files in .transform-lsp.json
// 11 `transform.apply_patterns.zenith.fold_copies` info opaque-op: transform.apply_patterns.zenith.fold_copies is not known here: such ops are assumed to consume nothing, and a run stops at them; to teach the tool, name your *-opt with --driver, or your .td files in .transform-lsp.json
// 13 `transform.structured.tile` warning old-syntax: transform.structured.tile is now transform.structured.tile_using_for, and its sizes follow `tile_sizes`
//     fix: Rewrite with tile_using_for
//         13 ` ` -> ` tile_sizes `
//         13 `transform.structured.tile` -> `transform.structured.tile_using_for`
// 14 `"acme-lower-everything"` info unknown-pass: no pass is named acme-lower-everything; if it is your project's, load it with --load-pass-plugin
// 33 `transform.acme.unroll` info opaque-op: transform.acme.unroll is not known here: such ops are assumed to consume nothing, and a run stops at them; to teach the tool, name your *-opt with --driver, or your .td files in .transform-lsp.json
