#pragma once

#include "core/ide/navigation/References.h"

namespace tlsp {

struct FileEdits {
  SourceFile file;
  std::vector<TextEdit> edits;
};

struct Renaming {
  std::vector<FileEdits> files;
  /// Why it cannot be done, as a sentence; then there are no edits.
  std::string refusal;
};

/// Why the name cannot be renamed everywhere; empty if it can.
std::string whyNotRenamable(const References &references, const Mention &mention);

/// `newName` may come with or without its sigil. A name that is taken is refused.
Renaming renameAll(const References &references, const Mention &mention, std::string_view newName);

} // namespace tlsp
