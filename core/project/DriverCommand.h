#pragma once

#include "core/source/Range.h"

#include <string>
#include <vector>

namespace tlsp {

/// How to start the project's own `*-opt`. No shell reads any of it.
struct DriverCommand {
  /// As the user named it, for messages.
  std::string name;
  /// Absolute; empty if there is no such program.
  std::string path;
  /// They run the script, and print the result on standard output. Each input stands in them as
  /// its `fileSlot`; for a file with sections, that is one section.
  std::vector<std::string> arguments;
  /// Those of them that it needs just to read a file, such as the user's own
  /// `--load-dialect-plugin`.
  std::vector<std::string> readingArguments;
  /// Whether they start upstream's interpreter pass, whose way to find the entry point we know.
  bool usesUpstreamEntry = true;

  bool operator==(const DriverCommand &) const = default;
};

inline std::string fileSlot(FileId file) { return "{file " + std::to_string(file) + "}"; }

} // namespace tlsp
