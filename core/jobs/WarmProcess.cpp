#include "core/jobs/WarmProcess.h"

#include "core/ir/Context.h"
#include "core/jobs/ForkChannel.h"
#include "core/jobs/JobProcess.h"
#include "core/project/Policy.h"

#include "llvm/Support/raw_ostream.h"

#include <csignal>
#include <fcntl.h>
#include <map>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>

namespace tlsp {
namespace {

constexpr int kControl = 3;

/// Keeps nothing of the front but its standard error: not the LSP channel, not a job's lifeline.
void leaveFront(pid_t front, int control) {
  // While it loads a plugin, it would not notice that the front has hung up.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != front)
    _exit(0);
  // Moved out of the way first: with a standard stream closed, it may have one's number.
  control = fcntl(control, F_DUPFD, kControl + 1);
  int null = open("/dev/null", O_RDWR);
  dup2(null, STDIN_FILENO);
  dup2(null, STDOUT_FILENO);
  dup2(control, kControl);
  closefrom(kControl + 1);

  for (int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE})
    std::signal(signal, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  // The front learns how a job ended from shared memory, so nobody waits for one.
  std::signal(SIGCHLD, SIG_IGN);
  // A checkpoint outlives the job that left it.
  prctl(PR_SET_CHILD_SUBREAPER, 1);
}

/// No exception may unwind into the front's frames, which the fork has copied.
[[noreturn]] void loadAndServe(const Toolchain &toolchain) noexcept {
  auto context = createContext(toolchain);
  if (!context) {
    writeAll(kControl, llvm::toString(context.takeError()));
    _exit(1);
  }
  bool confines = policy().sandbox && Sandbox::isOffered();
  // By whether the job may fork. Each is compiled when it is first needed.
  std::map<bool, Sandbox> sandboxes;
  const Sandbox *sandbox = nullptr;
  JobChannels channels = serveForks(kControl, [&](const JobChannels &asked, bool) {
    bool mayFork = !asked.checkpoints.empty();
    if (confines)
      sandbox = &sandboxes.try_emplace(mayFork, mayFork).first->second;
  });
  runJob(**context, sandbox, channels);
}

} // namespace

WarmProcess::WarmProcess(Toolchain toolchain, bool inBackground)
    : toolchain(std::move(toolchain)), inBackground(inBackground) {
  start();
}

WarmProcess::~WarmProcess() { stop(); }

int WarmProcess::start() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0)
    return errno;
  control = FileDescriptor(ends[0]);
  FileDescriptor theirs(ends[1]);
  // What is buffered now would come out again as a job's output.
  llvm::outs().flush();
  std::fflush(nullptr);
  pid_t front = getpid();
  pid = ::fork();
  if (pid < 0)
    return errno;
  if (pid == 0) {
    leaveFront(front, theirs.get());
    if (inBackground)
      setpriority(PRIO_PROCESS, 0, PRIO_MAX - 1);
    loadAndServe(toolchain);
  }
  return 0;
}

void WarmProcess::stop() {
  control = FileDescriptor();
  if (pid > 0) {
    kill(pid, SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(pid, nullptr, 0));
    pid = -1;
  }
}

int WarmProcess::fork(const JobChannels &channels) {
  if (requestFork(control.get(), channels))
    return 0;
  // Descriptors that are on their way count against the limit too, for all of a user's processes.
  if (errno == ETOOMANYREFS)
    return errno;
  complaint();
  stop();
  int error = start();
  if (error == 0)
    requestFork(control.get(), channels);
  return error;
}

const std::string &WarmProcess::complaint() {
  std::array<char, 4096> text{};
  // The first read only reports the requests that it left unread.
  for (int attempt = 0; attempt < 2; ++attempt)
    if (ssize_t size = recv(control.get(), text.data(), text.size(), MSG_DONTWAIT); size > 0)
      lastComplaint.assign(text.data(), size);
  return lastComplaint;
}

} // namespace tlsp
