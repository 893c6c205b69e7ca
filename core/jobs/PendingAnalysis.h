#pragma once

#include "core/jobs/SectionJob.h"
#include "core/jobs/SoundPayloads.h"

namespace tlsp {

/// What the front keeps from one analysis for the next.
struct Reusable {
  SoundPayloads soundPayloads;
  Checkpoints checkpoints;
  UnchangedSections sections;
};

/// The jobs of one call of `JobRunner::analyse`: one for each section and each part of the payload.
class PendingAnalysis {
public:
  PendingAnalysis(Reusable &reusable, std::shared_ptr<DriverFacts> driverFacts,
                  std::shared_ptr<const Project> project, AnalyseOptions options,
                  std::function<void(JobResult<Analysis>)> done)
      : reusable(reusable), driverFacts(std::move(driverFacts)), project(std::move(project)),
        options(std::move(options)), done(std::move(done)) {}

  void start(EventLoop &loop, JobPool &pool, JobRunner &runner);

private:
  struct Part {
    std::optional<SectionResult> known = {};
    std::unique_ptr<SectionJob> job = {};
  };
  bool reusesSections() const { return options.checkpoints && options.trace; }
  std::unique_ptr<SectionJob> startJob(JobPool &pool, std::uint32_t index, std::uint32_t part);
  void renderBeside(JobRunner &runner, const RenderRequest &request);
  void collect(SectionJob &job, std::optional<SoundPayloads::Key> key);
  void countFinished();
  Analysis combine();
  void finish(JobResult<Analysis> result);

  Reusable &reusable;
  std::shared_ptr<DriverFacts> driverFacts;
  std::shared_ptr<const Project> project;
  AnalyseOptions options;
  std::function<void(JobResult<Analysis>)> done;
  std::shared_ptr<const EncodedInputs> inputs;
  std::vector<Part> parts;
  std::vector<Task> otherTasks;
  std::vector<std::shared_ptr<const Rendering>> renderings;
  std::size_t unfinished = 0;
};

} // namespace tlsp
