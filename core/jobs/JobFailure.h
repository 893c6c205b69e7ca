#pragma once

#include "core/jobs/JobRunner.h"
#include "core/jobs/JobStatus.h"

namespace tlsp {

/// Says how a job that did not finish ended.
JobError describeFailure(const JobStatus &status, const Inputs &inputs);

/// Adds the finding, and the steps that were running, to what the job sent before it died.
/// Returns the step that it died in, if it was in one.
std::optional<FailedStep> recordFailure(const JobStatus &status, const Project &project,
                                        SectionAnalysis &section, std::vector<Finding> &findings);

} // namespace tlsp
