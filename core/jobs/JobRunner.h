#pragma once

#include "core/jobs/EventLoop.h"
#include "core/jobs/Wire.h"
#include "core/project/Project.h"
#include "core/project/Toolchain.h"
#include "core/query/Analysis.h"
#include "core/query/Queries.h"

namespace tlsp {

/// Why a job gave no answer.
struct JobError {
  /// A whole sentence, such as "tile_using_forall crashed (segmentation fault)".
  std::string message;
  /// The op that it was working on.
  std::optional<Span> at = {};
  /// Whether the tool is at fault (a plugin that does not load, no processes left), not the input.
  bool toolFault = false;
  bool ranOutOfTime = false;
};

template <typename T>
using JobResult = std::variant<T, JobError>;

struct AnalyseOptions {
  bool run = true;
  /// Whether to record the steps and the facts about handles, or findings alone.
  bool trace = true;
  /// Whether edits will follow, so that checkpoints and the results of sections are worth keeping.
  bool checkpoints = false;
  /// Less work than this is not worth a checkpoint.
  std::uint32_t leastCheckpointMilliseconds = 5;
  /// Whether to wait for the driver, if there is one. It reads the text even without a run.
  bool asksDriver = true;
  /// What to print on the way, at most one for each section and part of the payload. Those that
  /// would take a run of their own are left out of the answer.
  std::vector<RenderRequest> renderings = {};
};

/// The front's way to MLIR: owns the warm process, forks jobs from it and restarts it if it dies.
/// Callbacks come from the event loop, never from the call that asked. Dropping a task kills its
/// jobs. Jobs that run a script queue apart from those that do not, so neither waits for the other.
class JobRunner {
public:
  /// Starts the warm process, and does not wait for it. Up to `parallelism` runs go on at once.
  /// Jobs `inBackground` get the processor only when nothing else wants it.
  JobRunner(EventLoop &loop, Toolchain toolchain, unsigned parallelism, bool inBackground = false);
  ~JobRunner();
  JobRunner(const JobRunner &) = delete;
  JobRunner &operator=(const JobRunner &) = delete;

  /// Analyses every section. A crash or a limit becomes a finding; only a tool fault is an error.
  [[nodiscard]] Task analyse(std::shared_ptr<const Project> project, AnalyseOptions options,
                             std::function<void(JobResult<Analysis>)> done);

  template <typename Q>
  [[nodiscard]] Task ask(std::shared_ptr<const Project> project, Q query,
                         std::function<void(JobResult<typename Q::Answer>)> done) {
    return askEncoded(std::move(project), Query(std::move(query)),
                      [done = std::move(done)](JobResult<std::string> result) {
                        if (auto *bytes = std::get_if<std::string>(&result))
                          done(wire::decode<typename Q::Answer>(*bytes));
                        else
                          done(std::get<JobError>(std::move(result)));
                      });
  }

  /// Starts from a checkpoint if one fits.
  [[nodiscard]] Task render(std::shared_ptr<const Project> project, RenderRequest query,
                            std::function<void(JobResult<RunResult>)> done);

  /// How many jobs it has started; no value while one of them runs.
  std::optional<std::uint64_t> countFinishedJobs() const;

  /// Drops what was kept for edits of this file.
  void forget(const std::string &path);

private:
  Task askEncoded(std::shared_ptr<const Project> project, const Query &query,
                  std::function<void(JobResult<std::string>)> done);

  EventLoop &loop;
  class Impl;
  std::unique_ptr<Impl> impl;
};

} // namespace tlsp
