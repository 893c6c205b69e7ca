#pragma once

#include "core/query/Answers.h"

namespace tlsp {

/// Reads the project's `.td` files, so that loading knows the effects of their ops. Returns a
/// finding if any cannot be read.
std::optional<Finding> learnProjectOps(JobContext &job);

} // namespace tlsp
