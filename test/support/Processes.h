#pragma once

#include <string>
#include <sys/types.h>
#include <vector>

namespace tlsp::test {

std::vector<pid_t> childrenOf(pid_t parent);
/// Children first, then theirs.
std::vector<pid_t> descendantsOf(pid_t parent);
/// The living processes that were started by this path, and their forks, whoever their parent is.
std::vector<pid_t> processesOf(const std::string &program);
/// Blocks until there is none of those. Returns false if one has not ended after a minute.
bool awaitExitOfAll(const std::string &program);
/// A line of /proc/PID/status, without its name; empty if the process is gone.
std::string statusOf(pid_t pid, const std::string &field);
/// Blocks until the process has ended. Returns false if it has not after a minute.
bool awaitExit(pid_t pid);

} // namespace tlsp::test
