#pragma once

#include "core/source/Range.h"

#include <string>
#include <string_view>
#include <vector>

namespace tlsp {

/// One word of a shell command, without its quotes; or a whole line.
struct ShellWord {
  std::string text;
  /// Where each byte of `text` lies in the file.
  std::vector<Offset> offsets;

  void append(const ShellWord &from, std::size_t begin, std::size_t end);
  /// `part` is a non-empty view into `text`.
  Range rangeOf(std::string_view part) const;
};

/// A program and its arguments. A file redirected to its input counts as an argument; other
/// redirections are dropped.
using ShellCommand = std::vector<ShellWord>;
/// Commands joined by `|`; none of them is empty.
using ShellPipeline = std::vector<ShellCommand>;

void appendPipelines(std::vector<ShellPipeline> &pipelines, const ShellWord &line);

} // namespace tlsp
