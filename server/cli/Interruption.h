#pragma once

#include "core/jobs/EventLoop.h"
#include "core/jobs/FileDescriptor.h"

namespace tlsp::cli {

/// While it lives, Ctrl-C only wakes the loop. It then takes its usual effect.
class DeferredInterruption {
public:
  explicit DeferredInterruption(EventLoop &loop);
  ~DeferredInterruption();
  DeferredInterruption(const DeferredInterruption &) = delete;
  DeferredInterruption &operator=(const DeferredInterruption &) = delete;

  bool isPending = false;

private:
  FileDescriptor signals;
  Task watching;
};

} // namespace tlsp::cli
