#pragma once

#include "server/cli/Report.h"

#include <nlohmann/json.hpp>

namespace tlsp::cli {

using Json = nlohmann::ordered_json;

/// One document and a line feed. Bytes that are not UTF-8 become U+FFFD.
std::string dump(const Json &document);
Json rangeJson(const Place &place);
Json locationJson(const Project &project, Span span);
Json timingJson(const execute::Timing &timing);
Json runsJson(const FileReport &file);

} // namespace tlsp::cli
