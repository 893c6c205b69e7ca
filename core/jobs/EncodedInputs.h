#pragma once

#include "core/jobs/Wire.h"
#include "core/project/Inputs.h"

namespace tlsp {

inline constexpr std::size_t kMostSealedTexts = 8;

/// `Inputs` on their way to jobs. A sealed text goes as a descriptor, and so is never copied.
struct EncodedInputs {
  explicit EncodedInputs(Inputs inputs);

  /// Closes the descriptors. It maps no text again that `earlier` has. No value if the system
  /// refuses the memory.
  static std::optional<Inputs> decode(wire::Reader &reader, const std::vector<int> &descriptors,
                                      const Inputs &earlier);

  std::string bytes;
  std::vector<std::shared_ptr<const SourceText>> sealed;
};

} // namespace tlsp
