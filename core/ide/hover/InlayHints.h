#pragma once

#include "core/ide/FileView.h"

namespace tlsp {

struct InlayHint {
  enum class Kind : std::uint8_t {
    /// What a result or an argument holds.
    Holds,
    /// An operand that its op consumes.
    Consumed,
    /// The other handles that a step kills.
    Invalidates,
    /// A step that left the payload as it was.
    Unchanged,
  };
  Kind kind = Kind::Holds;
  Offset offset = 0;
  std::string label;
  std::string tooltip;
};

/// The hints that lie in `range`, in text order. Those of an outdated trace stand in only while the
/// next run is to come.
std::vector<InlayHint> inlayHints(const FileView &view, Range range);

} // namespace tlsp
