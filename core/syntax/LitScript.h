#pragma once

#include "core/syntax/Outline.h"
#include "core/syntax/Shell.h"

namespace tlsp {

/// The pipelines of a file's `RUN:` lines, as lit would make them; nothing is executed. All of
/// lit's names for the file become `%s`, and those for its folder `%S`. A line with `%if` is given
/// as it is without the features that it asks for, and then as it is with them.
std::vector<ShellPipeline> readLitScript(const Outline &outline);

} // namespace tlsp
