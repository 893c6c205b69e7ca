#pragma once

#include "core/jobs/FileDescriptor.h"
#include "core/jobs/JobStatus.h"
#include "core/project/Toolchain.h"

#include <sys/types.h>

namespace tlsp {

/// The front's end of the process that holds a context with all dialects loaded, and only forks.
class WarmProcess {
public:
  /// Does not wait for the dialects to load.
  explicit WarmProcess(Toolchain toolchain, bool inBackground = false);
  ~WarmProcess();
  WarmProcess(const WarmProcess &) = delete;
  WarmProcess &operator=(const WarmProcess &) = delete;

  /// Asks for a job with copies of these descriptors, in a new warm process if the last one died.
  /// If no job can start, the copies are closed. Returns 0, or the error of a system call.
  int fork(const JobChannels &channels);
  /// Why the last one gave up, such as a plugin that does not load; empty if it gave no reason.
  const std::string &complaint();

private:
  /// Returns 0, or the error of a system call.
  int start();
  void stop();

  Toolchain toolchain;
  bool inBackground;
  pid_t pid = -1;
  FileDescriptor control;
  std::string lastComplaint;
};

} // namespace tlsp
