#pragma once

#include "core/engines/driver/DriverCall.h"
#include "core/project/Settings.h"

namespace tlsp {

/// Runs a driver, confined and limited, and waits for it. Its files lie in memory, so there is
/// nothing to clean up. If `job` becomes readable, which means closed, the driver is killed.
DriverOutput runDriver(const std::string &program, const DriverCall &call, const Limits &limits,
                       int job);

} // namespace tlsp
