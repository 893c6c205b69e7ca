#pragma once

#include "core/project/Project.h"
#include "core/query/Analysis.h"

namespace tlsp {

/// What the user is shown, sorted by file and place: the findings of the analysis and of the
/// settings, with severities, `ignore=` and `expected-*` comments applied, and no more than
/// the policy allows. Those on generated ops are related to where these come from.
std::vector<Finding> finalFindings(const Project &project, const Analysis &analysis);

} // namespace tlsp
