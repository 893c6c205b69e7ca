#include "test/support/Processes.h"

#include <cerrno>
#include <fstream>
#include <iterator>
#include <poll.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace tlsp::test {

std::vector<pid_t> childrenOf(pid_t parent) {
  std::string id = std::to_string(parent);
  std::ifstream list("/proc/" + id + "/task/" + id + "/children");
  return {std::istream_iterator<pid_t>(list), {}};
}

std::vector<pid_t> descendantsOf(pid_t parent) {
  std::vector<pid_t> found = childrenOf(parent);
  for (std::size_t next = 0; next < found.size(); ++next)
    for (pid_t child : childrenOf(found[next]))
      found.push_back(child);
  return found;
}

bool awaitExit(pid_t pid) {
  constexpr int kPatienceMilliseconds = 60000;
  pollfd process{static_cast<int>(syscall(SYS_pidfd_open, pid, 0)), POLLIN, 0};
  if (process.fd < 0)
    return errno == ESRCH;
  bool ended = poll(&process, 1, kPatienceMilliseconds) == 1;
  close(process.fd);
  return ended;
}

} // namespace tlsp::test
