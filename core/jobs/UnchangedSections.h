#pragma once

#include "core/project/Project.h"
#include "core/query/Analysis.h"

#include <map>

namespace tlsp {

/// What one job has found.
struct SectionResult {
  SectionAnalysis section;
  std::vector<Finding> findings;
};

/// Remembers the results for the sections of a file, so that an edit of one costs no job for the
/// others.
class UnchangedSections {
public:
  /// Moved to where the section lies now. No value if a job might find something else.
  std::optional<SectionResult> find(const Project &project, std::size_t section, bool run);
  void remember(const Project &project, std::size_t section, bool run, const SectionResult &result);
  void forget(const std::string &path);

private:
  struct Known {
    Inputs inputs;
    std::map<std::size_t, SectionResult> results;
  };
  /// Brings what is known up to the project's text. Null if nothing can be kept for it.
  Known *update(const Project &project, bool run);

  /// By path, and by whether the scripts were run.
  std::map<std::pair<std::string, bool>, Known> files;
};

} // namespace tlsp
