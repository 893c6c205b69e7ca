#pragma once

#include "core/ir/Program.h"
#include "core/trace/Trace.h"

namespace tlsp {

/// If something kept the run from starting or ending, ends its reason with what the
/// author can do. That takes in every obstacle of the file, not only the one that the reason names.
void addNextStep(const Program &program, RunSummary &run);

} // namespace tlsp
