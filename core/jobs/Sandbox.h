#pragma once

#include <linux/filter.h>
#include <string>
#include <vector>

namespace tlsp {

/// A seccomp filter that lets a process compute, read files and use the descriptors that it has.
/// Writing a file, starting a program, opening a socket or sending a signal raises SIGSYS; any
/// other call fails. It is compiled once and entered by each job.
class Sandbox {
public:
  /// With `mayFork`, it can also copy itself and give the copy a new job's channels.
  explicit Sandbox(bool mayFork);

  /// Returns false if the kernel offers no such filter.
  bool enter() const;

  /// What a call that raised SIGSYS was meant to do, as in "write a file".
  static std::string describe(int systemCall);
  /// Whether the call is how `abort` ends a process.
  static bool isAbort(int systemCall);

private:
  std::vector<sock_filter> program;
};

} // namespace tlsp
