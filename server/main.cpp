#include "transform-lsp/Main.h"

#include "mlir/IR/DialectRegistry.h"

int main(int argc, char **argv) {
  return tlsp::transformLspMain(argc, argv, mlir::DialectRegistry());
}
