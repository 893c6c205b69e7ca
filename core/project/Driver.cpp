#include "core/project/Driver.h"

#include "core/project/Files.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"

namespace tlsp {

DriverCommand makeDriverCommand(const Overrides &overrides, const Inputs &inputs) {
  llvm::ErrorOr<std::string> found = llvm::sys::findProgramByName(overrides.driver);
  DriverCommand command{llvm::sys::path::filename(overrides.driver).str(),
                        found ? absolutePath(*found) : "",
                        {fileSlot(inputs.payload.value_or(kMainFile))}};
  std::vector<std::string> libraries;
  if (inputs.payload)
    libraries.push_back(fileSlot(kMainFile));
  for (FileId library : inputs.libraries)
    libraries.push_back(fileSlot(library));
  if (!libraries.empty())
    command.arguments.push_back("--transform-preload-library=transform-library-paths=" +
                                llvm::join(libraries, ","));
  command.arguments.push_back("--transform-interpreter=entry-point=" + inputs.settings.entryName());
  return command;
}

} // namespace tlsp
