#pragma once

#include <source_location>
#include <stdexcept>
#include <string>

namespace tlsp {

/// States what a caller has to make sure of. Unlike `assert` it is on in every build, since NDEBUG
/// has to match MLIR's. A breach fails one request or one job, not the server.
inline void precondition(bool holds, const char *what,
                         std::source_location where = std::source_location::current()) {
  if (!holds)
    throw std::logic_error(std::string(where.function_name()) + " requires that " + what);
}

} // namespace tlsp
