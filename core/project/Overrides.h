#pragma once

#include "core/project/Settings.h"

#include <map>

namespace tlsp {

/// What the command line or the editor says; it wins over every other source of settings.
/// Empty means not said. Relative paths start at the working folder.
struct Overrides {
  std::string payload = {};
  /// Files or folders.
  std::vector<std::string> libraries = {};
  std::string entryPoint = {};
  std::vector<Binding> bindings = {};
  Defines defines = {};

  /// A `*-opt`, by its path or its name on `PATH`. Nothing in a document can set these two.
  std::string driver = {};
  std::string driverArguments = {};
  /// Whether to run the script even if its RUN lines do not, or cannot be reproduced.
  bool alwaysRun = false;
  /// As in `Settings`.
  bool selectsFirstOptions = false;
  std::optional<double> timeoutSeconds = {};
  std::optional<std::uint64_t> memoryMegabytes = {};
  ExecutionSettings execution = {};
  /// By rule id; no value turns the rule off.
  std::map<std::string, std::optional<Severity>> severities = {};
  bool operator==(const Overrides &) const = default;
};

} // namespace tlsp
