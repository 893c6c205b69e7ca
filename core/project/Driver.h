#pragma once

#include "core/project/Inputs.h"
#include "core/project/Overrides.h"

namespace tlsp {

/// The command for `overrides.driver`, which is not empty. `inputs` has its files and settings.
DriverCommand makeDriverCommand(const Overrides &overrides, const Inputs &inputs);

} // namespace tlsp
