#pragma once

#include "core/execute/Queries.h"
#include "core/project/Settings.h"

#include "llvm/ADT/STLFunctionalExtras.h"

namespace tlsp::execute {

/// `restartClock` gives the process the time limit of one run from now on.
Timings timeInTurns(const TimeQuery &query, const Settings &settings,
                    llvm::function_ref<void()> restartClock);

} // namespace tlsp::execute
