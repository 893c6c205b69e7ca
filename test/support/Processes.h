#pragma once

#include <sys/types.h>
#include <vector>

namespace tlsp::test {

std::vector<pid_t> childrenOf(pid_t parent);
/// Children first, then theirs.
std::vector<pid_t> descendantsOf(pid_t parent);
/// Blocks until the process has ended. Returns false if it has not after a minute.
bool awaitExit(pid_t pid);

} // namespace tlsp::test
