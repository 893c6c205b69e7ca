#include "core/jobs/JobProcess.h"

#include "core/execute/run/Runtime.h"
#include "core/ir/HarmfulPasses.h"
#include "core/jobs/DriverLauncher.h"
#include "core/jobs/EncodedInputs.h"
#include "core/jobs/FileDescriptor.h"
#include "core/jobs/ForkChannel.h"
#include "core/jobs/JobClock.h"
#include "core/jobs/Lifeline.h"
#include "core/jobs/Sanitizer.h"
#include "core/jobs/Wire.h"
#include "core/project/Policy.h"
#include "core/query/Answers.h"
#include "core/source/Assert.h"

#include "llvm/Support/CrashRecoveryContext.h"
#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/raw_ostream.h"

#include <atomic>
#include <csignal>
#include <fstream>
#include <new>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>

namespace tlsp {
namespace {

using State = JobStatus::State;

/// Frames that are not written yet. Only whole ones count, so a signal handler can send them.
struct Outbox {
  int fd = -1;
  std::array<char, 1U << 16U> bytes;
  std::atomic<std::size_t> size = 0;

  void flush() { writeAll(fd, {bytes.data(), size.exchange(0)}); }

  void add(JobMessage kind, const std::string &body) {
    std::string head = wire::encode(static_cast<std::uint32_t>(body.size() + 1), kind);
    std::size_t length = head.size() + body.size();
    if (size + length > bytes.size())
      flush();
    if (length > bytes.size()) {
      writeAll(fd, head);
      writeAll(fd, body);
      return;
    }
    std::ranges::copy(body, std::ranges::copy(head, bytes.data() + size).out);
    size += length;
  }
};

// The signal handlers need these.
JobStatus *status = nullptr;
Outbox outbox;
JobClock jobClock;
bool forksForCheckpoint = false;

// Not instrumented, like `onSignal`: on a signal stack, AddressSanitizer would allocate.
[[noreturn, gnu::no_sanitize_address]] void end(State state, int code = 0,
                                                std::string_view detail = {}) {
  // First, or a job that is killed just now would seem to have sent all that it had.
  outbox.flush();
  detail.copy(status->detail.data(), status->detail.size() - 1);
  status->code = code;
  // However it ends before it has decided to go on, a fresh start will tell.
  if (status->state != State::Resuming)
    status->state = state;
  // Before exiting, so that the front need not wait while our memory is taken apart.
  close(outbox.fd);
  _exit(0);
}

[[gnu::no_sanitize_address]] void onSignal(int signal, siginfo_t *info, void *context) {
  if (signal == SIGPROF) {
    std::optional<double> passed = jobClock.tick(status->activity.isObserving);
    if (!passed)
      return;
    status->seconds = *passed;
  }
  // Executed code that does not end is a result, as its crash is.
  if (signal == SIGPROF && (status->activity.phase != Activity::Phase::Executing ||
                            !llvm::CrashRecoveryContext::GetCurrent()))
    end(State::OutOfTime);
  if (signal == SIGXFSZ)
    end(State::TooMuchOutput);
  if (signal == SIGSYS && Sandbox::isAbort(*info, context))
    end(State::Aborted);
  if (signal == SIGSYS)
    end(State::Denied, 0, Sandbox::describe(info->si_syscall));
  // MLIR does not check what malloc returns.
  if (signal == SIGSEGV && errno == ENOMEM)
    end(State::OutOfMemory);
  // The sandbox keeps LLVM from installing the handlers that would do this.
  if (auto *recovery = llvm::CrashRecoveryContext::GetCurrent()) {
    execute::faultAddress = info->si_addr;
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_UNBLOCK, &all, nullptr);
    recovery->HandleExit(signal);
  }
  end(signal == SIGABRT ? State::Aborted : State::Crashed, signal);
}

void catchFailures() {
  // A stack of its own, to survive the overflow of the real one.
  static std::array<char, 1U << 16U> stack;
  stack_t alternate{.ss_sp = stack.data(), .ss_flags = 0, .ss_size = stack.size()};
  sigaltstack(&alternate, nullptr);
  struct sigaction action = {};
  action.sa_sigaction = onSignal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
  sigfillset(&action.sa_mask);
  for (int signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGABRT, SIGSYS, SIGPROF, SIGXFSZ})
    sigaction(signal, &action, nullptr);
  std::set_new_handler([] { end(State::OutOfMemory); });
  llvm::install_bad_alloc_error_handler(
      [](void *, const char *, bool) { end(State::OutOfMemory); });
  llvm::install_fatal_error_handler(
      [](void *, const char *reason, bool) { end(State::Aborted, 0, reason); });
}

