#pragma once

#include "llvm/ExecutionEngine/SectionMemoryManager.h"
#include "llvm/Support/Error.h"

namespace tlsp::execute {

/// A `CompiledFunction` in memory, linked against Runtime.h and nothing else. Its globals start
/// with their initial values.
class LoadedCode {
public:
  using Entry = void (*)(std::uint64_t *arguments, std::uint64_t *results);

  static llvm::Expected<LoadedCode> load(llvm::StringRef object);
  Entry entry = nullptr;

private:
  std::unique_ptr<llvm::SectionMemoryManager> memory;
};

} // namespace tlsp::execute
