#include "core/verify/Executor.h"

namespace tlsp {

using execute::FunctionText;

ProjectRef Executor::withSettingsAlone(const Project &project) {
  return std::make_shared<Project>(
      Project{.inputs = {.files = {SourceFile()}, .settings = project.inputs.settings}});
}

template <typename Q>
Async<JobResult<typename Q::Answer>> Executor::askOnce(const Project &project, Q query,
                                                       std::uint32_t *asked) {
  using Answer = Q::Answer;
  Query withKind(std::move(query));
  KeptAnswers::Digest digest = SourceText::hashOf(wire::encode(withKind));
  if (const std::string *encoded = kept.find(digest))
    co_return wire::decode<Answer>(*encoded);
  if (asked)
    ++*asked;
  JobResult<Answer> result = co_await ask(project, std::get<Q>(std::move(withKind)));
  // An error is not kept, since other limits may let the job succeed.
  if (const auto *answer = std::get_if<Answer>(&result))
    kept.keep(digest, wire::encode(*answer));
  co_return result;
}

Async<Analysis> Executor::analyse(ProjectRef project, AnalyseOptions options) {
  co_return std::get<Analysis>(orThrow(co_await CallbackAwaiter<JobResult<Analysis>>(
      [&](auto done) { return jobs.analyse(project, options, std::move(done)); })));
}

Async<JobResult<RunResult>> Executor::render(ProjectRef project, RenderRequest request) {
  request.style = RenderStyle::File;
  JobResult<RunResult> result = orThrow(co_await CallbackAwaiter<JobResult<RunResult>>(
      [&](auto done) { return jobs.render(project, request, std::move(done)); }));
  if (const auto *rendering = std::get_if<RunResult>(&result);
      rendering && (rendering->after.text.empty() ||
                    (request.step == kNoStep && rendering->run.status != RunStatus::Applied)))
    co_return JobError{rendering->run.reason};
  co_return result;
}

Async<JobResult<std::vector<ChangedFunction>>>
Executor::findChangedFunctions(ProjectRef project, std::uint32_t section) {
  JobResult<RunResult> result = co_await render(project, {.section = section});
  if (const auto *error = std::get_if<JobError>(&result))
    co_return *error;
  auto &rendering = std::get<RunResult>(result);
  if (rendering.before.text == rendering.after.text)
    co_return std::vector<ChangedFunction>();
  auto splitting = ask(*project, execute::FunctionsQuery{std::move(rendering.after.text)});
  auto before =
      co_await askOnce(*project, execute::FunctionsQuery{std::move(rendering.before.text)});
  auto after = co_await splitting;
  for (const auto *side : {&before, &after})
    if (const auto *error = std::get_if<JobError>(side))
      co_return *error;

  std::map<execute::FunctionKey, FunctionText> left;
  for (FunctionText &function : std::get<0>(after))
    left.emplace(function.key, std::move(function));
  std::vector<ChangedFunction> changed;
  for (FunctionText &function : std::get<0>(before)) {
    auto found = left.find(function.key);
    if (found == left.end())
      changed.push_back({std::move(function), {.obstacle = "it is gone, or has another name"}});
    else if (found->second.text != function.text)
      changed.push_back({std::move(function), std::move(found->second)});
  }
  co_return changed;
}

Async<FunctionText> Executor::functionAfter(ProjectRef project, const Step &step,
                                            execute::FunctionKey key) {
  JobResult<RunResult> result =
      co_await render(project, {.section = static_cast<std::uint32_t>(sectionOfStep(step.id)),
                                .step = step.id,
                                .withBefore = false,
                                .stepName = step.nameSpan});
  if (const auto *error = std::get_if<JobError>(&result))
    co_return FunctionText{.obstacle = error->message};
  auto found = co_await ask(
      *project, execute::FunctionsQuery{std::move(std::get<RunResult>(result).after.text), key});
  if (const auto *error = std::get_if<JobError>(&found))
    co_return FunctionText{.obstacle = error->message};
  co_return std::get<0>(found).empty() ? FunctionText{.obstacle = "it is gone"}
                                       : std::move(std::get<0>(found).front());
}

Async<execute::CompiledFunction> Executor::compile(const Project &project,
                                                   execute::CompileQuery query,
                                                   std::uint32_t &compilations) {
  auto result = co_await askOnce(project, std::move(query), &compilations);
  if (const auto *error = std::get_if<JobError>(&result))
    co_return execute::CompiledFunction{.obstacle = error->message,
                                        .ranOutOfTime = error->ranOutOfTime};
  co_return std::get<execute::CompiledFunction>(std::move(result));
}

Async<execute::Timings> Executor::time(const Project &project, execute::TimeQuery query) {
  constexpr int kMostAttempts = 10;
  for (int attempt = 0; attempt < kMostAttempts; ++attempt) {
    std::optional<std::uint64_t> finished = others ? others->countFinishedJobs() : 0;
    auto result = co_await ask(project, query);
    if (const auto *error = std::get_if<JobError>(&result))
      co_return execute::Timings{error->message, error->ranOutOfTime};
    if (!others || (finished && finished == others->countFinishedJobs()))
      co_return std::get<execute::Timings>(std::move(result));
  }
  co_return execute::Timings{"the editor kept the server busy while it was timed"};
}

std::vector<ProjectRef> byPayloadSection(const ProjectRef &project) {
  if (project->inputs.payloadSections.size() <= 1)
    return {project};
  std::vector<ProjectRef> parts;
  for (Range section : project->inputs.payloadSections) {
    auto part = std::make_shared<Project>(*project);
    part->inputs.payloadSections = {section};
    parts.push_back(std::move(part));
  }
  return parts;
}

} // namespace tlsp
