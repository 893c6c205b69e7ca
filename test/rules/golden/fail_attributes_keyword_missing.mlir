module {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    transform.yield
  }
}
// FINDINGS
// 1 `transform.with_named_sequence` error syntax-error: this is an attribute: write `module attributes {transform.with_named_sequence} {`
// 1 `{` error syntax-error: expected operation name in quotes
