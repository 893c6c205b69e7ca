#pragma once

#include "core/project/Settings.h"
#include "core/source/SourceFile.h"

namespace tlsp {

/// All the text and settings for analysing one file. Jobs get their text from here alone.
struct Inputs {
  /// Indexed by FileId; the first is the file being analysed.
  std::vector<SourceFile> files;
  /// A separate payload, as text or bytecode.
  std::optional<FileId> payload = {};
  std::vector<FileId> libraries = {};
  /// Files beside the script that define a sequence which it includes and lacks. Never linked.
  std::vector<FileId> neighbours = {};
  Settings settings = {};

  const SourceFile &main() const { return files[kMainFile]; }
};

} // namespace tlsp
