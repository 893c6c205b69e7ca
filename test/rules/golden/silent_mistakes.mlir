// transform-lsp: payload=inputs/matmul.mlir

// Only the first empty handle of a chain is flagged.
transform.sequence failures(propagate) {
^bb0(%root: !op):
  %convolution = transform.structured.match ops{["linalg.conv_2d"]} in %root : (!op) -> !op
  %tile, %loop = transform.structured.tile_using_for %convolution tile_sizes [8] : (!op) -> (!op, !op)
  %selected = transform.select "scf.for" in %loop : (!op) -> !op
}

// -----

transform.sequence failures(propagate) {
^bb0(%root: !op):
  %main = transform.structured.match ops{["func.func"]} attributes{sym_name = "main"} in %root : (!op) -> !op
}

// -----

// Names that no op has.
transform.sequence failures(propagate) {
^bb0(%root: !op):
  %bare = transform.structured.match ops{["matmul"]} in %root : (!op) -> !op
  %old = transform.structured.match ops{["tensor.pack"]} in %root : (!op) -> !op
  %typed = transform.structured.match ops{["linalg.fil"]} in %root : (!op) -> !transform.op<"linalg.fil">
  %same = transform.cast %typed : !transform.op<"linalg.fil"> to !op
}

// -----

// Attributes that are ignored.
transform.sequence failures(propagate) {
^bb0(%root: !op):
  %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
  %padded, %pad, %copy = transform.structured.pad %mm {padding_dimensions = [0], pack_paddings = [1], pad_to_multiple_of = [4], fast} : (!op) -> (!op, !op, !op)
}

// -----

// Of two suppressed failures, the second only follows from the first.
transform.sequence failures(propagate) {
^bb0(%root: !op):
  %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
  transform.sequence %mm : !op failures(suppress) {
  ^bb0(%op: !op):
    %packed = transform.structured.pack %op packed_sizes = [8, 8] : (!op) -> !op
    %first, %second = transform.split_handle %packed {pass_through_empty_handle = false} : (!op) -> (!op, !op)
  }
}

// -----

// The closest candidate is the one that got furthest.
module attributes {transform.with_named_sequence} {
  transform.named_sequence @is_batched(%op: !op {transform.readonly}) -> !op {
    transform.match.operation_name %op ["linalg.matmul"] : !op
    transform.match.structured %op : !op {
    ^bb0(%structured: !op):
      %rank = transform.match.structured.rank %structured : (!op) -> !param
      %four = transform.param.constant 4 : i64 -> !param
      transform.match.param.cmpi eq %rank, %four : !param
    }
    transform.yield %op : !op
  }
  transform.named_sequence @mark(%op: !op {transform.readonly}) {
    transform.annotate %op "acme.batched" : !op
    transform.yield
  }
  transform.named_sequence @__transform_main(%root: !op {transform.consumed}) {
    %updated = transform.foreach_match in %root @is_batched -> @mark : (!op) -> !op
    transform.yield
  }
}

// -----

// Fusing the fill by hand into the reduction loop is the same mistake.
transform.sequence failures(propagate) {
^bb0(%root: !op):
  %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
  %fill = transform.structured.match ops{["linalg.fill"]} in %root : (!op) -> !op
  %tile, %loop = transform.structured.tile_using_forall %mm tile_sizes [0, 0, 8] : (!op) -> (!op, !op)
  %fused, %new = transform.structured.fuse_into_containing_op %fill into %loop : (!op, !op) -> (!op, !op)
}

// -----

// Remarks and prints.
transform.sequence failures(propagate) {
^bb0(%root: !op):
  %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
  %ops = transform.structured.match interface{LinalgOp} in %root : (!op) -> !op
  transform.foreach %ops : !op {
  ^bb0(%op: !op):
    transform.debug.emit_remark_at %op, "seen" : !op
  }
  transform.print %mm {name = "product"} : !op
}

