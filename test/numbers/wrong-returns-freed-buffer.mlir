// emit_dealloc frees the buffer that the function returns.
// check: --verify
// want-verified: differs
func.func @set(%x: tensor<8xf32>, %v: f32) -> tensor<8xf32> {
  %c2 = arith.constant 2 : index
  %y = tensor.insert %v into %x[%c2] : tensor<8xf32>
  return %y : tensor<8xf32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["tensor.insert"]} in %root : (!op) -> !op
    %buffer, %new = transform.structured.bufferize_to_allocation %op {emit_dealloc} : !op // want: error changed-result says a buffer that it has freed
    transform.yield
  }
}
