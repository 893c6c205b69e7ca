#pragma once

#include "core/project/Project.h"
#include "core/project/SettingsLayer.h"

namespace tlsp {

/// What the first RUN line that we can reproduce says or, failing that, the most reporting one.
struct RunLineSettings {
  SettingsLayer layer;
  /// Empty if it is reproduced, or if there is no RUN line.
  std::string noRunReason;
  RunLineFacts facts = {};
  /// Where it splits its input; empty if it does not.
  std::string splitMarker = {};
  /// See `Project`.
  bool verifiesDiagnostics = false;
  bool onlyExpected = false;
  /// From all RUN lines.
  std::vector<PathLink> links;
};

/// `drivers` names further programs that behave as `mlir-opt` does.
RunLineSettings readRunLines(const Outline &outline, const std::vector<std::string> &drivers);

} // namespace tlsp
