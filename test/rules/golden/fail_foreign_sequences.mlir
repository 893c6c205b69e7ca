// Another project's op holds the steps, or a whole sequence, with ops that leave out the dialect.
acme.schedule @first {
^bb0(%root: !op):
  %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
  %generic = transform.structured.generalize %mm : (!op) -> !op
  transform.annotate %mm "late" : !op
  acme.done
}
func.func @second() {
  transform.sequence failures(propagate) {
  ^bb0(%root: !op):
    %mm = my_match "matmul" in %root : (!op) -> !op
    my_mark
    %generic = transform.structured.generalize %mm : (!op) -> !op
    annotate %mm "late" : !op
  }
  return
}
// FINDINGS
// 2 `acme.schedule` info opaque-op: acme.schedule is not known here: such ops are assumed to consume nothing, and a run stops at them; to teach the tool, name your *-opt with --driver, or your .td files in .transform-lsp.json
// 6 `%mm` error use-after-consume: %mm is used after generalize consumed it
//     see 5 `%mm`: %mm is consumed here
//     see 4 `%mm`: %mm is defined here
//     fix: Use %generic
//         6 `%mm` -> `%generic`
//     fix: Match %mm again in %root
//         6 `` -> `%mm_6 = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op\n  `
//         6 `%mm` -> `%mm_6`
// 12 `my_match` info opaque-op: transform.my_match is not known here: such ops are assumed to consume nothing, and a run stops at them; to teach the tool, name your *-opt with --driver, or your .td files in .transform-lsp.json
// 15 `%mm` error use-after-consume: %mm is used after generalize consumed it
//     see 14 `%mm`: %mm is consumed here
//     see 12 `%mm`: %mm is defined here
//     fix: Use %generic
//         15 `%mm` -> `%generic`
