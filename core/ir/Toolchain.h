#pragma once

#include <functional>
#include <string>
#include <vector>

namespace mlir {
class DialectRegistry;
} // namespace mlir

namespace tlsp {

/// The dialects and passes to offer beside upstream's. Only the warm process loads them.
struct Toolchain {
  std::function<void(mlir::DialectRegistry &)> addDialects;
  std::vector<std::string> dialectPlugins;
  std::vector<std::string> passPlugins;
};

} // namespace tlsp
