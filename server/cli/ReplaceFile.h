#pragma once

#include "core/project/Files.h"

namespace tlsp::cli {

/// Gives a file new text in one step, keeping its encoding, permissions, owner and any symbolic
/// link to it. Throws `Failure` and leaves it alone if it is read-only or has changed since it was
/// read.
void replaceFile(const DecodedFile &original, std::string_view text);

} // namespace tlsp::cli