[[noreturn]] void deny(const std::string &attempt) { end(State::Denied, 0, attempt); }

/// The filter has to let a job fork if it may leave a checkpoint. This stops a step that does.
void denyForksOfSteps() {
  pthread_atfork(
      [] {
        if (!forksForCheckpoint)
          deny("start a program or a thread");
      },
      nullptr, nullptr);
}

void limit(int resource, rlim_t amount) {
  rlimit current{};
  getrlimit(resource, &current);
  rlimit lowered{std::min(amount, current.rlim_max), std::min(amount, current.rlim_max)};
  setrlimit(resource, &lowered);
}

std::uint64_t addressSpaceInUse() {
  std::uint64_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  return pages * sysconf(_SC_PAGESIZE);
}

void limitMemory(const Limits &limits, std::uint64_t bytesInUse) {
  // Its allocator reserves all address space at the start, and dies when a mapping is refused.
  if (kUnderAddressSanitizer) {
    limitSanitizedHeap(limits.memoryMegabytes << 20U, [] { end(State::OutOfMemory); });
    return;
  }
  constexpr std::uint64_t kMostMegabytes = std::uint64_t{1} << 30U;
  limit(RLIMIT_AS, bytesInUse + (std::min(limits.memoryMegabytes, kMostMegabytes) << 20U));
}

void limitResources(const Limits &limits, std::uint64_t bytesInUse) {
  limitMemory(limits, bytesInUse);
  limit(RLIMIT_FSIZE, bytesIn(policy().outputMegabytes));
}

void confine(mlir::MLIRContext &context, const Sandbox *sandbox, bool executesPayload) {
  limit(RLIMIT_CORE, 0);
  // A core that is piped to a crash reporter ignores that limit.
  prctl(PR_SET_DUMPABLE, 0);
  denyForksOfSteps();
  if (!sandbox)
    refuseHarmfulPasses(context, deny);
  else if ((executesPayload && !forbidOpeningFiles()) || !sandbox->enter())
    end(State::Fault, 0,
        std::string("cannot enter the sandbox: ") + std::strerror(errno) +
            "; --no-sandbox runs scripts without it");
}

/// A checkpoint would skip what steps do to the world, and would not copy their threads.
void leaveUnconfined(JobChannels &channels) {
  for (int fd : std::exchange(channels.checkpoints, {}))
    close(fd);
  // A step may wait for a program that it starts.
  std::signal(SIGCHLD, SIG_DFL);
}

/// Points a standard stream at memory.
void capture(int fd) {
  FileDescriptor memory(memfd_create("output", 0));
  if (!memory || dup2(memory.get(), fd) < 0)
    end(State::Fault, 0, "cannot capture a job's output");
}

std::string drain(int fd) {
  off_t size = lseek(fd, 0, SEEK_CUR);
  if (size <= 0)
    return {};
  std::string text(size, '\0');
  text.resize(std::max<ssize_t>(pread(fd, text.data(), text.size(), 0), 0));
  lseek(fd, 0, SEEK_SET);
  return text;
}

class Job final : public JobContext {
public:
  using JobContext::JobContext;

  /// Takes over a request's channels, and reads the request.
  Query adopt(const JobChannels &given, State state) {
    channels = given;
    auto size = static_cast<std::size_t>(lseek(channels.memory, 0, SEEK_END));
    void *shared = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, channels.memory, 0);
    if (shared == MAP_FAILED)
      _exit(1);
    close(channels.memory);
    sharedSize = size;
    status = static_cast<JobStatus *>(shared);
    status->activity = Activity::current();
    status->state = state;
    outbox.fd = channels.results;
    Activity::recordIn(status->activity);
    capture(STDOUT_FILENO);
    capture(STDERR_FILENO);

