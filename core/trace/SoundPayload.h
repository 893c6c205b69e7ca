#pragma once

#include "core/source/Range.h"

#include <vector>

namespace tlsp {

/// Stands for a payload that is known to parse and verify. A program loaded with it cannot be run.
struct SoundPayload {
  /// The text of the main file to leave out, in order.
  std::vector<Range> omitted;
  /// `Program::hasPayload`, which for a separate payload file is about that file.
  bool hasOps = false;
};

} // namespace tlsp
