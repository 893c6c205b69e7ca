#pragma once

#include "core/execute/Queries.h"

namespace mlir {
class MLIRContext;
} // namespace mlir

namespace tlsp::execute {

Reproducer writeReproducer(mlir::MLIRContext &context, const ReproducerQuery &query,
                           std::uint32_t seed);

} // namespace tlsp::execute
