#pragma once

#include <csignal>
#include <linux/filter.h>
#include <string_view>
#include <vector>

namespace tlsp {

/// A seccomp filter that lets a process compute, read files and use the descriptors that it has.
/// Changing a file, starting a program, opening a socket or sending a signal raises SIGSYS; any
/// other call fails. It is compiled once and entered by each job.
class Sandbox {
public:
  /// With `mayFork`, it can also copy itself and give the copy a new job's channels.
  explicit Sandbox(bool mayFork);

  /// Whether the kernel has seccomp filters, and lets this process use them.
  static bool isOffered();
  /// Returns false, and sets `errno`, if the kernel refuses.
  bool enter() const;

  /// What a call that raised SIGSYS was meant to do, as in "write a file".
  static std::string_view describe(int systemCall);
  /// Whether the call is how `abort` ends a process. Takes the arguments of the signal's handler.
  static bool isAbort(const siginfo_t &info, const void *context);

private:
  std::vector<sock_filter> program;
};

/// For a job that executes the payload, before it enters the sandbox: no call that takes a path
/// succeeds. Returns false, and sets `errno`, if the kernel refuses.
bool forbidOpeningFiles();

/// Keeps this process, the program that it becomes and that one's children from changing a file,
/// opening a socket, reaching another process or leaving their process group. A driver's needs are
/// not known, so all other calls are allowed. Returns false, and sets `errno`, if the kernel
/// refuses.
bool confineDriver();

/// What to tell the user if the sandbox is wanted and not offered; otherwise empty.
std::string_view sandboxWarning();

} // namespace tlsp
