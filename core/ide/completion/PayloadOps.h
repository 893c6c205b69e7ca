#pragma once

#include "core/ide/FileView.h"

namespace tlsp {

/// The ops in the payload when the run first gets to `offset` in `region`, most frequent first.
/// Without a run, those that the file's own payload spells out.
std::vector<NameCount> payloadOpsAt(const FileView &view, RegionId region, Offset offset);

} // namespace tlsp
