#include "core/project/Interpreters.h"

#include "llvm/ADT/STLExtras.h"

#include <algorithm>
#include <array>

namespace tlsp {

static constexpr auto kInterpreters = std::to_array<Interpreter>({
    {.name = kUpstreamInterpreter, .takesEntry = true},
    {.name = "iree-transform-dialect-interpreter",
     .scriptOption = "library-file-name",
     .takesEntry = true},
    {.name = "iree-preprocessing-transform-interpreter",
     .scriptOption = "transform-spec-path",
     .needsFile = true},
    {.name = "iree-preprocessing-transform-spec-filename", .isFlag = true, .needsFile = true},
    {.name = "iree-codegen-transform-dialect-library",
     .defaultEntry = "__kernel_config",
     .isFlag = true,
     .takesEntry = true,
     .needsFile = true,
     .runsOnParts = true},
    {.name = "iree-codegen-tuning-spec-path",
     .defaultEntry = "__kernel_config",
     .isFlag = true,
     .needsFile = true,
     .runsOnParts = true},
    {.name = "iree-codegen-materialize-tuning-specs",
     .scriptOption = "tuning-spec-path",
     .defaultEntry = "__kernel_config",
     .needsFile = true,
     .runsOnParts = true},
    {.name = "air-transform",
     .scriptOption = "filename",
     .needsFile = true,
     .copiesScript = true,
     .expensiveChecks = false},
    {.name = "disc-transform-dialect-interpreter",
     .scriptOption = "transform-file-name",
     .copiesScript = true,
     .expensiveChecks = false},
});

const Interpreter &upstreamInterpreter() { return kInterpreters.front(); }

const Interpreter *findInterpreter(llvm::StringRef name) {
  static constexpr Interpreter kUnlisted;
  if (const auto *found = std::ranges::find(kInterpreters, name, &Interpreter::name);
      found != kInterpreters.end())
    return found;
  bool soundsLikeOne = name.contains("apply-transform") ||
                       (name.contains("transform") && name.ends_with("interpreter"));
  return soundsLikeOne ? &kUnlisted : nullptr;
}

bool isScriptOption(llvm::StringRef name) {
  return name == kPreloadOption ||
         (!name.empty() && llvm::any_of(kInterpreters, [&](const Interpreter &interpreter) {
           return interpreter.scriptOption == name;
         }));
}

} // namespace tlsp
