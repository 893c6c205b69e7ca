#include "Acme.h"

#include "transform-lsp/Main.h"

int main(int argc, char **argv) {
  mlir::DialectRegistry registry;
  acme::registerDialect(registry);
  acme::registerPasses();
  return tlsp::transformLspMain(argc, argv, registry);
}
