#pragma once

#include <cstdint>

namespace tlsp {

/// What the command line alone decides, so that no document or project file can loosen it.
struct Policy {
  bool sandbox = true;
  /// Of a file that is read from the disk or from standard input.
  std::uint32_t fileMegabytes = 1024;
  /// Of brackets in MLIR text.
  std::uint32_t nesting = 1000;
  /// Of one message from an LSP client.
  std::uint32_t messageMegabytes = 256;
  std::uint32_t jsonDepth = 128;
  /// All that one job prints.
  std::uint32_t outputMegabytes = 256;
  /// For one checked file.
  std::uint32_t findings = 10000;
};

/// The policy of this process. It is set before the first fork, and jobs inherit it.
inline Policy &policy() {
  static Policy current;
  return current;
}

constexpr std::uint64_t bytesIn(std::uint64_t megabytes) { return megabytes << 20U; }

} // namespace tlsp