// FINDINGS
// 6 `transform.structured.match` warning empty-handle: match finds nothing in %root, which has 1 linalg.fill, 1 linalg.matmul, 1 arith.addf, 1 arith.constant, 1 arith.mulf, 1 func.func and 1 more
// 15 `transform.structured.match` warning empty-handle: match finds nothing in %root: a func.func there has sym_name = "layer", and the filter asks for "main"
//     see matmul.mlir:1 `func.func`: the nearest op
// 23 `"matmul"` warning unknown-op-name: no op is named matmul, so this never matches; did you mean linalg.matmul?
//     fix: Change to linalg.matmul
//         23 `matmul` -> `linalg.matmul`
// 24 `"tensor.pack"` warning unknown-op-name: no op is named tensor.pack, so this never matches; it is now linalg.pack
//     fix: Change to linalg.pack
//         24 `tensor.pack` -> `linalg.pack`
// 25 `"linalg.fil"` warning unknown-op-name: no op is named linalg.fil, so this never matches; did you mean linalg.fill?
//     fix: Change to linalg.fill
//         25 `linalg.fil` -> `linalg.fill`
//         25 `linalg.fil` -> `linalg.fill`
//         26 `linalg.fil` -> `linalg.fill`
// 35 `pack_paddings` warning unknown-attribute: pad has no attribute pack_paddings, so it is ignored; it is now nofold_flags
//     fix: Change to nofold_flags
//         35 `pack_paddings` -> `nofold_flags`
// 35 `pad_to_multiple_of` warning unknown-attribute: pad has no attribute pad_to_multiple_of, so it is ignored; write `pad_to_multiple_of [...]` after the handle
// 35 `fast` warning unknown-attribute: pad has no attribute fast, so it is ignored; it has copy_back_op, nofold_flags, padding_dimensions, padding_values, transpose_paddings and use_prescribed_tensor_shapes
// 46 `transform.structured.pack` warning suppressed-failure: failures(suppress) hides that pack failed on the linalg.matmul: it has 2 packed sizes, and the op 3 loops; give one for each, 0 to leave it alone
//     see matmul.mlir:5 `linalg.matmul`: the linalg.matmul comes from here; at this step it is on tensor<64x32xf32>, tensor<32x64xf32> and tensor<64x64xf32>
//     see 44 `suppress`: suppressed here
//     fix: Propagate failures
//         44 `suppress` -> `propagate`
// 70 `@is_batched` warning unmatched-matcher: @is_batched matches none of the 10 ops it tried: the closest, a linalg.matmul, fails match.param.cmpi on line 61 (expected parameter to be equal to 4, got 3; %rank = 3, %four = 4)
//     see matmul.mlir:5 `linalg.matmul`: the closest candidate
//     see 61 `transform.match.param.cmpi`: rejected here
// 82 `transform.structured.tile_using_forall` warning mlir-warning: tiling is not thread safe at axis #2
//     see matmul.mlir:5 `linalg.matmul`: tiling is not thread safe at axis #2
// 83 `transform.structured.fuse_into_containing_op` warning fill-in-reduction: fuse_into_containing_op pulls the linalg.fill into a reduction loop of the linalg.matmul, so each iteration discards the sum so far; fuse over the parallel dimensions only, then tile the reduction
//     see matmul.mlir:4 `linalg.fill`: the fill
//     see matmul.mlir:5 `linalg.matmul`: the reduction
// 95 `transform.debug.emit_remark_at` info script-output: seen (2 times in all)
//     see matmul.mlir:4 `linalg.fill`: seen
//     see matmul.mlir:5 `linalg.matmul`: seen
// 97 `transform.print` info script-output: [[[ IR printer: product ]]]\n%2 = linalg.matmul ins(%arg0, %arg1 : tensor<64x32xf32>, tensor<32x64xf32>) outs(%1 : tensor<64x64xf32>) -> tensor<64x64xf32>
