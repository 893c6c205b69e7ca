// transform-lsp: payload=inputs/matmul.mlir

// MLIR says only "failed to apply".
transform.sequence failures(propagate) {
^bb0(%root: !op):
  %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
  %parts:4 = transform.structured.split_reduction %mm {split_factor = 4, insert_split_dimension = 7} : (!op) -> (!op, !op, !op, !op)
}

// -----

// One of several ops fails.
transform.sequence failures(propagate) {
^bb0(%root: !op):
  %ops = transform.structured.match interface{LinalgOp} in %root : (!op) -> !op
  %generic = transform.structured.generalize %ops : (!op) -> !op
  %swapped = transform.structured.interchange %generic iterator_interchange = [1, 0] : (!op) -> !op
}

// -----

// The step wants one op.
transform.sequence failures(propagate) {
^bb0(%root: !op):
  %ops = transform.structured.match interface{LinalgOp} in %root : (!op) -> !op
  %inner = transform.structured.match ops{["arith.addf"]} in %ops : (!op) -> !op
}

// -----

// The failure lies in a callee.
module attributes {transform.with_named_sequence} {
  transform.named_sequence @pack(%op: !op {transform.consumed}) {
    %packed = transform.structured.pack %op packed_sizes = [8, 8] : (!op) -> !op
    transform.yield
  }
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    transform.include @pack failures(propagate) (%mm) : (!op) -> ()
    transform.yield
  }
}

// -----

// Some of the ops are of the wrong kind.
transform.sequence failures(propagate) {
^bb0(%root: !op):
  %ops = transform.structured.match ops{["linalg.matmul", "tensor.empty", "arith.constant"]} in %root : (!op) -> !op
  %generic = transform.structured.generalize %ops : (!op) -> !op
}

// -----

// These two would crash.
transform.sequence failures(propagate) {
^bb0(%root: !op):
  %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
  %new = transform.structured.rewrite_in_destination_passing_style %mm : (!op) -> !op
}

// -----

transform.sequence failures(propagate) {
^bb0(%root: !op):
  %fn = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
  %function, %call = transform.loop.outline %fn {func_name = "outlined"} : (!op) -> (!op, !op)
}

// -----

transform.sequence failures(propagate) {
^bb0(%root: !op):
  %ops = transform.structured.match ops{["linalg.matmul", "linalg.fill", "tensor.empty"]} in %root : (!op) -> !op
  %first, %second = transform.split_handle %ops : (!op) -> (!op, !op)
}

// -----

// MLIR points only at the payload.
transform.sequence failures(propagate) {
^bb0(%root: !op):
  %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
  transform.structured.vectorize %mm vector_sizes [8, 64, 8] : !op
}

// -----

transform.sequence failures(propagate) {
^bb0(%root: !op):
  %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
  transform.structured.vectorize %mm vector_sizes [64, 64] : !op
}

// -----

transform.sequence failures(propagate) {
^bb0(%root: !op):
  %fn = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
  transform.structured.vectorize %fn : !op
}

// -----

transform.sequence failures(propagate) {
^bb0(%root: !op):
  %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
  %tile, %loop = transform.structured.tile_using_for %mm tile_sizes [24] : (!op) -> (!op, !op)
  transform.structured.vectorize %tile : !op
}

// -----

// MLIR says only "failed to apply" of an op on tensors.
transform.sequence failures(propagate) {
^bb0(%root: !op):
  %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
  %promoted = transform.structured.promote %mm : (!op) -> !op
}

// -----

// MLIR gives its reasons as remarks.
transform.sequence failures(propagate) {
^bb0(%root: !op):
  %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
  %fill = transform.structured.match ops{["linalg.fill"]} in %root : (!op) -> !op
  %tile, %loop = transform.structured.tile_using_for %mm tile_sizes [8] : (!op) -> (!op, !op)
  %fused, %new = transform.structured.fuse_into_containing_op %fill into %loop : (!op, !op) -> (!op, !op)
}

// -----

// The run stops before this matcher, on which collect_matching would crash.
module attributes {transform.with_named_sequence} {
  transform.named_sequence @mark(%op: !op {transform.readonly}) -> !op {
    transform.annotate %op "acme.seen" : !op
    transform.yield %op : !op
  }
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %ops = transform.collect_matching @mark in %root : (!op) -> !op
    transform.yield
  }
}

