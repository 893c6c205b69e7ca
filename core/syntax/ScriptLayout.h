#pragma once

#include "core/syntax/Outline.h"

namespace tlsp {

bool isModule(const Outline &outline, const Statement &statement);

/// Whether the statement is an outermost op of a script, which can be parsed apart from the rest.
bool isScriptRoot(const Outline &outline, const Statement &statement);

/// A section whose scripts can be analysed without reading its payload.
struct SeparablePayload {
  /// The payload's ops, in as few ranges as can be. Modules and aliases are not among them.
  std::vector<Range> ops;
  /// All the text outside the scripts.
  std::vector<Range> outsideScripts;
};

/// No value if scripts and payload are entangled: one lies in an op of the other, or names it.
std::optional<SeparablePayload> separatePayload(const Outline &outline, const Section &section);

} // namespace tlsp
