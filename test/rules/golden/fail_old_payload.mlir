func.func @pack(%x: tensor<8x8xf32>, %out: tensor<2x8x4xf32>) -> tensor<2x8x4xf32> {
  %y = tensor.pack %x inner_dims_pos = [0] inner_tiles = [4] into %out : tensor<8x8xf32> -> tensor<2x8x4xf32>
  return %y : tensor<2x8x4xf32>
}

// -----

func.func @add(%x: tensor<8xf32>) -> tensor<8xf32> {
  %y = linalg.elemwise_binary {fun = #linalg.binary_fn<add>} ins(%x, %x : tensor<8xf32>, tensor<8xf32>) outs(%x : tensor<8xf32>) -> tensor<8xf32>
  return %y : tensor<8xf32>
}

// -----

// The new op does not broadcast a scalar, so there is no fix.
func.func @relu(%x: tensor<8xf32>, %zero: f32) -> tensor<8xf32> {
  %y = linalg.elemwise_binary {fun = #linalg.binary_fn<max_signed>} ins(%x, %zero : tensor<8xf32>, f32) outs(%x : tensor<8xf32>) -> tensor<8xf32>
  return %y : tensor<8xf32>
}

// -----

func.func @splat(%x: f32) -> vector<4x8xf32> {
  %y = vector.splat %x : vector<4x8xf32>
  return %y : vector<4x8xf32>
}

// -----

func.func @expand(%x: tensor<8xf32>) -> tensor<2x4xf32> {
  %y = tensor.expand_shape %x [[0, 1]] : tensor<8xf32> into tensor<2x4xf32>
  return %y : tensor<2x4xf32>
}

// -----

func.func @load(%x: memref<8xf32>) -> tensor<8xf32> {
  %y = bufferization.to_tensor %x restrict : memref<8xf32>
  return %y : tensor<8xf32>
}

// -----

transform.sequence failures(propagate) {
^bb0(%root: !op):
  %pack = transform.cast %root : !op to !transform.op<"tensor.pack">
  %parts:3 = transform.structured.lower_pack %pack : (!transform.op<"tensor.pack">) -> (!transform.op<"tensor.pad">, !transform.op<"tensor.expand_shape">, !transform.op<"linalg.transpose">)
}

// FINDINGS
// 2 `tensor.pack` error old-syntax: tensor.pack is now linalg.pack
//     safe fix: Rewrite with linalg.pack
//         2 `tensor.pack` -> `linalg.pack`
// 9 `linalg.elemwise_binary` error old-syntax: linalg.elemwise_binary is now linalg.elementwise, and the function is given as `kind=#linalg.elementwise_kind<...>`
//     fix: Rewrite with linalg.elementwise
//         9 `{fun = #linalg.binary_fn<add>}` -> `kind=#linalg.elementwise_kind<add>`
//         9 `linalg.elemwise_binary` -> `linalg.elementwise`
// 17 `linalg.elemwise_binary` error old-syntax: linalg.elemwise_binary is now linalg.elementwise, and the function is given as `kind=#linalg.elementwise_kind<...>`
// 24 `vector.splat` error old-syntax: vector.splat is now vector.broadcast, and its types are written `f32 to vector<...>`
//     fix: Rewrite with vector.broadcast
//         24 `` -> `f32 to `
//         24 `vector.splat` -> `vector.broadcast`
// 31 `tensor.expand_shape` error old-syntax: tensor.expand_shape now needs `output_shape [...]` before its types
//     safe fix: Rewrite in today's syntax
//         31 `` -> `output_shape [2, 4] `
// 38 `bufferization.to_tensor` error old-syntax: bufferization.to_tensor now names both types: `memref<...> to tensor<...>`
//     safe fix: Rewrite in today's syntax
//         38 `` -> ` to tensor<8xf32>`
// 46 `"tensor.pack"` warning unknown-op-name: no op is named tensor.pack, so this never matches; it is now linalg.pack
//     fix: Change to linalg.pack
//         46 `tensor.pack` -> `linalg.pack`
//         47 `tensor.pack` -> `linalg.pack`
// 47 `"tensor.pack"` error old-syntax: tensor.pack is now linalg.pack
//     fix: Change to linalg.pack
//         46 `tensor.pack` -> `linalg.pack`
//         47 `tensor.pack` -> `linalg.pack`
