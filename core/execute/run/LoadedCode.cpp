#include "core/execute/run/LoadedCode.h"

#include "core/execute/Queries.h"
#include "core/execute/run/Runtime.h"

#include "llvm/ExecutionEngine/RuntimeDyld.h"
#include "llvm/Object/ObjectFile.h"

#include <bit>

namespace tlsp::execute {
namespace {

/// Its base class would search the whole process for symbols.
class ClosedMemoryManager final : public llvm::SectionMemoryManager {
public:
  std::uint64_t getSymbolAddress(const std::string &name) override {
    void *address = findRuntimeSymbol(name);
    if (!address)
      missing = name;
    // The linker would end the process on a null.
    return address ? std::bit_cast<std::uint64_t>(address) : 1;
  }
  /// Nothing unwinds through the code.
  void registerEHFrames(std::uint8_t *, std::uint64_t, std::size_t) override {}

  std::string missing;
};

} // namespace

llvm::Expected<LoadedCode> LoadedCode::load(llvm::StringRef object) {
  auto file = llvm::object::ObjectFile::createObjectFile({object, "function"});
  if (!file)
    return file.takeError();
  auto memory = std::make_unique<ClosedMemoryManager>();
  llvm::RuntimeDyld linker(*memory, *memory);
  linker.loadObject(**file);
  linker.finalizeWithMemoryManagerLocking();
  if (!memory->missing.empty())
    return llvm::createStringError("it needs the external symbol " + memory->missing);
  if (linker.hasError())
    return llvm::createStringError("it cannot be linked: " + linker.getErrorString());
  LoadedCode code;
  code.entry = std::bit_cast<Entry>(linker.getSymbol(kEntrySymbol).getAddress());
  code.memory = std::move(memory);
  return code;
}

} // namespace tlsp::execute
