#pragma once

#include "core/lifetime/Handles.h"
#include "core/ops/KnownOps.h"

namespace tlsp::lifetime {

/// What the results of a step hold, given where each lies.
std::vector<Contents> placeResults(mlir::Operation *op, Handles &handles,
                                   const std::vector<Placement> &placements);

} // namespace tlsp::lifetime
