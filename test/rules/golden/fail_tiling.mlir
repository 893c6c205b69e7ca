// transform-lsp: payload=inputs/matmul.mlir

// Sizes that make no loop crash upstream.
transform.sequence failures(propagate) {
^bb0(%root: !op):
  %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
  %tile, %loop = transform.structured.tile_using_forall %mm tile_sizes [0, 0] : (!op) -> (!op, !op)
}

// -----

// So do parameters that turn out to be 0.
transform.sequence failures(propagate) {
^bb0(%root: !op):
  %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
  %zero = transform.param.constant 0 : i64 -> !param
  %tile, %loop = transform.structured.tile_using_forall %mm tile_sizes [%zero] : (!op, !param) -> (!op, !op)
}

// -----

transform.sequence failures(propagate) {
^bb0(%root: !op):
  %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
  %parts:4 = transform.structured.tile_reduction_using_for %mm by tile_sizes = [0, 0, 0] : (!op) -> (!op, !op, !op, !op)
}

// -----

// Only tile_using_for counts its sizes.
transform.sequence failures(propagate) {
^bb0(%root: !op):
  %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
  %tile, %loop = transform.structured.tile_using_for %mm tile_sizes [2, 0, 0, 0] : (!op) -> (!op, !op)
}

// -----

transform.sequence failures(propagate) {
^bb0(%root: !op):
  %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
  %tile, %loop = transform.structured.tile_using_forall %mm tile_sizes [2, 2, 0, 2] : (!op) -> (!op, !op)
}

// -----

// An interchange that leaves a dimension out, repeats one, or names one that the op lacks.
transform.sequence failures(propagate) {
^bb0(%root: !op):
  %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
  %tile, %loops:2 = transform.structured.tile_using_for %mm tile_sizes [2, 2] interchange = [2, 0] : (!op) -> (!op, !op, !op)
}

// -----

transform.sequence failures(propagate) {
^bb0(%root: !op):
  %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
  %tile, %loops:2 = transform.structured.tile_using_for %mm tile_sizes [2, 2] interchange = [0, 0] : (!op) -> (!op, !op, !op)
}

// -----

transform.sequence failures(propagate) {
^bb0(%root: !op):
  %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
  %tile, %loops:2 = transform.structured.tile_using_for %mm tile_sizes [2, 2] interchange = [3, 0, 2, 1] : (!op) -> (!op, !op, !op)
}

// -----

transform.sequence failures(propagate) {
^bb0(%root: !op):
  %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
  %tile, %loops:2 = transform.structured.fuse %mm tile_sizes [2, 2] interchange [2, 1] : (!op) -> (!op, !op, !op)
}

// -----

// Too few results, too many, and types that do not fit the names.
transform.sequence failures(propagate) {
^bb0(%root: !op):
  %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
  %tile, %rows = transform.structured.tile_using_for %mm tile_sizes [8, 8, 4] : (!op) -> (!op, !op)
}

// -----

transform.sequence failures(propagate) {
^bb0(%root: !op):
  %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
  %tile, %loops:3 = transform.structured.tile_using_for %mm tile_sizes [8, 0, 4] : (!op) -> (!op, !op, !op, !op)
}

// -----

transform.sequence failures(propagate) {
^bb0(%root: !op):
  %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
  %tile, %loops:2 = transform.structured.fuse %mm tile_sizes [8, 8] : (!op) -> (!op, !op)
}

// -----

// No fix removes a result that is used.
transform.sequence failures(propagate) {
^bb0(%root: !op):
  %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
  %tile, %loop = transform.structured.tile_using_for %mm tile_sizes [0, 0] : (!op) -> (!op, !op)
  transform.loop.unroll %loop {factor = 2} : !op
}

// FINDINGS
// 7 `[0, 0]` error zero-tile-sizes: tile_using_forall has no loop to return, since 0 means "do not tile" and all its tile_sizes are 0; give at least one dimension a size
// 17 `[%zero]` error zero-tile-sizes: tile_using_forall has no loop to return, since 0 means "do not tile" and all its tile_sizes are 0; give at least one dimension a size
// 25 `[0, 0, 0]` error zero-tile-sizes: tile_reduction_using_for has no loop to return, since 0 means "do not tile" and all its tile_sizes are 0; give at least one dimension a size
// 34 `[2, 0, 0, 0]` error too-many-tile-sizes: tile_using_for has 4 sizes, but the linalg.matmul has only 3 loops; give at most one size for each
//     see matmul.mlir:5 `linalg.matmul`: the linalg.matmul comes from here; at this step it is on tensor<64x32xf32>, tensor<32x64xf32> and tensor<64x64xf32>
// 42 `[2, 2, 0, 2]` warning too-many-tile-sizes: tile_using_forall has 4 sizes, but the linalg.matmul has only 3 loops; give at most one size for each
//     see matmul.mlir:5 `linalg.matmul`: the linalg.matmul comes from here; at this step it is on tensor<64x32xf32>, tensor<32x64xf32> and tensor<64x64xf32>
// 51 `[2, 0]` error bad-interchange: interchange [2, 0] is no permutation: it must list each dimension once, counting from 0; did you mean [2, 0, 1]?
//     fix: Change to [2, 0, 1]
//         51 `[2, 0]` -> `[2, 0, 1]`
// 59 `[0, 0]` error bad-interchange: interchange [0, 0] is no permutation: it must list each dimension once, counting from 0
// 67 `[3, 0, 2, 1]` error bad-interchange: interchange names dimension 3, but the linalg.matmul has only 3 loops
//     see matmul.mlir:5 `linalg.matmul`: the linalg.matmul comes from here; at this step it is on tensor<64x32xf32>, tensor<32x64xf32> and tensor<64x64xf32>
// 75 `[2, 1]` error bad-interchange: interchange [2, 1] is no permutation: it must list each dimension once, counting from 0; did you mean [1, 0]?
//     fix: Change to [1, 0]
//         75 `[2, 1]` -> `[1, 0]`
// 84 `transform.structured.tile_using_for` error result-count: tile_using_for returns 4 results here, the tiled op and 3 loops, but the statement has 2 results
//     fix: Declare 4 results
//         84 `%tile, %rows` -> `%tile, %rows, %loops2:2`
//         84 `(!op, !op)` -> `(!op, !op, !op, !op)`
// 92 `transform.structured.tile_using_for` error result-count: tile_using_for returns 3 results here, the tiled op and 2 loops, but the statement has 4 results
//     fix: Declare 3 results
//         92 `%tile, %loops:3` -> `%tile, %loops:2`
//         92 `(!op, !op, !op, !op)` -> `(!op, !op, !op)`
// 100 `transform.structured.fuse` error result-count: fuse returns 3 results here, the tiled op and 2 loops, but the statement has 2 result types
//     fix: Declare 3 results
//         100 `(!op, !op)` -> `(!op, !op, !op)`
// 109 `transform.structured.tile_using_for` error result-count: tile_using_for returns 1 result here, the tiled op and no loop (a size of 0 makes none), but the statement has 2 results
