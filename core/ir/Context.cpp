#include "core/ir/Context.h"

#include "core/ir/OpaqueOp.h"

#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "mlir/Tools/Plugins/PassPlugin.h"

#include <dlfcn.h>

namespace tlsp {

static llvm::Error pluginError(llvm::StringRef kind, const std::string &path, llvm::Error cause) {
  return llvm::createStringError("cannot load the " + kind + " plugin " + path + ": " +
                                 llvm::toString(std::move(cause)));
}

/// The dynamic loader looks a bare file name up in its own folders, not in the current one.
static std::string asPath(const std::string &file) {
  return file.find('/') == std::string::npos ? "./" + file : file;
}

llvm::Expected<mlir::MLIRContext *> createContext(const Toolchain &toolchain) {
  // A plugin would load a second MLIR beside a statically linked one.
  if ((!toolchain.dialectPlugins.empty() || !toolchain.passPlugins.empty()) &&
      !dlsym(RTLD_DEFAULT, "LLVMGetVersion"))
    return llvm::createStringError(
        "this transform-lsp is self-contained and cannot load plugins; use one from the .deb or "
        "built from source (in VS Code, name it in transformLsp.server.path)");

  mlir::DialectRegistry registry;
  mlir::registerAllDialects(registry);
  mlir::registerAllExtensions(registry);
  mlir::registerAllPasses();
  registerOpaqueOp(registry);
  if (toolchain.dialects)
    toolchain.dialects->appendTo(registry);
  for (const std::string &path : toolchain.dialectPlugins) {
    auto plugin = mlir::DialectPlugin::load(asPath(path));
    if (!plugin)
      return pluginError("dialect", path, plugin.takeError());
    plugin->registerDialectRegistryCallbacks(registry);
  }
  for (const std::string &path : toolchain.passPlugins) {
    auto plugin = mlir::PassPlugin::load(asPath(path));
    if (!plugin)
      return pluginError("pass", path, plugin.takeError());
    plugin->registerPassRegistryCallbacks();
  }

  auto *context = new mlir::MLIRContext(registry, mlir::MLIRContext::Threading::DISABLED);
  context->loadAllAvailableDialects();
  // What we lack is told from the outline; MLIR only has to carry such attributes and types.
  context->allowUnregisteredDialects();
  context->printOpOnDiagnostic(false);
  return context;
}

} // namespace tlsp
