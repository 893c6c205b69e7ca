#pragma once

#include "core/syntax/Outline.h"

#include <set>

namespace tlsp {

/// Names are spelled as in the text, with their `@`.
struct SequenceNames {
  /// Named sequences that have a body.
  std::set<std::string> defined;
  /// What `include`, `foreach_match` and `collect_matching` refer to.
  std::set<std::string> used;
};

SequenceNames sequenceNamesOf(const Outline &outline);

} // namespace tlsp
