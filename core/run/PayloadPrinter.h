#pragma once

#include "core/ir/Program.h"
#include "core/run/PayloadTable.h"
#include "core/run/RenderedPayload.h"

namespace tlsp {

/// Prints the payload as it is now, and leaves it as it is.
RenderedPayload printPayload(const Program &program, const PayloadTable &table, RenderStyle style);

} // namespace tlsp
