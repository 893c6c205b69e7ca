#pragma once

#include "core/project/Overrides.h"
#include "server/lsp/Connection.h"

namespace tlsp::lsp {

enum class RunWhen : std::uint8_t { OnType, OnSave, Never };

/// The section `transformLsp` of the editor's settings; docs/protocol.md describes each.
struct EditorSettings {
  Overrides overrides;
  RunWhen run = RunWhen::OnType;
  std::chrono::milliseconds debounce{120};
  bool hintResults = true;
  bool hintConsumed = true;
  bool hintInvalidated = true;
  bool codeLens = true;
  bool verifiesOnSave = false;
  bool operator==(const EditorSettings &) const = default;
};

/// What is known of the driver before any setting is read.
struct DriverDefaults {
  /// From the server's command line.
  std::string program = {};
  std::string arguments = {};
  /// Whether a relative path may name a program of the folder.
  bool trustsFolder = true;
};

/// Relative paths start at `folder`. A wrong value keeps its default and adds to `problems`.
EditorSettings readEditorSettings(const Json &section, const std::string &folder,
                                  const DriverDefaults &driver, std::vector<std::string> &problems);

} // namespace tlsp::lsp
