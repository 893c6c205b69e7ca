#pragma once

#include "server/cli/Session.h"

namespace tlsp::cli {

/// Prints `--trace --matchers`. `analysis` needs its trace.
void printMatchers(Session &session, const std::shared_ptr<const Project> &project,
                   const Analysis &analysis);

} // namespace tlsp::cli
