#include "server/cli/Interruption.h"

#include <csignal>
#include <sys/signalfd.h>

namespace tlsp::cli {

static sigset_t interruptAlone() {
  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, SIGINT);
  return set;
}

DeferredInterruption::DeferredInterruption(EventLoop &loop) {
  sigset_t set = interruptAlone();
  signals = FileDescriptor(signalfd(-1, &set, SFD_CLOEXEC));
  if (!signals)
    return;
  sigprocmask(SIG_BLOCK, &set, nullptr);
  // It is not read, so it stays pending.
  watching = loop.whenReadable(signals.get(), [this] { isPending = true; });
}

DeferredInterruption::~DeferredInterruption() {
  sigset_t set = interruptAlone();
  sigprocmask(SIG_UNBLOCK, &set, nullptr);
}

} // namespace tlsp::cli
