// transform-lsp: payload=inputs/matmul.mlir

transform.sequence failures(propagate) {
^bb0(%root: !op):
  %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
  %tile, %loops:2 = transform.structured.tile %mm [8, 8] {interchange = [1, 0]} : (!op) -> (!op, !op, !op)
  %inner, %loop = transform.structured.tile_to_scf_for %tile [0, 0, 4] : (!op) -> (!op, !op)
  %for = transform.loop.get_parent_for %inner {num_loops = 2} : (!op) -> !op
  transform.structured.masked_vectorize %inner vector_sizes [8, 8, 4] : !op
}

// -----

// The results of this one are swapped, in a group too.
transform.sequence failures(propagate) {
^bb0(%root: !op):
  %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
  %loop, %tile = transform.structured.tile_to_forall_op %mm tile_sizes [8] : (!op) -> (!transform.op<"scf.forall">, !op)
  %both:2 = transform.structured.tile_to_forall_op %tile num_threads [2] : (!op) -> (!op, !op)
  transform.annotate %both#0 "acme.loop" : !op
}

// -----

transform.sequence failures(propagate) {
^bb0(%root: !op):
  %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
  %tile, %loop = transform.structured.fuse %mm {tile_sizes = [8], tile_interchange = [0], apply_cleanup = true} : (!op) -> (!op, !op)
}

// -----

transform.sequence failures(propagate) {
^bb0(%root: !op):
  %fn = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
  %vectorized = transform.structured.vectorize %fn : (!op) -> !op
  %lowered = transform.vector.lower_contraction %vectorized lowering_strategy = "outerproduct" : (!op) -> !op
  %clean = transform.apply_registered_pass "canonicalize" to %lowered {options = "max-iterations=2 top-down"} : (!op) -> !op
  transform.structured.hoist_redundant_tensor_subsets %clean : (!op) -> ()
}

// -----

// Handles once had a single type, which was not written.
transform.sequence failures(propagate) {
^bb0(%root: !pdl.operation):
  %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!pdl.operation) -> !pdl.operation
  %generic = transform.structured.generalize %mm
  %tile, %loop = transform.structured.tile %generic [8]
  %fn = get_closest_isolated_parent %tile : (!pdl.operation) -> !pdl.operation
}

// -----

transform.sequence failures(propagate) {
^bb0(%root: !op):
  %padded = transform.structured.pad %root {padding_dimensions = [0]} : (!op) -> !op
  transform.structured.vectorize %padded {vectorize_padding}
}

// -----

transform.sequence failures(propagate) {
^bb0(%root: !pdl.operation):
  %fill = transform.structured.match ops{["linalg.fill"]} in %root : (!pdl.operation) -> !pdl.operation
  %fused = transform.structured.fuse_into_containing_op %fill into %root : (!pdl.operation, !pdl.operation) -> !pdl.operation
  transform.structured.tile_to_forall_op %fused num_threads [4]
  %parts:4 = transform.structured.tile_reduction_using_forall %root by num_threads = [0, 4], tile_sizes = []
}

