#pragma once

#include "core/jobs/JobRunner.h"
#include "core/project/Files.h"
#include "server/cli/Console.h"

namespace tlsp::cli {

/// What the commands that work on files share.
class Session {
public:
  /// Throws `Failure` if a payload or library of the options cannot be read.
  explicit Session(const Options &options);

  /// Reads a file; `-` is standard input. Throws `Failure`.
  static DecodedFile read(const std::string &path);
  /// The same, with bytecode turned into text.
  SourceFile readScript(const std::string &path);
  std::shared_ptr<const Project> open(SourceFile file) const;
  /// Opens the one operand, to be run whatever its RUN lines do.
  std::shared_ptr<const Project> openToRun();
  /// The same with this text, and these values above all others.
  std::shared_ptr<const Project> openToRun(SourceFile file, const Defines &defines = {}) const;

  /// Waits for the analysis. Throws `Failure`.
  Analysis analyse(std::shared_ptr<const Project> project, AnalyseOptions how);
  /// Waits for all the answers. Throws `Failure` if the tool is at fault.
  std::vector<JobResult<RunResult>> render(const std::shared_ptr<const Project> &project,
                                           const std::vector<RenderRequest> &queries);
  /// Waits for the answer. Throws `Failure` if there is none.
  template <typename Query>
  typename Query::Answer ask(std::shared_ptr<const Project> project, Query query) {
    std::optional<JobResult<typename Query::Answer>> result;
    Task task = jobs.ask(std::move(project), std::move(query),
                         [&](auto answer) { result = std::move(answer); });
    loop.runUntil([&] { return result.has_value(); });
    if (const auto *error = result ? std::get_if<JobError>(&*result) : nullptr; error || !result)
      throw Failure(error ? error->message : "the job gave no answer");
    return std::get<0>(std::move(*result));
  }
  /// Prints the errors and warnings on standard error, and returns whether there is an error.
  bool printProblems(const Project &project, const Analysis &analysis) const;

  const Options &options;
  Console out;
  Console err;
  EventLoop loop;
  JobRunner jobs;

private:
  /// While this is held, a large payload is not read again for each script.
  SourceFile givenPayload;
};

} // namespace tlsp::cli
