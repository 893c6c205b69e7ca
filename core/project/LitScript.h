#pragma once

#include "core/syntax/Outline.h"

namespace tlsp {

/// One word of a shell command, without its quotes.
struct ShellWord {
  std::string text;
  /// Where each byte of `text` lies in the file.
  std::vector<Offset> offsets;

  /// `part` is a non-empty view into `text`.
  Range rangeOf(std::string_view part) const;
};

/// A program and its arguments. A file redirected to its input counts as an argument; other
/// redirections are dropped.
using ShellCommand = std::vector<ShellWord>;
/// Commands joined by `|`; none of them is empty.
using ShellPipeline = std::vector<ShellCommand>;

/// The pipelines of a file's `// RUN:` lines, with continued lines joined and the names of
/// `DEFINE:` lines expanded. Nothing is executed.
std::vector<ShellPipeline> readLitScript(const Outline &outline);

} // namespace tlsp
