// A caller changes with its callee. A global that both write starts afresh for each.
// check: --verify
// want-verified: same
// want-none: error
memref.global "private" @calls : memref<f32> = dense<1.0>
func.func private @scale(%x: memref<9xf32>, %by: f32) {
  %calls = memref.get_global @calls : memref<f32>
  affine.for %i = 0 to 9 {
    %v = affine.load %x[%i] : memref<9xf32>
    %n = affine.load %calls[] : memref<f32>
    %m = arith.addf %n, %by : f32
    affine.store %m, %calls[] : memref<f32>
    %p = arith.mulf %v, %m : f32
    affine.store %p, %x[%i] : memref<9xf32>
  }
  return
}
func.func @twice(%x: memref<9xf32>, %by: vector<2x3xf32>) -> (f32, vector<3xf32>) {
  %one = vector.extract %by[1, 2] : f32 from vector<2x3xf32>
  %row = vector.extract %by[0] : vector<3xf32> from vector<2x3xf32>
  call @scale(%x, %one) : (memref<9xf32>, f32) -> ()
  call @scale(%x, %one) : (memref<9xf32>, f32) -> ()
  return %one, %row : f32, vector<3xf32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["affine.for"]} in %root : (!op) -> !op
    transform.loop.unroll %op {factor = 2} : !op
    transform.yield
  }
}
