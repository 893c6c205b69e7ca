#pragma once

#include "core/project/Inputs.h"

namespace tlsp {

/// Whether the two differ in nothing but the text of their files.
bool haveSameSetup(const Inputs &a, const Inputs &b);
/// Whether they differ in the text of the main file at most.
bool haveSameSurroundings(const Inputs &a, const Inputs &b);

} // namespace tlsp