// FINDINGS
// 6 `transform.structured.tile` error old-syntax: transform.structured.tile is now transform.structured.tile_using_for, and its sizes follow `tile_sizes`
//     fix: Rewrite with tile_using_for
//         6 ` ` -> ` tile_sizes `
//         6 `{interchange = [1, 0]}` -> `interchange = [1, 0]`
//         6 `transform.structured.tile` -> `transform.structured.tile_using_for`
// 7 `transform.structured.tile_to_scf_for` error old-syntax: transform.structured.tile_to_scf_for is now transform.structured.tile_using_for, and its sizes follow `tile_sizes`
//     fix: Rewrite with tile_using_for
//         7 ` ` -> ` tile_sizes `
//         7 `transform.structured.tile_to_scf_for` -> `transform.structured.tile_using_for`
// 8 `transform.loop.get_parent_for` error old-syntax: transform.loop.get_parent_for is now transform.get_parent_op, and it takes `op_name = "scf.for"`
//     fix: Rewrite with get_parent_op
//         8 `{num_loops = 2}` -> `{op_name = "scf.for", nth_parent = 2, deduplicate}`
//         8 `transform.loop.get_parent_for` -> `transform.get_parent_op`
// 9 `transform.structured.masked_vectorize` error old-syntax: transform.structured.masked_vectorize is now transform.structured.vectorize
//     safe fix: Rewrite with vectorize
//         9 `transform.structured.masked_vectorize` -> `transform.structured.vectorize`
// 18 `transform.structured.tile_to_forall_op` error old-syntax: transform.structured.tile_to_forall_op is now transform.structured.tile_using_forall, and it returns the tiled op first and the loop second
//     fix: Rewrite with tile_using_forall
//         18 `!transform.op<"scf.forall">` -> `!op`
//         18 `!op` -> `!transform.op<"scf.forall">`
//         18 `%loop` -> `%tile`
//         18 `%tile` -> `%loop`
//         18 `transform.structured.tile_to_forall_op` -> `transform.structured.tile_using_forall`
// 19 `transform.structured.tile_to_forall_op` error old-syntax: transform.structured.tile_to_forall_op is now transform.structured.tile_using_forall, and it returns the tiled op first and the loop second
//     fix: Rewrite with tile_using_forall
//         20 `%both#0` -> `%both#1`
//         19 `transform.structured.tile_to_forall_op` -> `transform.structured.tile_using_forall`
// 28 `transform.structured.fuse` error old-syntax: fuse now takes `tile_sizes [...] interchange [...]` after the handle, not as attributes
//     safe fix: Rewrite in today's syntax
//         28 `{tile_sizes = [8], tile_interchange = [0], apply_cleanup = true}` -> `tile_sizes [8] interchange [0] {apply_cleanup}`
// 36 `transform.structured.vectorize` error old-syntax: the op that vectorizes all of a function and returns it is now vectorize_children_and_apply_patterns
//     fix: Rewrite in today's syntax
//         36 `transform.structured.vectorize` -> `transform.structured.vectorize_children_and_apply_patterns`
// 37 `transform.vector.lower_contraction` error old-syntax: transform.vector.lower_contraction is now transform.apply_patterns.vector.lower_contraction, and it stands inside `transform.apply_patterns`
//     fix: Rewrite with apply_patterns.vector.lower_contraction
//         37 `%lowered = transform.vector.lower_contraction %vectorized lowering_strategy = "outerproduct" : (!op) -> !op` -> `transform.apply_patterns to %vectorized {\n    transform.apply_patterns.vector.lower_contraction lowering_strategy = "outerproduct"\n  } : !op\n  %lowered = transform.cast %vectorized : !op to !op`
// 38 `transform.apply_registered_pass` error old-syntax: pass options are now a dictionary, as in `with options = {"top-down" = true}` after the pass name
//     safe fix: Rewrite in today's syntax
//         38 `` -> ` with options = {"max-iterations" = "2", "top-down" = true}`
//         38 ` {options = "max-iterations=2 top-down"}` -> ``
// 39 `transform.structured.hoist_redundant_tensor_subsets` error old-syntax: transform.structured.hoist_redundant_tensor_subsets is now transform.loop.hoist_loop_invariant_subsets, and it takes the loops and returns nothing
// 48 `transform.structured.generalize` error old-syntax: generalize now needs the types of its handles, after a colon
//     fix: Rewrite in today's syntax
//         48 `` -> ` : (!pdl.operation) -> !pdl.operation`
// 49 `transform.structured.tile` error old-syntax: transform.structured.tile is now transform.structured.tile_using_for, and its sizes follow `tile_sizes`
//     fix: Rewrite with tile_using_for
//         49 ` ` -> ` tile_sizes `
//         49 `transform.structured.tile` -> `transform.structured.tile_using_for`
//         49 `` -> ` : (!pdl.operation) -> (!pdl.operation, !pdl.operation)`
// 50 `get_closest_isolated_parent` error old-syntax: transform.get_closest_isolated_parent is now transform.get_parent_op, and it takes `isolated_from_above`
//     fix: Rewrite with get_parent_op
//         50 `` -> ` {isolated_from_above, deduplicate}`
//         50 `get_closest_isolated_parent` -> `transform.get_parent_op`
// 57 `transform.structured.pad` error old-syntax: pad now returns three handles: the padded op, the tensor.pad ops and the copies back
//     fix: Rewrite in today's syntax
//         57 `!op` -> `(!op, !op, !op)`
//         57 `` -> `, %pad2, %copy`
// 58 `transform.structured.vectorize` error old-syntax: the op that vectorizes all of a function and returns it is now vectorize_children_and_apply_patterns
//     fix: Rewrite in today's syntax
//         58 `transform.structured.vectorize` -> `transform.structured.vectorize_children_and_apply_patterns`
//         58 `` -> ` : (!op) -> !op`
// 66 `transform.structured.fuse_into_containing_op` error old-syntax: fuse_into_containing_op now returns the containing op too
//     fix: Rewrite in today's syntax
//         66 `!pdl.operation` -> `(!pdl.operation, !op)`
//         66 `` -> `, %container`
// 67 `transform.structured.tile_to_forall_op` error old-syntax: transform.structured.tile_to_forall_op is now transform.structured.tile_using_forall, and it returns the tiled op first and the loop second
//     fix: Rewrite with tile_using_forall
//         67 `transform.structured.tile_to_forall_op` -> `transform.structured.tile_using_forall`
//         67 `` -> ` : (!pdl.operation) -> (!pdl.operation, !pdl.operation)`
// 68 `transform.structured.tile_reduction_using_forall` error old-syntax: tile_reduction_using_forall now has no commas between num_threads, tile_sizes and mapping, and returns the loop last
