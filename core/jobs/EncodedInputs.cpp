#include "core/jobs/EncodedInputs.h"

#include "core/jobs/FileDescriptor.h"

#include "llvm/ADT/STLExtras.h"

namespace tlsp {

using Seals = std::vector<std::pair<FileId, SourceText::Seal>>;

EncodedInputs::EncodedInputs(Inputs inputs) {
  Seals seals;
  for (auto [id, file] : llvm::enumerate(inputs.files)) {
    if (file.sharedText()->descriptor() < 0 || sealed.size() == kMostSealedTexts)
      continue;
    seals.emplace_back(id, sealed.emplace_back(file.sharedText())->describeSeal());
    file = SourceFile(file.path(), "");
  }
  bytes = wire::encode(inputs, seals);
}

std::optional<Inputs> EncodedInputs::decode(wire::Reader &reader,
                                            const std::vector<int> &descriptors,
                                            const Inputs &earlier) {
  auto inputs = reader.read<Inputs>();
  auto seals = reader.read<Seals>();
  for (auto [entry, descriptor] : llvm::zip_equal(seals, descriptors)) {
    auto &[id, seal] = entry;
    FileDescriptor memory(descriptor);
    bool isMapped =
        id < earlier.files.size() && earlier.files[id].sharedText()->sealId() == seal.id;
    std::shared_ptr<const SourceText> text =
        isMapped ? earlier.files[id].sharedText() : SourceText::map(memory.get(), std::move(seal));
    if (!text)
      return std::nullopt;
    inputs.files[id] = SourceFile(std::move(text), inputs.files[id].path());
  }
  return inputs;
}

} // namespace tlsp
