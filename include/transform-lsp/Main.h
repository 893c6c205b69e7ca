#pragma once

namespace mlir {
class DialectRegistry;
} // namespace mlir

namespace tlsp {

/// Runs transform-lsp with these arguments and returns its exit status. The dialects and extensions
/// in `registry` are offered beside upstream's, as are the passes registered before this call.
/// It forks, so call it before starting any thread.
int transformLspMain(int argc, char **argv, const mlir::DialectRegistry &registry);

} // namespace tlsp
