#pragma once

#include "core/ide/FileView.h"
#include "core/ide/Markup.h"

namespace tlsp {

/// A handle's state, aliases and payload at this mention, and where it dies. Empty if the mention
/// is of no known handle.
Markup describeHandle(const FileView &view, const Mention &mention);

} // namespace tlsp
