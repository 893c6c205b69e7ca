#pragma once

#include <string>
#include <vector>

namespace mlir {
class DialectRegistry;
} // namespace mlir

namespace tlsp {

/// The dialects and passes to offer beside upstream's. Only the warm process loads them.
struct Toolchain {
  /// The caller's, from a `main` of their own; may be null.
  const mlir::DialectRegistry *dialects = nullptr;
  std::vector<std::string> dialectPlugins;
  std::vector<std::string> passPlugins;
};

} // namespace tlsp
