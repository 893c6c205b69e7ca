#include "server/lsp/Executions.h"

#include "core/tune/Summaries.h"
#include "server/lsp/Session.h"

#include <thread>

namespace tlsp::lsp {

struct Executions::Work {
  Document &document;
  ProjectRef project;
  Kind kind;
  std::size_t trials;
  std::optional<Request> request;
  std::optional<WorkDone> progress = {};
  Task task = {};

  void report(const std::string &stage, std::optional<unsigned> percentage = {}) {
    if (progress)
      progress->report(stage, percentage);
  }
};

/// One core is left to the editor.
static unsigned backgroundParallelism() {
  return std::clamp(std::thread::hardware_concurrency(), 2U, 9U) - 1;
}

const char *nameOf(Executions::Kind kind) {
  return std::array{"verify", "benchmark", "tune"}.at(static_cast<std::size_t>(kind));
}

Executions::Executions(Session &session, Toolchain toolchain)
    : session(session), toolchain(std::move(toolchain)) {}

void Executions::start(Document &document, Kind kind, std::optional<Request> request,
                       std::size_t trials) {
  cancel([&](const Work &work) { return &work.document == &document; },
         "other work has replaced it");
  queue.emplace_back(new Work{document, document.project(), kind, trials, request});
  // A request drops what it keeps when the client cancels it.
  if (request)
    request->keep(Task(nullptr, [this, weak = std::weak_ptr(queue.back())](void *) {
      if (std::shared_ptr<Work> work = weak.lock())
        cancel([&](const Work &other) { return &other == work.get(); }, "it was cancelled");
    }));
  startNext();
}

void Executions::startNext() {
  if (queue.empty() || queue.front()->task)
    return;
  if (!jobs)
    executor.emplace(
        jobs.emplace(session.loop, toolchain, backgroundParallelism(), /*inBackground=*/true),
        &session.jobs);
  Work &work = *queue.front();
  std::string title =
      std::array{"Verifying ", "Timing ", "Tuning "}.at(static_cast<std::size_t>(work.kind)) +
      work.document.displayName();
  if (work.request && work.request->params().contains("workDoneToken"))
    work.progress.emplace(session.rpc, work.request->params()["workDoneToken"],
                          WorkDone::Token::FromClient, title, /*isCancellable=*/true);
  else if (session.clientSupports("window/workDoneProgress"))
    work.progress.emplace(session.rpc, "transform-lsp/execution/" + std::to_string(++started),
                          WorkDone::Token::Ours, title, /*isCancellable=*/true);
  work.task = whenDone<JobResult<Result>>(
      session.loop, work.kind == Kind::Tune ? search(work) : execute(work),
      [this](JobResult<Result> result) { finish(std::move(result)); });
}

Async<JobResult<Executions::Result>> Executions::execute(Work &work) {
  ProgressListener listener = [&work](const std::string &stage) { work.report(stage); };
  Analysis analysis;
  try {
    analysis = co_await executor->analyse(work.project, {.trace = false});
  } catch (const ToolFault &fault) {
    co_return fault.asError();
  }
  JobResult<Benchmark> measured =
      work.kind == Kind::Benchmark ? co_await benchmark(*executor, work.project, analysis, listener)
                                   : withoutTimes(co_await verify(*executor, work.project, analysis,
                                                                  {.onProgress = listener}));
  if (const auto *error = std::get_if<JobError>(&measured))
    co_return *error;
  const auto &[functions, findings] = std::get<Benchmark>(measured);
  session.diagnostics.showExecuted(work.document, work.project, findings);
  Result result{work.kind, work.project,
                functions.empty() ? "nothing was executed: " + whyNothingChanged(analysis)
                                  : summarise(functions)};
  for (const TimedFunction &function : functions)
    result.details.push_back(describeInOneLine(function));
  result.isGood = findings.empty() && std::ranges::any_of(functions, [](const auto &function) {
                    return function.verified.verdict == execute::Verdict::Same;
                  });
  co_return result;
}

Async<JobResult<Executions::Result>> Executions::search(Work &work) {
  Document &document = work.document;
  Choices choices(*work.project, {});
  if (choices.all.empty())
    co_return Result{work.kind, work.project, "no knob to tune", {kHowToAddKnob}};
  searches.erase(document.uri);
  Search &state =
      searches.emplace(document.uri, Search{work.project, std::move(choices)}).first->second;
  TuneOptions options{
      .trials = work.trials,
      .seed = work.project->inputs.settings.execution.chosenSeed(),
      .parallelism = backgroundParallelism(),
      .open =
          [&](SourceFile text, const Defines &) {
            return std::make_shared<Project>(openProject(std::make_shared<Outline>(std::move(text)),
                                                         document.settings().overrides,
                                                         session.workspace.overlay()));
          },
      .onTrial =
          [&] {
            work.report(state.tuning.describeProgress(state.choices),
                        100 * state.tuning.trials.size() / state.tuning.plannedTrials);
            onSearch(document, state);
          }};
  if (std::optional<JobError> fault =
          co_await tune(*executor, state.choices, std::move(options), state.tuning))
    co_return *fault;
  const TuningTrial *best = state.tuning.best();
  if (!best)
    co_return Result{work.kind,
                     work.project,
                     "no candidate has computed the same numbers",
                     {state.tuning.trials.front().reason}};
  co_return Result{work.kind, work.project,
                   "best of " + std::to_string(state.tuning.trials.size()) + ": " +
                       state.choices.describe(best->point) + ", " +
                       describeMilliseconds(best->timing.median),
                   compareBest(state.tuning), /*isGood=*/true};
}

void Executions::close(Work &work) {
  bool hasStarted = std::exchange(work.task, nullptr) != nullptr;
  if (work.progress)
    work.progress->end();
  if (auto found = searches.find(work.document.uri);
      hasStarted && found != searches.end() && std::exchange(found->second.isRunning, false))
    onSearch(work.document, found->second);
}

void Executions::finish(JobResult<Result> result) {
  std::shared_ptr<Work> work = std::move(queue.front());
  queue.pop_front();
  close(*work);
  if (const auto *error = std::get_if<JobError>(&result)) {
    if (work->request)
      work->request->fail(ErrorCode::RequestFailed, error->message);
    else
      session.rpc.warn(error->message);
  } else {
    const Result &kept = results[work->document.uri] = std::get<Result>(std::move(result));
    session.refreshViews();
    if (work->request) {
      onResult(work->document, kept);
      work->request->reply({{"summary", kept.summary}, {"details", kept.details}});
    }
  }
  startNext();
}

void Executions::cancel(const std::function<bool(const Work &)> &matches, const std::string &why) {
  auto ended =
      std::ranges::stable_partition(queue, [&](const auto &work) { return !matches(*work); });
  std::vector<std::shared_ptr<Work>> cancelled(ended.begin(), ended.end());
  queue.erase(ended.begin(), ended.end());
  for (const std::shared_ptr<Work> &work : cancelled) {
    close(*work);
    if (work->request)
      work->request->fail(ErrorCode::RequestCancelled, why);
  }
  startNext();
}

void Executions::follow(const Document &document, bool isClosed) {
  cancel(
      [&](const Work &work) {
        return &work.document == &document && (isClosed || work.project != document.project());
      },
      "the script has changed");
  if (isClosed) {
    results.erase(document.uri);
    searches.erase(document.uri);
  }
}

void Executions::cancelProgress(const Json &token) {
  cancel([&](const Work &work) { return work.progress && work.progress->token == token; },
         "it was cancelled");
}

void Executions::stop() {
  cancel([](const Work &) { return true; }, "the server is shutting down");
}

bool Executions::hasWorkOn(const Document &document) const {
  return std::ranges::any_of(queue,
                             [&](const auto &work) { return work->project == document.project(); });
}

const Executions::Result *Executions::resultOf(const Document &document) const {
  auto found = results.find(document.uri);
  return found == results.end() ? nullptr : &found->second;
}

const Executions::Search *Executions::searchOf(const Document &document) const {
  auto found = searches.find(document.uri);
  return found == searches.end() ? nullptr : &found->second;
}

} // namespace tlsp::lsp