// FINDINGS
// 7 `transform.structured.split_reduction` error step-failed: split_reduction failed on the linalg.matmul: insert_split_dimension is 7, and can be at most 2
//     see matmul.mlir:5 `linalg.matmul`: the linalg.matmul comes from here; at this step it is on tensor<64x32xf32>, tensor<32x64xf32> and tensor<64x64xf32>
//     see matmul.mlir:5 `linalg.matmul`: attempted to apply to this op
// 17 `transform.structured.interchange` error step-failed: interchange failed on 1 of the 2 ops in %generic (1 linalg.generic): the op has 3 loops, and iterator_interchange names 2; list them all
//     see matmul.mlir:5 `linalg.matmul`: the linalg.generic comes from here; at this step it is on tensor<64x32xf32>, tensor<32x64xf32> and tensor<64x64xf32>
// 26 `transform.structured.match` error step-failed: match failed: requires exactly one target handle; %ops holds 2 ops, so use transform.foreach
//     see matmul.mlir:4 `linalg.fill`: the linalg.fill comes from here; at this step it is on tensor<64x64xf32>
//     see matmul.mlir:5 `linalg.matmul`: the linalg.matmul comes from here; at this step it is on tensor<64x32xf32>, tensor<32x64xf32> and tensor<64x64xf32>
// 34 `transform.structured.pack` error step-failed: pack failed on the linalg.matmul: it has 2 packed sizes, and the op 3 loops; give one for each, 0 to leave it alone
//     see matmul.mlir:5 `linalg.matmul`: the linalg.matmul comes from here; at this step it is on tensor<64x32xf32>, tensor<32x64xf32> and tensor<64x64xf32>
//     see 39 `transform.include`: called from here
// 50 `%ops` error wrong-target: generalize needs a structured linalg op, but %ops holds 1 arith.constant and 1 tensor.empty among its 3 ops
//     see matmul.mlir:2 `arith.constant`: the arith.constant comes from here
//     see matmul.mlir:3 `tensor.empty`: the tensor.empty comes from here
// 59 `%mm` error wrong-target: rewrite_in_destination_passing_style needs a tensor.from_elements, tensor.generate or tensor.pad, but %mm holds 1 linalg.matmul
//     see matmul.mlir:5 `linalg.matmul`: the linalg.matmul comes from here
// 67 `%fn` error wrong-target: loop.outline needs an op inside a function, but %fn holds 1 func.func
//     see matmul.mlir:1 `func.func`: the func.func comes from here
// 75 `transform.split_handle` error split-count: split_handle has 2 results, but %ops holds 1 linalg.fill, 1 linalg.matmul and 1 tensor.empty; give it one result for each, or add {overflow_result = 1}
//     see matmul.mlir:3 `tensor.empty`: op 0: tensor.empty
//     see matmul.mlir:4 `linalg.fill`: op 1: linalg.fill
//     see matmul.mlir:5 `linalg.matmul`: op 2: linalg.matmul
// 84 `[8, 64, 8]` error vector-too-small: vectorize fails, since dimension 0 of the linalg.matmul is 64 and its vector size only 8; tile to the vector sizes first
//     see matmul.mlir:5 `linalg.matmul`: the linalg.matmul comes from here; at this step it is on tensor<64x32xf32>, tensor<32x64xf32> and tensor<64x64xf32>
//     fix: Make the vectors cover the op
//         84 `8` -> `64`
//         84 `8` -> `32`
// 92 `transform.structured.vectorize` error not-vectorized: vectorize fails on the linalg.matmul: it has 3 loops, so it needs 3 vector sizes, not 2
//     see matmul.mlir:5 `linalg.matmul`: the linalg.matmul comes from here; at this step it is on tensor<64x32xf32>, tensor<32x64xf32> and tensor<64x64xf32>
// 100 `transform.structured.vectorize` error not-vectorized: vectorize fails on the func.func: it is no structured op; for the ops inside a function, use vectorize_children_and_apply_patterns
//     see matmul.mlir:1 `func.func`: the func.func comes from here
// 109 `transform.structured.vectorize` error not-vectorized: vectorize fails on the linalg.matmul: its shape is dynamic, so pad or peel it, or use vectorize with vector_sizes
//     see matmul.mlir:5 `linalg.matmul`: the linalg.matmul comes from here; at this step it is on tensor<?x32xf32>, tensor<32x64xf32> and tensor<?x64xf32>
// 118 `%mm` error wrong-target: promote needs a structured linalg op on memrefs (bufferize first), but %mm holds 1 linalg.matmul
//     see matmul.mlir:5 `linalg.matmul`: the linalg.matmul comes from here
// 129 `transform.structured.fuse_into_containing_op` error step-failed: fuse_into_containing_op failed on the linalg.fill: %loop uses it only as the initial value of an iter_arg, which can be fused only into an scf.forall; tile with tile_using_forall, or tile and fuse at once with structured.fuse
//     see matmul.mlir:4 `linalg.fill`: the linalg.fill comes from here; at this step it is on tensor<64x64xf32>
//     see matmul.mlir:4 `linalg.fill`: could not fuse %1 = linalg.fill ins(%cst : f32) outs(%0 : tensor<64x64xf32>) -> tensor<64x64xf32> into
//     see matmul.mlir:4 `linalg.fill`: could not find fusion opportunity for: %1 = linalg.fill ins(%cst : f32) outs(%0 : tensor<64x64xf32>) -> tensor<64x64xf32>
//     see matmul.mlir:4 `linalg.fill`: could not find a use by the containing op: %1 = linalg.fill ins(%cst : f32) outs(%0 : tensor<64x64xf32>) -> tensor<64x64xf32>
//     see matmul.mlir:4 `linalg.fill`: producer op use by containing op cannot be fused by cloning
// 137 `transform.annotate` error misplaced-op: annotate is no match op, so it cannot stand in the matcher @mark: move it to the action
//     see 141 `transform.collect_matching`: used as a matcher here
