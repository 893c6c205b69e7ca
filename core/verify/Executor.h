#pragma once

#include "core/jobs/Awaiting.h"
#include "core/jobs/JobRunner.h"
#include "core/verify/KeptAnswers.h"

namespace tlsp {

using ProjectRef = std::shared_ptr<const Project>;

/// A fault of the tool, on its way out of the coroutines.
struct ToolFault : std::runtime_error {
  using std::runtime_error::runtime_error;
  JobError asError() const { return {what(), {}, /*toolFault=*/true}; }
};

/// A function as a script found and left it.
struct ChangedFunction {
  execute::FunctionText before;
  execute::FunctionText after;
};

/// The jobs that executing a payload takes, as coroutines. All may throw `ToolFault`. It keeps
/// the original's functions and compiled code, so that an edit does not repeat what it left alone.
class Executor {
public:
  /// `others` are the program's other jobs, if it has any; both outlive this.
  explicit Executor(JobRunner &jobs, const JobRunner *others = nullptr)
      : jobs(jobs), others(others) {}

  /// A job that dies gives its error, unless the tool is at fault.
  template <typename Query>
  Async<JobResult<typename Query::Answer>> ask(const Project &project, Query query) {
    using Result = JobResult<typename Query::Answer>;
    co_return orThrow(co_await CallbackAwaiter<Result>([&](std::function<void(Result)> done) {
      return jobs.ask(withSettingsAlone(project), std::move(query), std::move(done));
    }));
  }

  Async<Analysis> analyse(ProjectRef project, AnalyseOptions options);
  /// The project has one payload section at most. It is an error if the script does not apply.
  Async<JobResult<std::vector<ChangedFunction>>> findChangedFunctions(ProjectRef project,
                                                                      std::uint32_t section);
  /// With an obstacle if the function cannot be had.
  Async<execute::FunctionText> functionAfter(ProjectRef project, const Step &step,
                                             execute::FunctionKey key);
  /// Adds 1 to `compilations` unless the code was kept.
  Async<execute::CompiledFunction> compile(const Project &project, execute::CompileQuery query,
                                           std::uint32_t &compilations);
  /// The caller has no other job under way. It is done again if one of the others has run
  /// meanwhile.
  Async<execute::Timings> time(const Project &project, execute::TimeQuery query);

private:
  template <typename T>
  static JobResult<T> orThrow(JobResult<T> result) {
    if (const auto *error = std::get_if<JobError>(&result); error && error->toolFault)
      throw ToolFault(error->message);
    return result;
  }
  /// A job is sent all of its project's text, which these do not read.
  static ProjectRef withSettingsAlone(const Project &project);

  Async<JobResult<RunResult>> render(ProjectRef project, RenderRequest request);

  /// As `ask`, unless the answer was kept. If it was not, adds 1 to `asked`.
  template <typename Q>
  Async<JobResult<typename Q::Answer>> askOnce(const Project &project, Q query,
                                               std::uint32_t *asked = nullptr);

  static constexpr std::size_t kMostKeptBytes = std::size_t{128} << 20U;

  JobRunner &jobs;
  const JobRunner *others;
  KeptAnswers kept{kMostKeptBytes};
};

/// One for each section of a split payload, with that section alone; else the project itself.
std::vector<ProjectRef> byPayloadSection(const ProjectRef &project);

} // namespace tlsp
