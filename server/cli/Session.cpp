#include "server/cli/Session.h"

#include "core/jobs/Sandbox.h"
#include "core/query/FinalFindings.h"
#include "server/cli/Progress.h"
#include "server/cli/Report.h"

#include <filesystem>
#include <unistd.h>

namespace tlsp::cli {

static DecodedFile orThrow(ReadResult result, const std::string &what) {
  if (const auto *error = std::get_if<ReadError>(&result))
    throw Failure("cannot read " + what + ": " + error->reason);
  return std::get<DecodedFile>(std::move(result));
}

static std::shared_ptr<const Project> openWith(SourceFile file, const Overrides &overrides) {
  return std::make_shared<Project>(
      openProject(std::make_shared<Outline>(std::move(file)), overrides));
}

Session::Session(const Options &options)
    : options(options), out(STDOUT_FILENO, options.colour), err(STDERR_FILENO, options.colour),
      jobs(loop, options.toolchain, options.jobs) {
  if (const std::string &payload = options.overrides.payload; !payload.empty())
    givenPayload = orThrow(readSourceFile(payload), "the payload " + payload).source;
  for (const std::string &library : options.overrides.libraries)
    if (std::error_code ignored; !std::filesystem::is_directory(library, ignored))
      orThrow(readSourceFile(library), "the library " + library);
  if (std::string_view warning = sandboxWarning(); !warning.empty() && !options.staticOnly)
    err.complain(warning);
}

DecodedFile Session::read(const std::string &path) {
  return path == "-" ? orThrow(readStream(STDIN_FILENO, path), "standard input")
                     : orThrow(readSourceFile(path), path);
}

SourceFile Session::readScript(const std::string &path) {
  SourceFile file = read(path).source;
  if (!isBytecode(file.text()))
    return file;
  std::optional<JobResult<Conversion>> result;
  Task task = jobs.ask(openWith(SourceFile(), {}),
                       BytecodeQuery{path, std::string(file.text()), /*toText=*/true},
                       [&](JobResult<Conversion> answer) { result = std::move(answer); });
  loop.runUntil([&] { return result.has_value(); });
  const auto *converted = result ? std::get_if<Conversion>(&*result) : nullptr;
  if (converted && converted->error.empty())
    return {path, converted->output};
  throw Failure("cannot read the bytecode in " + path + ": " +
                (converted ? converted->error
                 : result  ? std::get<JobError>(*result).message
                           : "the job gave no answer"));
}

std::shared_ptr<const Project> Session::open(SourceFile file) const {
  return openWith(std::move(file), options.overrides);
}

std::shared_ptr<const Project> Session::openToRun() {
  return openToRun(readScript(options.operands.front()));
}

std::shared_ptr<const Project> Session::openToRun(SourceFile file, const Defines &defines) const {
  Overrides overrides = options.overrides;
  overrides.alwaysRun = true;
  for (const auto &[name, value] : defines)
    overrides.defines[name] = value;
  return openWith(std::move(file), overrides);
}

Analysis Session::analyse(std::shared_ptr<const Project> project, AnalyseOptions how) {
  std::string path = project->inputs.main().path();

  std::optional<JobResult<Analysis>> result;
  Task task = jobs.analyse(std::move(project), std::move(how),
                           [&](JobResult<Analysis> answer) { result = std::move(answer); });
  Progress progress(loop, err, [&] { return "Running " + path; });
  loop.runUntil([&] { return result.has_value(); });
  if (!result)
    throw Failure("the analysis ended without an answer");
  if (const auto *error = std::get_if<JobError>(&*result))
    throw Failure(error->message);
  return std::get<Analysis>(std::move(*result));
}

std::vector<JobResult<RunResult>> Session::render(const std::shared_ptr<const Project> &project,
                                                  const std::vector<RenderRequest> &queries) {
  Progress progress(loop, err, [&] { return "Running " + project->inputs.main().path(); });
  std::vector<JobResult<RunResult>> results(
      queries.size(), JobError{"the run ended without an answer", {}, /*toolFault=*/true});
  std::vector<Task> tasks;
  tasks.reserve(queries.size());
  std::size_t answered = 0;
  for (std::size_t index = 0; index < queries.size(); ++index)
    tasks.push_back(jobs.render(project, queries[index], [&, index](JobResult<RunResult> answer) {
      results[index] = std::move(answer);
      ++answered;
    }));
  loop.runUntil([&] { return answered == queries.size(); });
  for (const JobResult<RunResult> &result : results)
    if (const auto *error = std::get_if<JobError>(&result); error && error->toolFault)
      throw Failure(error->message);
  return results;
}

bool Session::printProblems(const Project &project, const Analysis &analysis) const {
  Report report(options.operands);
  for (const Reported &reported : report.add(project, finalFindings(project, analysis)))
    if (reported.finding.severity <= Severity::Warning)
      err.write(asText(reported, err));
  return report.count(Severity::Error) > 0;
}

} // namespace tlsp::cli
