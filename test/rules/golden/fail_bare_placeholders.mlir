// transform-lsp: template=true
// Any word may be a placeholder, but a mistake beside one is still found.
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %tile, %loops:2 = transform.structured.tile_using_for %mm tile_sizes [TILE_M, tile_n] : (!op) -> (!op, !op, !op)
    transform.loop.unroll %loops#1 {factor = __FACTOR__} : !op
    MORE_STEPS
    transform.structured.vectorize %tile vector_size [4] : !op
    transform.annotate %mm "late" : !op
    transform.yield
  }
}
// FINDINGS
// 9 `%tile` warning use-after-consume: %tile is likely stale: it lies inside %loops#1, which loop.unroll consumed on line 7
//     see 7 `%loops#1`: %loops#1 is consumed here
//     see 6 `%tile`: %tile lies inside %loops#1
// 9 `vector_size` error syntax-error: expected ':'
// 10 `%mm` error use-after-consume: %mm is used after tile_using_for consumed it
//     see 6 `%mm`: %mm is consumed here
//     see 5 `%mm`: %mm is defined here
//     fix: Match %mm again in %root
//         10 `` -> `%mm_10 = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op\n    `
//         10 `%mm` -> `%mm_10`
