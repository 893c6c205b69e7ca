#pragma once

#include "core/project/PassLine.h"
#include "core/project/Project.h"
#include "core/project/SettingsLayer.h"

namespace tlsp {

/// Who is to reproduce a RUN line, and for which file.
struct RunLineReading {
  /// Further programs that behave as `mlir-opt` does.
  std::vector<std::string> drivers = {};
  /// The `programName` of the user's driver; empty for the built-in engine.
  std::string driver = {};
  /// If set, only lines count that run this script, which is absolute, on another file.
  std::string script = {};
};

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
  std::string otherDriver = {};
  /// From all RUN lines.
  std::vector<PathLink> links;

  /// Whether it runs a script at all, with the file as payload or as script.
  bool interprets = false;
  /// Whether its program is the user's driver.
  bool isForDriver = false;
  /// Whether its input is also named as the script.
  bool readsScriptTwice = false;
  /// What it says that `layer` does not. Nothing in it has been checked for harm.
  PassLine line = {};
  std::string irdlFile = {};
};

RunLineSettings readRunLines(const Outline &outline, const RunLineReading &reading);

} // namespace tlsp
