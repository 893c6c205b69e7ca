#pragma once

#include "core/project/Inputs.h"
#include "core/query/Analysis.h"
#include "core/query/Queries.h"

namespace tlsp {

/// `payload` is in the editor's style, and of a run that `analysis` has the trace of.
LoopNestQuery loopNestQuery(const Inputs &inputs, const Analysis &analysis,
                            RenderedPayload payload);

} // namespace tlsp
