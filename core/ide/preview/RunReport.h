#pragma once

#include "core/ide/FileView.h"

/// How a run went, for a status bar, a lens and the margins.
namespace tlsp {

/// The steps that the author wrote, so without the entry point itself.
std::size_t countSteps(const SectionAnalysis &section);
/// "applied 38 steps in 90 ms", "failed at line 77", or why there is no run.
std::string describeRun(const LatestAnalysis &latest, const SectionAnalysis &section);
/// The same for a whole file: its only run, else the first that failed, else how many applied.
std::string describeRuns(const LatestAnalysis &latest);

struct EntryPoint {
  std::string name;
  Range range;
  bool selected = false;
};
/// The named sequences that have a body. `configured` is the entry point of the settings.
std::vector<EntryPoint> entryPoints(const Names &names, std::string_view configured);

struct RunLens {
  Range range;
  std::string title;
};
/// One on the entry point of each section that has one.
std::vector<RunLens> runLenses(const FileView &view, std::string_view configuredEntry);

struct Decorations {
  struct Executed {
    Range range;
    StepOutcome outcome = StepOutcome::Success;
    std::uint32_t count = 0;
  };
  std::vector<Range> deadHandles;
  std::vector<Range> consumed;
  /// The op name of each statement that ran, with the worst outcome of its executions.
  std::vector<Executed> executed;
};
Decorations decorations(const FileView &view);

} // namespace tlsp
