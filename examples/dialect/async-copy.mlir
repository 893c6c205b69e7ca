// Needs the acme dialect: see docs/your-own-ops.md.
func.func @stage(%global: memref<64xf32>, %local: memref<64xf32, 3>, %x: f32) -> f32 {
  %first = arith.constant 0 : index
  memref.copy %global, %local : memref<64xf32> to memref<64xf32, 3>
  %square = arith.mulf %x, %x : f32
  %loaded = memref.load %local[%first] : memref<64xf32, 3>
  %sum = arith.addf %square, %loaded : f32
  return %sum : f32
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %copy = transform.structured.match ops{["memref.copy"]} in %root
      : (!transform.any_op) -> !transform.any_op
    %start, %wait = transform.acme.make_async %copy
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    %fn = transform.get_parent_op %wait : (!transform.any_op) -> !transform.any_op
    %overlapped = transform.apply_registered_pass "acme-delay-waits" to %fn
      : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
