#pragma once

#include "core/project/Inputs.h"

namespace tlsp {

/// Whether they differ in the text of the main file at most.
bool haveSameSurroundings(const Inputs &a, const Inputs &b);

} // namespace tlsp