    wire::Reader request{
        std::string_view(static_cast<char *>(shared), size).substr(sizeof(JobStatus))};
    std::optional<Inputs> decoded = EncodedInputs::decode(request, channels.texts, inputs);
    if (!decoded)
      end(State::OutOfMemory);
    inputs = std::move(*decoded);
    auto query = request.read<Query>();
    plan = request.read<std::optional<CheckpointPlan>>();
    return query;
  }

  const CheckpointPlan *checkpointPlan() const override { return plan ? &*plan : nullptr; }

  std::optional<RunRequest> leaveCheckpoint(CheckpointPlace place,
                                            std::function<void()> prepareToRender) override {
    if (channels.checkpoints.empty())
      return std::nullopt;
    int control = channels.checkpoints.front();
    channels.checkpoints.erase(channels.checkpoints.begin());
    outbox.add(JobMessage::Checkpoint, wire::encode(place, addressSpaceInUse() - bytesAtStart));
    outbox.flush();
    pausedClock = jobClock;
    // Copied before the fork, since this job goes on writing to the shared one.
    paused = status->activity;
    forksForCheckpoint = true;
    if (fork() != 0) {
      forksForCheckpoint = false;
      close(control);
      return std::nullopt;
    }
    Activity::recordIn(paused);
    munmap(status, sharedSize);
    for (int fd : channels.checkpoints)
      close(fd);
    close(channels.results);
    close(channels.lifeline);
    JobChannels given = serveForks(control, [&](const JobChannels &, bool toRender) {
      if (toRender && prepareToRender)
        std::exchange(prepareToRender, nullptr)();
    });
    forksForCheckpoint = false;
    askFrontForLifeline(given.results);
    Query query = adopt(given, State::Resuming);
    stopRunClock();
    return std::get<SectionQuery>(query).request;
  }

  void decideResume(bool canGoOn) override {
    if (!canGoOn)
      end(State::Resuming);
    status->state = State::Working;
    jobClock.resume(pausedClock);
  }

  DriverOutput callDriver(const DriverCall &call) override {
    precondition(launcher.has_value(), "the query asks the driver");
    return launcher->call(call);
  }

  /// With the inputs.
  std::uint64_t bytesAtStart = 0;
  std::optional<DriverLauncher> launcher;

  void send(const Event &event) override { outbox.add(JobMessage::Event, wire::encode(event)); }
  void startRunClock(double share) override {
    startClock(share * inputs.settings.limits.timeoutSeconds);
  }
  void stopRunClock() override {
    startClock(JobClock::secondsForOurWork(inputs.settings.limits.timeoutSeconds));
  }
  Output takeOutput() override {
    llvm::outs().flush();
    std::fflush(stdout);
    Output output{drain(STDOUT_FILENO), drain(STDERR_FILENO)};
    bytesPrinted += output.out.size() + output.error.size();
    if (bytesPrinted > bytesIn(policy().outputMegabytes))
      end(State::TooMuchOutput);
    return output;
  }

private:
  static void startClock(double seconds) {
    status->seconds = seconds;
    jobClock.start(seconds);
  }

  JobChannels channels{};
  std::size_t sharedSize = 0;
  std::uint64_t bytesPrinted = 0;
  std::optional<CheckpointPlan> plan;
  // As they were when the checkpoint was left.
  JobClock pausedClock;
  Activity paused;
};

} // namespace

void runJob(mlir::MLIRContext &context, const Sandbox *sandbox, JobChannels channels) {
  dieWithLifeline(channels.lifeline);
  if (!policy().sandbox)
    leaveUnconfined(channels);
  Inputs inputs;
  Job job(context, inputs);
  Query query = job.adopt(channels, State::Working);
  job.bytesAtStart = addressSpaceInUse();
  if (const auto *section = std::get_if<SectionQuery>(&query);
      section && section->asksDriver && inputs.driver)
    job.launcher.emplace(inputs);
  catchFailures();
  job.stopRunClock();
  limitResources(inputs.settings.limits, job.bytesAtStart + 2 * inputs.main().size());
  if (policy().sandbox)
    confine(context, sandbox,
            std::holds_alternative<execute::CompareQuery>(query) ||
                std::holds_alternative<execute::TimeQuery>(query));

  errno = 0;
  std::visit(
      [&](const auto &asked) { outbox.add(JobMessage::Answer, wire::encode(answer(job, asked))); },
      query);
  end(State::Done);
}

} // namespace tlsp
