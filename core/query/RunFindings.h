#pragma once

#include "core/project/Project.h"
#include "core/query/Analysis.h"

namespace tlsp {

/// Where a report on a section's run points: the statement that ended it, else the entry point,
/// else the first script.
Span placeOfRun(const Project &project, const SectionAnalysis &section);

/// What is wrong with a script's not being run: the settings asked for a run that cannot happen,
/// or `not-run` is turned on. `found` are the findings of the analysis.
std::optional<Finding> checkRunHappened(const Project &project, const SectionAnalysis &section,
                                        std::span<const Finding> found);

} // namespace tlsp
