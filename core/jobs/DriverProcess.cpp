#include "core/jobs/DriverProcess.h"

#include "core/jobs/FileDescriptor.h"
#include "core/jobs/Sandbox.h"
#include "core/project/DriverCommand.h"
#include "core/project/Policy.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"

#include <chrono>
#include <cmath>
#include <csignal>
#include <fcntl.h>
#include <poll.h>
#include <pty.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <termios.h>

namespace tlsp {
namespace {

struct Stream {
  FileDescriptor ours;
  FileDescriptor theirs;

  bool open(bool asTerminal) {
    std::array<int, 2> ends{-1, -1};
    termios raw{};
    cfmakeraw(&raw);
    if ((asTerminal ? openpty(ends.data(), &ends[1], nullptr, &raw, nullptr) : pipe(ends.data())) !=
        0)
      return false;
    ours = FileDescriptor(ends[0]);
    theirs = FileDescriptor(ends[1]);
    return true;
  }
};

void limitDriver(const Limits &limits) {
  auto limit = [](int resource, rlim_t amount) {
    rlimit both{amount, amount};
    setrlimit(resource, &both);
  };
  limit(RLIMIT_CORE, 0);
  limit(RLIMIT_DATA, bytesIn(limits.memoryMegabytes));
  // The timer outlasts `exec`, but not `fork`; the coarser limit is for the children of a wrapper.
  double whole = 0;
  double fraction = std::modf(std::max(limits.timeoutSeconds, 1e-3), &whole);
  itimerval timer{{}, {static_cast<time_t>(whole), static_cast<suseconds_t>(fraction * 1e6)}};
  setitimer(ITIMER_PROF, &timer, nullptr);
  limit(RLIMIT_CPU, static_cast<rlim_t>(whole) + 2);
}

class DriverProcess {
public:
  DriverProcess(const Limits &limits, int job) : limits(limits), job(job) {}

  DriverOutput run(const std::string &program, const DriverCall &call) && {
    std::vector<std::string> arguments{program};
    llvm::append_range(arguments, call.arguments);
    if (!giveFiles(call.files, arguments) || !out.open(call.unbuffered) || !error.open(false) ||
        !failure.open(false) || (pid = fork()) < 0)
      return {.code = errno};
    if (pid == 0)
      become(arguments);
    for (Stream *stream : {&out, &error, &failure})
      stream->theirs = FileDescriptor();

    int cause = 0;
    bool started = TEMP_FAILURE_RETRY(read(failure.ours.get(), &cause, sizeof cause)) == 0;
    std::optional<DriverOutput::End> stopped = started ? collect() : DriverOutput::End::NotStarted;
    kill(-pid, SIGKILL);
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(pid, &status, 0));
    output.code = !started ? cause : WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status);
    output.end = stopped.value_or(WIFEXITED(status)        ? DriverOutput::End::Exited
                                  : output.code == SIGPROF ? DriverOutput::End::OutOfTime
                                                           : DriverOutput::End::Crashed);
    return std::move(output);
  }

private:
  using Clock = std::chrono::steady_clock;

  /// The paths lead through this process, since a wrapper script may close what it inherits.
  bool giveFiles(const std::map<FileId, std::string> &texts, std::vector<std::string> &arguments) {
    for (const auto &[file, text] : texts) {
      const FileDescriptor &memory = files.emplace_back(memfd_create("input", MFD_CLOEXEC));
      if (!memory || !writeAll(memory.get(), text))
        return false;
      std::string path =
          "/proc/" + std::to_string(getpid()) + "/fd/" + std::to_string(memory.get());
      std::string slot = fileSlot(file);
      for (std::string &argument : llvm::drop_begin(arguments))
        argument = llvm::join(llvm::to_vector(llvm::split(argument, slot)), path);
      output.paths[file] = path;
    }
    return true;
  }

  [[noreturn]] void become(std::vector<std::string> &arguments) const {
    constexpr int kFailure = 3;
    setsid();
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
    dup2(out.theirs.get(), STDOUT_FILENO);
    dup2(error.theirs.get(), STDERR_FILENO);
    dup3(failure.theirs.get(), kFailure, O_CLOEXEC);
    closefrom(kFailure + 1);
    for (int signal : {SIGPIPE, SIGXFSZ, SIGPROF})
      std::signal(signal, SIG_DFL);
    setenv("TERM", "dumb", 1);
    // It takes seconds, for a trace that we do not show.
    setenv("LLVM_DISABLE_SYMBOLIZATION", "1", 1);
    std::vector<char *> words;
    words.reserve(arguments.size() + 1);
    for (std::string &argument : arguments)
      words.push_back(argument.data());
    words.push_back(nullptr);
    if (!policy().sandbox || !Sandbox::isOffered() || confineDriver()) {
      limitDriver(limits);
      execv(words.front(), words.data());
    }
    int cause = errno;
    std::ignore = write(kFailure, &cause, sizeof cause);
    _exit(1);
  }

  /// Reads until the driver has exited and all that it wrote is in. Gives a value if it must be
  /// stopped.
  std::optional<DriverOutput::End> collect() {
    // Wide, since the verdict must not depend on how busy the machine is.
    const auto patience = std::chrono::duration<double>(5 + 10 * limits.timeoutSeconds);
    const Clock::time_point start = Clock::now();
    auto elapsed = [&] { return (Clock::now() - start) / std::chrono::microseconds(1); };
    llvm::scope_exit timeTheEnd(
        [&] { output.arrivals.emplace_back(output.out.size() + 1, elapsed()); });
    FileDescriptor exited(static_cast<int>(syscall(SYS_pidfd_open, pid, 0)));
    std::array<pollfd, 4> watched{{{out.ours.get(), POLLIN, 0},
                                   {error.ours.get(), POLLIN, 0},
                                   {exited.get(), POLLIN, 0},
                                   {job, POLLIN, 0}}};
    while (watched[0].fd >= 0 || watched[1].fd >= 0 || watched[2].fd >= 0) {
      auto left = std::chrono::ceil<std::chrono::milliseconds>(patience - (Clock::now() - start));
      if (left.count() <= 0 ||
          TEMP_FAILURE_RETRY(
              poll(watched.data(), watched.size(), static_cast<int>(left.count()))) <= 0 ||
          watched[3].revents != 0)
        return DriverOutput::End::Blocked;
      if (drain(watched[0], output.out))
        output.arrivals.emplace_back(output.out.size(), elapsed());
      drain(watched[1], output.error);
      if (output.out.size() + output.error.size() > bytesIn(policy().outputMegabytes))
        return DriverOutput::End::TooMuchOutput;
      // Children that it left behind would keep the streams open.
      if (watched[2].revents != 0) {
        watched[2].fd = -1;
        kill(-pid, SIGKILL);
      }
    }
    return std::nullopt;
  }

  static bool drain(pollfd &stream, std::string &text) {
    if (stream.revents == 0)
      return false;
    std::array<char, 1U << 16U> chunk;
    ssize_t size = TEMP_FAILURE_RETRY(read(stream.fd, chunk.data(), chunk.size()));
    if (size <= 0)
      stream.fd = -1;
    else
      text.append(chunk.data(), size);
    return size > 0;
  }

  const Limits &limits;
  int job;
  pid_t pid = -1;
  std::vector<FileDescriptor> files;
  Stream out;
  Stream error;
  /// Carries `errno` if the program does not start.
  Stream failure;
  DriverOutput output;
};

} // namespace

DriverOutput runDriver(const std::string &program, const DriverCall &call, const Limits &limits,
                       int job) {
  return DriverProcess(limits, job).run(program, call);
}

} // namespace tlsp
