// For --load-dialect-plugin and --load-pass-plugin, of transform-lsp and of mlir-opt alike.

#include "Acme.h"

#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "mlir/Tools/Plugins/PassPlugin.h"

extern "C" mlir::DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "acme", "1",
          [](mlir::DialectRegistry *registry) { acme::registerDialect(*registry); }};
}

extern "C" mlir::PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "acme", "1", acme::registerPasses};
}
