#pragma once

#include "core/findings/Finding.h"
#include "core/project/Project.h"

#include <optional>
#include <string>
#include <vector>

namespace tlsp {

/// Relates each finding, and each of its notes, to the places that its op's `loc(...)` names.
void addOrigins(const Project &project, std::vector<Finding> &findings);

/// The absolute path of the regular file that a location in the file `from` names. A relative path
/// starts at the folder of `from`, at one above it, or at the working folder.
std::optional<std::string> findOriginFile(const std::string &written, const std::string &from);

} // namespace tlsp
