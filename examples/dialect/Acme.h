#pragma once

#include "mlir/IR/DialectRegistry.h"

namespace acme {

/// The `acme` dialect and `transform.acme.make_async`.
void registerDialect(mlir::DialectRegistry &registry);
/// `acme-delay-waits`.
void registerPasses();

} // namespace acme
