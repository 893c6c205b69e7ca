#pragma once

#include "core/jobs/Checkpoints.h"
#include "core/jobs/EncodedInputs.h"
#include "core/jobs/EventLoop.h"
#include "core/jobs/WarmProcess.h"

#include <deque>
#include <limits>

namespace tlsp {

/// All that a job left behind.
struct JobOutput {
  JobStatus status;
  /// Its frames; the last may be cut short.
  std::string results;
  std::vector<Checkpoint> checkpoints = {};
  /// Whether it started from a checkpoint.
  bool resumed = false;

  /// Calls back with the kind and the body of each whole frame.
  void forEachMessage(const std::function<void(JobMessage, std::string_view)> &callback) const;
};

/// Starts jobs, a few at a time, and collects what they send. When the system is short of
/// descriptors or processes, it runs fewer at once.
class JobPool {
public:
  /// Each has its own queue, so that no request waits behind a run that it does not need.
  enum class Lane : std::uint8_t { Static, Run, Render };

  struct Request {
    Lane lane = Lane::Static;
    /// The encoded inputs, which the sections of a file share, and the encoded query and plan.
    std::shared_ptr<const EncodedInputs> inputs;
    std::string query;
    double timeoutSeconds = 0;
    std::function<void(JobOutput)> done;
    /// It starts from the first of these that works, or else from the warm process.
    std::vector<std::shared_ptr<Checkpoint>> bases = {};
    bool leavesCheckpoints = false;
    /// Lets a checkpoint print the payload once, for all the jobs that start from it.
    bool renders = false;
  };

  JobPool(EventLoop &loop, Toolchain toolchain, unsigned parallelism, bool inBackground = false)
      : loop(loop), warm(std::move(toolchain), inBackground),
        parallelism(std::max(parallelism, 1U)) {}

  [[nodiscard]] Task submit(Request request);
  /// No value while a job runs.
  std::optional<std::uint64_t> countFinished() const {
    return runningInAll() == 0 ? std::optional(started) : std::nullopt;
  }

private:
  class Job;
  struct Queue {
    std::deque<std::weak_ptr<Job>> waiting;
    unsigned running = 0;
  };
  void scheduleStarts();
  void startWaiting();
  unsigned runningInAll() const;
  /// After the system has refused a job. Returns false if waiting has not helped.
  bool makeRoom();

  EventLoop &loop;
  WarmProcess warm;
  unsigned parallelism;
  std::array<Queue, 3> queues;
  std::uint64_t started = 0;
  Task starting;
  /// How many jobs the system seems to allow. Each one that ends raises it, to try for more.
  std::uint64_t room = std::numeric_limits<unsigned>::max();
  /// How often in a row a job was refused while no other ran.
  unsigned refusalsAlone = 0;
  Task retrying;
};

} // namespace tlsp
