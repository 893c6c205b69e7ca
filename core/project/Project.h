#pragma once

#include "core/project/Inputs.h"
#include "core/syntax/Outline.h"

namespace tlsp {

/// A file with all that applies to it, as the front process holds it.
struct Project {
  std::shared_ptr<const Outline> outline;
  Inputs inputs;
  /// Mistakes in the settings themselves.
  std::vector<Finding> findings = {};
};

} // namespace tlsp
