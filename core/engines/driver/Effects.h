#pragma once

#include "core/engines/driver/DriverCall.h"
#include "core/ir/Program.h"
#include "core/trace/DriverFacts.h"

namespace tlsp {

/// Has each statement that we cannot read consume what the driver's op does. With a `host`, the
/// driver is asked about those that `facts` lacks, all in one run.
void applyDriverEffects(Program &program, DriverFacts &facts, DriverHost *host);

} // namespace tlsp
