#pragma once

#include "core/project/Project.h"
#include "core/project/SettingsLayer.h"

namespace tlsp {

inline constexpr std::string_view kSettingsCommentMark = "transform-lsp:";

struct IgnoredRule {
  std::string rule;
  /// Findings that start here are silenced.
  Range range;
};

/// What the `// transform-lsp: key=value ...` comments of one file say.
struct SettingsComments {
  SettingsLayer layer;
  /// See `Project::runDemand`.
  std::optional<Range> runDemand;

  /// By name: the `NAME=VALUE` of its last `define`, without quotes.
  std::map<std::string, Range> defines;
  std::vector<IgnoredRule> ignored;
  std::vector<PathLink> links;
  std::vector<Finding> findings;
};

SettingsComments readSettingsComments(const Outline &outline);

} // namespace tlsp
