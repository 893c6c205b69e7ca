#pragma once

#include "core/syntax/Outline.h"

namespace tlsp {

/// The first template placeholder in a part of the file, comments aside: `${X}`, `$X`, `@X@`,
/// `{{x}}` or `{% ... %}`.
std::optional<Range> findPlaceholder(const Outline &outline, Range part);

} // namespace tlsp
