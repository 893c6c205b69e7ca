#pragma once

#include "core/findings/Finding.h"
#include "core/syntax/Outline.h"

namespace tlsp {

/// The markers at which `--split-input-file` would leave text that cannot be parsed.
std::vector<Finding> checkSplitMarkers(const Outline &outline);

/// The sections of a payload file; empty if it is all one. `marker` is that of the RUN line which
/// names the file, empty if the line splits nothing. Without such a line the file decides.
std::vector<Range> splitPayload(const SourceFile &file, const std::optional<std::string> &marker);

} // namespace tlsp
