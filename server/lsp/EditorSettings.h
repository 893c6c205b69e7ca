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
  bool operator==(const EditorSettings &) const = default;
};

/// Relative paths start at `folder`. A wrong value keeps its default and adds to `problems`.
EditorSettings readEditorSettings(const Json &section, const std::string &folder,
                                  std::vector<std::string> &problems);

} // namespace tlsp::lsp
