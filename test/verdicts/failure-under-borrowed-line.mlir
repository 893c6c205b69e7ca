// The program on the payload's RUN line may apply what our MLIR cannot.
// want-none: error
// want-run: failed
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    %loop = transform.get_parent_op %f {op_name = "scf.for"} : (!transform.any_op) -> !transform.any_op // want: warning step-failed says driver
    transform.yield
  }
}
