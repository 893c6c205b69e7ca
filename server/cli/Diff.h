#pragma once

#include <string>
#include <vector>

namespace tlsp::cli {

/// The hunks of a unified diff with three lines of context, line by line and without line ends.
/// Empty if the texts have the same lines.
std::vector<std::string> unifiedDiff(std::string_view beforeText, std::string_view afterText);

} // namespace tlsp::cli
