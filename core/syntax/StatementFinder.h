#pragma once

#include "core/syntax/EarlierOutline.h"

namespace tlsp {

/// Fills in the statements, regions and depth of an outline that has its tokens. `earlier` may be
/// null.
void findStatements(Outline &outline, const std::vector<Range> &rulers, EarlierOutline *earlier);

} // namespace tlsp
