#pragma once

#include "core/jobs/Engine.h"
#include "core/jobs/JobStatus.h"

namespace tlsp {

/// Says how a job that did not finish ended.
JobError describeDeath(const JobStatus &status, const Inputs &inputs);

/// Adds the finding, and the steps that were running, to what the job sent before it died.
void recordDeath(const JobStatus &status, const Project &project, SectionAnalysis &section,
                 std::vector<Finding> &findings);

} // namespace tlsp
