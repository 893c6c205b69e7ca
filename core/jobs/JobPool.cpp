#include "core/jobs/JobPool.h"

#include "core/jobs/ForkChannel.h"
#include "core/jobs/Lifeline.h"
#include "core/jobs/Wire.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>

namespace tlsp {

using State = JobStatus::State;

/// Names the limit, if the error is one that the end of another job can mend.
static std::optional<std::string> describeShortage(int error) {
  auto limitOn = [](int resource) {
    rlimit limit{};
    getrlimit(resource, &limit);
    return limit.rlim_cur == RLIM_INFINITY ? "unlimited" : std::to_string(limit.rlim_cur);
  };
  switch (error) {
  case EMFILE:
  case ETOOMANYREFS:
    return "the limit on open files is too low (ulimit -n is " + limitOn(RLIMIT_NOFILE) + ")";
  case EAGAIN:
    return "the limit on processes is reached (ulimit -u is " + limitOn(RLIMIT_NPROC) +
           "; a container may have a limit of its own)";
  case ENFILE:
  case ENOMEM:
    return std::strerror(error);
  default:
    return std::nullopt;
  }
}

void JobOutput::forEachMessage(
    const std::function<void(JobMessage, std::string_view)> &callback) const {
  std::string_view rest = results;
  while (rest.size() > sizeof(std::uint32_t)) {
    auto size = wire::decode<std::uint32_t>(rest);
    rest.remove_prefix(sizeof size);
    if (size == 0 || size > rest.size())
      return;
    callback(static_cast<JobMessage>(rest.front()), rest.substr(1, size - 1));
    rest.remove_prefix(size);
  }
}

/// The front's end of one job. Destroying it closes the lifeline, which kills the process.
class JobPool::Job : public std::enable_shared_from_this<Job> {
public:
  Job(JobPool &pool, Request request) : pool(pool), request(std::move(request)) {}
  ~Job() { release(); }
  Job(const Job &) = delete;
  Job &operator=(const Job &) = delete;

  Queue &queue() const { return pool.queues[static_cast<std::size_t>(request.lane)]; }

  void start() {
    if (!std::exchange(holdsSlot, true))
      ++queue().running;
    ++pool.started;
    received.clear();
    if (int error = launch())
      return waitOrFail(error);
    reading = pool.loop.whenReadable(results.get(), [this] { read(); });
    // The job limits its own processor time. This ends one that blocks instead.
    constexpr double kSlackSeconds = 180;
    auto wait =
        std::chrono::duration<double>(std::min(kSlackSeconds + 10 * request.timeoutSeconds, 1e9));
    deadline = pool.loop.after(std::chrono::duration_cast<std::chrono::milliseconds>(wait), [this] {
      JobStatus status = readStatus();
      status.state = State::OutOfTime;
      finish(status);
    });
  }

private:
  static JobStatus faultOf(const std::string &cause) {
    JobStatus status{.state = State::Fault};
    cause.copy(status.detail.data(), status.detail.size() - 1);
    return status;
  }

  static bool openPipe(FileDescriptor &readEnd, FileDescriptor &writeEnd) {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0)
      return false;
    readEnd = FileDescriptor(ends[0]);
    writeEnd = FileDescriptor(ends[1]);
    return true;
  }

  static bool openStream(FileDescriptor &ours, FileDescriptor &theirs) {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
      return false;
    ours = FileDescriptor(ends[0]);
    theirs = FileDescriptor(ends[1]);
    return fcntl(ours.get(), F_SETFL, O_NONBLOCK) == 0;
  }

  void waitOrFail(int error) {
    release();
    sockets.clear();
    std::optional<std::string> shortage = describeShortage(error);
    if (shortage && pool.makeRoom()) {
      queue().waiting.push_front(weak_from_this());
      return;
    }
    std::string cause = "cannot start a job: " + shortage.value_or(std::strerror(error));
    deadline = pool.loop.after({}, [this, cause] { finish(faultOf(cause)); });
  }

