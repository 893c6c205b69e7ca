#pragma once

#include "core/engines/builtin/PayloadTable.h"
#include "core/ir/SourceIndex.h"
#include "core/trace/OpCounts.h"

namespace tlsp {

/// Fills in what a handle holds, describing at most `mostItems` of it. All of it must be alive.
void summarise(Association &association, const Payload &payload, const PayloadTable &table,
               const SourceIndex &source, std::size_t mostItems);

} // namespace tlsp
