#pragma once

#include "core/catalog/Catalog.h"

namespace mlir {
class MLIRContext;

} // namespace mlir

namespace tlsp {

/// Adds the ops that the context has and the catalog lacks, and asks each transform op for its
/// effects. The passes become those that are registered. For jobs only.
void addRegistered(Catalog &catalog, mlir::MLIRContext &context);

/// Whether upstream's op of this name consumes its first operand, for a `statement` that cannot be
/// asked since it does not parse or verify. For jobs only.
bool consumesTarget(mlir::MLIRContext &context, std::string_view opName,
                    std::string_view statement);

/// The registered passes and pipelines, with what `documented` knows of them. For jobs only.
std::vector<PassInfo> registeredPasses(const Catalog &documented);

} // namespace tlsp
