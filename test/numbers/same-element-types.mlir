// Every kind of element, with dynamic sizes and strides too.
// check: --verify
// want-verified: same
// want-none: error
func.func @half(%a: tensor<5x6xf16>, %b: tensor<6x7xf16>, %c: tensor<5x7xf16>) -> tensor<5x7xf16> {
  %y = linalg.matmul ins(%a, %b : tensor<5x6xf16>, tensor<6x7xf16>) outs(%c : tensor<5x7xf16>) -> tensor<5x7xf16>
  return %y : tensor<5x7xf16>
}
func.func @brain(%a: tensor<5x6xbf16>, %b: tensor<6x7xbf16>, %c: tensor<5x7xbf16>) -> tensor<5x7xbf16> {
  %y = linalg.matmul ins(%a, %b : tensor<5x6xbf16>, tensor<6x7xbf16>) outs(%c : tensor<5x7xbf16>) -> tensor<5x7xbf16>
  return %y : tensor<5x7xbf16>
}
func.func @double(%a: tensor<5x6xf64>, %b: tensor<6x7xf64>, %c: tensor<5x7xf64>) -> tensor<5x7xf64> {
  %y = linalg.matmul ins(%a, %b : tensor<5x6xf64>, tensor<6x7xf64>) outs(%c : tensor<5x7xf64>) -> tensor<5x7xf64>
  return %y : tensor<5x7xf64>
}
func.func @bytes(%a: tensor<5x6xi8>, %b: tensor<6x7xi8>, %c: tensor<5x7xi32>) -> tensor<5x7xi32> {
  %y = linalg.matmul ins(%a, %b : tensor<5x6xi8>, tensor<6x7xi8>) outs(%c : tensor<5x7xi32>) -> tensor<5x7xi32>
  return %y : tensor<5x7xi32>
}
func.func @bits(%a: tensor<5x6xi1>, %b: tensor<6x7xi1>, %c: tensor<5x7xi1>) -> tensor<5x7xi1> {
  %y = linalg.matmul ins(%a, %b : tensor<5x6xi1>, tensor<6x7xi1>) outs(%c : tensor<5x7xi1>) -> tensor<5x7xi1>
  return %y : tensor<5x7xi1>
}
func.func @complex(%a: tensor<5x6xcomplex<f32>>, %b: tensor<6x7xcomplex<f32>>, %c: tensor<5x7xcomplex<f32>>) -> tensor<5x7xcomplex<f32>> {
  %y = linalg.matmul ins(%a, %b : tensor<5x6xcomplex<f32>>, tensor<6x7xcomplex<f32>>) outs(%c : tensor<5x7xcomplex<f32>>) -> tensor<5x7xcomplex<f32>>
  return %y : tensor<5x7xcomplex<f32>>
}
func.func @dynamic(%a: tensor<?x?xf32>, %b: tensor<?x?xf32>, %c: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %y = linalg.matmul ins(%a, %b : tensor<?x?xf32>, tensor<?x?xf32>) outs(%c : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}
func.func @mixed(%a: tensor<?x6xf32>, %b: tensor<6x?xf32>, %c: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %y = linalg.matmul ins(%a, %b : tensor<?x6xf32>, tensor<6x?xf32>) outs(%c : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}
func.func @strided(%a: memref<?x?xf32, strided<[?, ?], offset: ?>>, %b: memref<?x?xf32, strided<[?, ?], offset: ?>>, %c: memref<?x?xf32, strided<[?, ?], offset: ?>>) {
  linalg.matmul ins(%a, %b : memref<?x?xf32, strided<[?, ?], offset: ?>>, memref<?x?xf32, strided<[?, ?], offset: ?>>) outs(%c : memref<?x?xf32, strided<[?, ?], offset: ?>>)
  return
}
func.func @rows(%a: memref<5x6xf32, strided<[16, 1], offset: 2>>, %b: memref<6x7xf32, strided<[16, 1], offset: 2>>, %c: memref<5x7xf32, strided<[16, 1], offset: 2>>) {
  linalg.matmul ins(%a, %b : memref<5x6xf32, strided<[16, 1], offset: 2>>, memref<6x7xf32, strided<[16, 1], offset: 2>>) outs(%c : memref<5x7xf32, strided<[16, 1], offset: 2>>)
  return
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    transform.foreach %op : !op {
    ^bb0(%one: !op):
      %tile, %tile_loops:3 = transform.structured.tile_using_for %one tile_sizes [2, 3, 4] : (!op) -> (!op, !op, !op, !op)
    }
    transform.yield
  }
}
