#pragma once

#include "core/project/PassLine.h"

namespace tlsp {

/// Takes out of a line that a document wrote whatever could make a driver load code or write a
/// file, and the flags that only serve a test. Gives the passes among what it took out.
std::vector<std::string> dropHarmfulArguments(PassLine &line);

} // namespace tlsp
