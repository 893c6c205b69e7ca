#pragma once

#include "core/trace/Trace.h"

#include <span>

/// Short texts about a run, shared by hover, hints, lenses and the status.
namespace tlsp {

/// "2 × linalg.generic, scf.for": the first `limit` names, then how many are left out.
std::string listCounts(std::span<const NameCount> counts, std::size_t limit);
/// "%a, %b and 3 more".
std::string listNames(std::span<const std::string> names, std::size_t limit);
/// "2 × linalg.generic", "empty" or "= 32".
std::string summarise(const Association &association);
/// "3 ops", "1 value", "2 parameters".
std::string countOfKind(std::size_t count, HandleKind kind);
/// "0.4 ms", "90 ms" or "1.2 s".
std::string formatDuration(std::uint64_t microseconds);

} // namespace tlsp
