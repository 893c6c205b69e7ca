// RUN: air-opt %s -air-transform=filename=%S/failure-under-borrowed-line.mlir
func.func @f() {
  return
}
