#pragma once

#include "core/findings/Finding.h"
#include "core/syntax/Outline.h"

namespace tlsp {

/// On a knob, the selection of each other option. On a literal tile size, a knob in its place.
std::vector<Fix> knobActionsAt(const Outline &outline, Offset offset);

} // namespace tlsp
