#pragma once

#include "core/catalog/Catalog.h"
#include "core/syntax/Outline.h"

namespace tlsp {

/// The dialect whose ops need no prefix in a region, or at the top level for kNoId; mostly empty.
std::string defaultDialectIn(const Catalog &catalog, const Outline &outline, RegionId region);
/// The op of a statement, also one that is written without its dialect; null if there is none.
const OpInfo *opOf(const Catalog &catalog, const Outline &outline, const Statement &statement);

} // namespace tlsp
