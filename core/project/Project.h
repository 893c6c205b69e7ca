#pragma once

#include "core/project/Inputs.h"
#include "core/project/Overrides.h"
#include "core/syntax/Outline.h"

#include <functional>

namespace tlsp {

inline constexpr std::string_view kProjectFileName = ".transform-lsp.json";

/// A file or folder that a settings comment or a RUN line of the main file names.
struct PathLink {
  Range range;
  /// Absolute. It may not exist.
  std::string path;
  bool operator==(const PathLink &) const = default;
};

/// A file with all that applies to it, as the front process holds it.
struct Project {
  std::shared_ptr<const Outline> outline;
  /// The main file keeps the path that it came with; the others have absolute paths.
  Inputs inputs;
  /// Mistakes in the settings themselves.
  std::vector<Finding> findings = {};
  /// The absolute paths of the other files and folders that were looked for, found or not.
  std::vector<std::string> dependencies = {};
  std::vector<PathLink> links = {};
  /// Whether the settings are those of a RUN line that checks the `expected-*` comments, and
  /// nothing else on that line could produce a diagnostic.
  bool verifiesDiagnostics = false;
  /// `--verify-diagnostics=only-expected`: other diagnostics do not fail the test.
  bool onlyExpected = false;
  /// The `run=true` or `payload=` of a comment.
  std::optional<Range> runDemand = {};
  /// A `*-opt` other than upstream's that the RUN line names, to offer as the driver.
  std::string otherDriver = {};

  /// Whether creating, changing or deleting this absolute path calls for opening it again.
  bool dependsOn(const std::string &path) const;
};

/// The text of an open document by its absolute path; it wins over the disk.
using Overlay = std::function<std::optional<SourceFile>(const std::string &path)>;

/// Merges the settings for the outlined file and reads the files that they name. It never fails:
/// what is wrong becomes a finding. A file whose path is empty lies in no folder.
Project openProject(std::shared_ptr<const Outline> outline, const Overrides &overrides = {},
                    const Overlay &overlay = {});

} // namespace tlsp
