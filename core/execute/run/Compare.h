#pragma once

#include "core/execute/Queries.h"
#include "core/execute/run/Runtime.h"
#include "core/project/Settings.h"

#include "llvm/ADT/STLFunctionalExtras.h"

namespace tlsp::execute {

FreshMemory freshMemoryOf(Distribution distribution);
/// `limit` is `OutOfTime` or `OutOfMemory`.
std::string describeLimit(Fault::Kind limit, const Limits &limits);

/// `restartClock` gives the process the time limit of one run from now on.
Comparison compare(const CompareQuery &query, const Settings &settings,
                   llvm::function_ref<void()> restartClock);

} // namespace tlsp::execute
