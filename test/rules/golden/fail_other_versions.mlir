// Statements of earlier and later versions are named as such, and still consume their target.
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %low, %high = transform.structured.split %mm after 8 {dimension = 0} : !op
    %loop = transform.get_parent_op %low <op_name = "scf.for"> : (!op) -> !transform.op<"scf.for">
    %peeled = transform.loop.peel %loop : (!transform.op<"scf.for">) -> !op
    transform.loop.unroll %peeled factor = 2 : !op
    transform.annotate %mm "late" : !op
    yield
  }
}
// FINDINGS
// 5 `transform.structured.split` error old-syntax: split now returns one handle to both parts, which split_handle takes apart
//     fix: Rewrite in today's syntax
//         5 `%low, %high` -> `%parts`
//         5 `` -> `\n    %low, %high = transform.split_handle %parts : (!op) -> (!op, !op)`
// 6 `<` error syntax-error: expected ':'; `op_name` looks written for a newer MLIR, which moves such attributes out of the op's {...}
// 7 `transform.loop.peel` error old-syntax: loop.peel now returns the remainder loop too
//     fix: Rewrite in today's syntax
//         7 `!op` -> `(!op, !op)`
//         7 `` -> `, %remainder`
// 8 `factor` error syntax-error: expected ':'; `factor` looks written for a newer MLIR, which moves such attributes out of the op's {...}
// 9 `%mm` error use-after-consume: %mm is used after split consumed it
//     see 5 `%mm`: %mm is consumed here
//     see 4 `%mm`: %mm is defined here
//     fix: Match %mm again in %root
//         9 `` -> `%mm_9 = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op\n    `
//         9 `%mm` -> `%mm_9`
// 10 `yield` error syntax-error: here the op needs its dialect: transform.yield