  /// Returns 0, or the error of a system call.
  int launch() {
    memory = FileDescriptor(memfd_create("job", MFD_CLOEXEC));
    FileDescriptor theirResults;
    FileDescriptor theirLifeline;
    // A status of all zeros is that of a job which has not started.
    if (!memory || !openStream(results, theirResults) || !openPipe(theirLifeline, lifeline) ||
        lseek(memory.get(), sizeof(JobStatus), SEEK_SET) < 0 ||
        !writeAll(memory.get(), request.inputs->bytes) || !writeAll(memory.get(), request.query))
      return errno;
    JobChannels channels{memory.get(), theirResults.get(), theirLifeline.get(), {}};
    for (const auto &text : request.inputs->sealed)
      channels.texts.push_back(text->descriptor());
    std::vector<FileDescriptor> theirSockets;
    sockets.clear();
    for (std::array<int, 2> ends{};
         request.leavesCheckpoints && sockets.size() < kCheckpointsPerJob &&
         socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0, ends.data()) == 0;) {
      // Only our end must never block.
      fcntl(ends[1], F_SETFL, 0);
      sockets.emplace_back(ends[0]);
      channels.checkpoints.push_back(theirSockets.emplace_back(ends[1]).get());
    }
    if (!request.bases.empty())
      expectLifelineRequest(results.get());
    while (!request.bases.empty() &&
           !requestFork(request.bases.front()->control.get(), channels, request.renders))
      dropBase()->control = FileDescriptor();
    if (request.bases.empty())
      return pool.warm.fork(channels);
    lifelineToGrant = std::move(theirLifeline);
    return 0;
  }

  std::shared_ptr<Checkpoint> dropBase() {
    std::shared_ptr<Checkpoint> base = request.bases.front();
    request.bases.erase(request.bases.begin());
    return base;
  }

  JobStatus readStatus() const {
    JobStatus status;
    if (pread(memory.get(), &status, sizeof status, 0) != sizeof status)
      return faultOf("cannot read the status of a job");
    return status;
  }

  void read() {
    if (FileDescriptor theirLifeline = std::move(lifelineToGrant))
      return grantLifeline(results.get(), theirLifeline.get());
    std::array<char, 1U << 16U> chunk;
    ssize_t size = ::read(results.get(), chunk.data(), chunk.size());
    if (size > 0)
      received.append(chunk.data(), size);
    if (size > 0 || (size < 0 && (errno == EAGAIN || errno == EINTR)))
      return;

    JobStatus status = readStatus();
    if (status.state == State::Refused)
      return waitOrFail(status.code);
    ++pool.room;
    pool.refusalsAlone = 0;
    if (!request.bases.empty() &&
        (status.state == State::NotStarted || status.state == State::Resuming)) {
      dropBase();
      return start();
    }
    // Being killed from outside is no verdict on the script.
    constexpr int kMostKills = 3;
    if (status.state == State::Working && ++kills < kMostKills)
      return start();
    // One dying warm process can swallow several requests. If it gave a reason, so will the next.
    if (status.state == State::NotStarted &&
        ++failedStarts < (pool.warm.complaint().empty() ? 10 : 3))
      return start();
    if (status.state == State::NotStarted)
      status = faultOf(pool.warm.complaint().empty()
                           ? "the process that loads MLIR's dialects keeps dying"
                           : pool.warm.complaint());
    finish(status);
  }

  void release() {
    reading = deadline = nullptr;
    memory = FileDescriptor();
    results = FileDescriptor();
    lifeline = FileDescriptor();
    lifelineToGrant = FileDescriptor();
    if (std::exchange(holdsSlot, false)) {
      --queue().running;
      pool.scheduleStarts();
    }
  }

  void finish(const JobStatus &status) {
    // The callback may drop the task that owns this.
    std::shared_ptr<Job> alive = shared_from_this();
    release();
    Request finished = std::exchange(request, {});
    JobOutput output{status, std::move(received), {}, !finished.bases.empty()};
    output.forEachMessage([&](JobMessage kind, std::string_view body) {
      if (kind == JobMessage::Checkpoint && output.checkpoints.size() < sockets.size()) {
        auto [place, bytes] = wire::decode<std::pair<CheckpointPlace, std::uint64_t>>(body);
        output.checkpoints.push_back({std::move(sockets[output.checkpoints.size()]), place, bytes});
      }
    });
    sockets.clear();
    finished.done(std::move(output));
  }

  JobPool &pool;
  Request request;
  bool holdsSlot = false;
  int kills = 0;
  int failedStarts = 0;
  FileDescriptor memory;
  FileDescriptor results;
  FileDescriptor lifeline;
  /// The job's end, until a job from a checkpoint has asked to be tied to it.
  FileDescriptor lifelineToGrant;
  Task reading;
  std::vector<FileDescriptor> sockets;
  Task deadline;
  std::string received;
};

Task JobPool::submit(Request request) {
  auto job = std::make_shared<Job>(*this, std::move(request));
  job->queue().waiting.push_back(job);
  scheduleStarts();
  return job;
}

void JobPool::scheduleStarts() {
  if (!starting)
    starting = loop.after({}, [this] { startWaiting(); });
}

void JobPool::startWaiting() {
  starting = nullptr;
  for (Queue &queue : queues) {
    while (!queue.waiting.empty() && queue.running < parallelism && runningInAll() < room) {
      std::shared_ptr<Job> job = queue.waiting.front().lock();
      queue.waiting.pop_front();
      if (job)
        job->start();
    }
  }
}

unsigned JobPool::runningInAll() const {
  unsigned count = 0;
  for (const Queue &queue : queues)
    count += queue.running;
  return count;
}

bool JobPool::makeRoom() {
  room = runningInAll();
  if (room > 0)
    return true;
  // A job counts against the limit on processes for a moment after it has answered.
  constexpr std::chrono::milliseconds kPause{10};
  constexpr unsigned kMostRefusals = 200;
  retrying = loop.after(kPause, [this] {
    room = std::max<std::uint64_t>(room, 1);
    scheduleStarts();
  });
  return ++refusalsAlone < kMostRefusals;
}

} // namespace tlsp
