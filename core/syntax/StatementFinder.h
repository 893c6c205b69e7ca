#pragma once

#include "core/syntax/Outline.h"

namespace tlsp {

/// Fills in the statements, regions and depth of an outline that has its tokens.
void findStatements(Outline &outline, const std::vector<Range> &rulers);

} // namespace tlsp
