#include "test/support/Processes.h"

#include <algorithm>
#include <cerrno>
#include <filesystem>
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

std::vector<pid_t> processesOf(const std::string &program) {
  std::vector<pid_t> found;
  for (const auto &entry : std::filesystem::directory_iterator("/proc")) {
    std::string name = entry.path().filename();
    std::string first;
    if (std::isdigit(name.front()) != 0 &&
        std::getline(std::ifstream(entry.path() / "cmdline"), first, '\0') && first == program)
      found.push_back(std::stoi(name));
  }
  return found;
}

bool awaitExitOfAll(const std::string &program) {
  for (std::vector<pid_t> left; !(left = processesOf(program)).empty();)
    if (!std::ranges::all_of(left, awaitExit))
      return false;
  return true;
}

std::string statusOf(pid_t pid, const std::string &field) {
  std::ifstream status("/proc/" + std::to_string(pid) + "/status");
  for (std::string line; std::getline(status, line);)
    if (line.starts_with(field + ":"))
      return line.substr(line.find_first_not_of(" \t", field.size() + 1));
  return {};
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
