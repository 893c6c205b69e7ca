#pragma once

#include "core/project/SettingsLayer.h"
#include "core/source/SourceFile.h"

namespace tlsp {

/// What a `.transform-lsp.json` says of one script. Spans lie in `kProjectFileId`.
struct ProjectFileSettings {
  SettingsLayer layer;
  /// About all of the file, the overrides that do not apply included.
  std::vector<Finding> findings;
};

/// Both paths are absolute.
ProjectFileSettings readProjectFile(const SourceFile &file, const std::string &scriptPath);

/// `*` and `?` stay inside a folder and `**` spans any number of them. A glob without a slash
/// matches at any depth, and one that matches a folder matches all below it.
/// No value if the glob is malformed.
std::optional<bool> matchesGlob(std::string_view glob, std::string_view relativePath);

} // namespace tlsp
