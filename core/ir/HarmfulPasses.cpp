#include "core/ir/HarmfulPasses.h"

#include "mlir/IR/MLIRContext.h"
#include "mlir/Pass/Pass.h"
#include "llvm/ADT/StringSwitch.h"

namespace tlsp {

static llvm::StringRef harmOf(llvm::StringRef pass) {
  return llvm::StringSwitch<llvm::StringRef>(pass)
      .Case("snapshot-op-locations", "write a file")
      .Case("gpu-module-to-binary", "write files and start programs")
      .Default("");
}

void refuseHarmfulPasses(mlir::MLIRContext &context, void (*refuse)(const std::string &attempt)) {
  context.registerActionHandler(
      [refuse](llvm::function_ref<void()> perform, const mlir::tracing::Action &action) {
        if (const auto *execution = llvm::dyn_cast<mlir::PassExecutionAction>(&action)) {
          llvm::StringRef name = execution->getPass().getArgument();
          if (llvm::StringRef harm = harmOf(name); !harm.empty())
            refuse((harm + " with the pass " + name).str());
        }
        perform();
      });
}

} // namespace tlsp
