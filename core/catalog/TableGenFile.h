#pragma once

#include "core/catalog/Catalog.h"

namespace tlsp {

struct TableGenFile {
  /// What it defines, with what the files that it includes define.
  Catalog catalog;
  /// Why it could not be read, with the place; empty if it could.
  std::string error;
  /// The paths of the files that it includes.
  std::vector<std::string> included;
};

/// Parses a `.td` file; its own folder is searched for includes last.
/// TableGen keeps global state, so the front process must not call this.
TableGenFile readTableGenFile(const std::string &path, std::vector<std::string> includeDirs);

} // namespace tlsp
