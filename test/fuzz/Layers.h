#pragma once

#include "core/project/Project.h"
#include "core/project/SettingsLayer.h"
#include "test/fuzz/Fuzz.h"

namespace tlsp::fuzz {

/// The readers of settings only compute with paths, so this need not exist.
inline const std::string kScriptPath = "/project/schedules/tile.mlir";

/// What any source of settings says is within the stated bounds, and points into its text.
inline void checkLayer(const SettingsLayer &layer, std::string_view text) {
  auto checkPath = [&](const NamedPath &named) {
    REQUIRE(named.path.empty() || named.path.starts_with('/'));
    REQUIRE(liesIn(named.at.range, text));
  };
  if (layer.payload)
    checkPath(*layer.payload);
  for (const auto *paths : {&layer.libraries, &layer.tablegenFiles, &layer.tablegenIncludes})
    for (const NamedPath &named : paths->value_or(std::vector<NamedPath>{}))
      checkPath(named);
  if (std::optional<double> seconds = layer.timeoutSeconds)
    REQUIRE(*seconds > 0 && *seconds <= kMaxTimeoutSeconds);
  if (std::optional<std::uint64_t> megabytes = layer.memoryMegabytes)
    REQUIRE(*megabytes >= kMinMemoryMegabytes && *megabytes <= kMaxMemoryMegabytes);
  for (const auto &[rule, severity] : layer.severities)
    REQUIRE(isRuleId(rule));
}

inline void checkLinks(const std::vector<PathLink> &links, std::string_view text) {
  for (const PathLink &link : links)
    REQUIRE(liesIn(link.range, text) && link.path.starts_with('/'));
}

} // namespace tlsp::fuzz
