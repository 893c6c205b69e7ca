#include "server/lsp/Scheduler.h"

#include "core/findings/RuleIds.h"

#include <algorithm>

namespace tlsp::lsp {
namespace {

using namespace std::chrono_literals;
using State = Progress::State;

constexpr auto kPatience = 3s;

bool isRunnable(const Analysis &analysis) {
  return std::ranges::any_of(analysis.sections, &SectionAnalysis::runnable);
}

/// A fault of the tool must show where the user looks, and never as a clean file.
Analysis analysisOfFault(const Project &project, const JobError &error) {
  const SourceFile &file = project.inputs.main();
  Analysis analysis;
  analysis.findings.push_back({rule::kCrash, Severity::Error,
                               error.at.value_or(Span{kMainFile, file.lineRange(0)}),
                               "the file was not analysed: " + error.message});
  SectionAnalysis &section = analysis.sections.emplace_back();
  section.range = {0, file.size()};
  section.hasScript = true;
  section.run.reason = error.message;
  return analysis;
}

void explainMissingRun(Analysis &analysis, RunWhen when) {
  for (SectionAnalysis &section : analysis.sections)
    if (section.runnable)
      section.run.reason = when == RunWhen::Never    ? "transformLsp.run is \"off\""
                           : when == RunWhen::OnSave ? "the script runs when the file is saved"
                                                     : "the script is running";
}

} // namespace

void Scheduler::restart(Document &document, Cause cause) {
  if (!document.isMlir() || stopped)
    return;
  Work &work = works[&document];
  RunWhen when = document.settings().run;
  bool awaited = std::ranges::any_of(work.waiters, [](const std::weak_ptr<Waiter> &weak) {
    std::shared_ptr<Waiter> waiter = weak.lock();
    return waiter && waiter->demandsRun;
  });
  work.progress = {State::Analysing, ++runs, nullptr};
  work.wantsRun =
      when == RunWhen::OnType || (when == RunWhen::OnSave && (cause == Cause::Load || awaited));
  work.due = false;
  work.run = nullptr;
  work.early.reset();
  work.analysis = loop.after(0ms, [this, &document] {
    announce(document);
    works.at(&document).analysis = analyse(document, false);
  });
  work.pause =
      loop.after(cause == Cause::Edit ? document.settings().debounce : 0ms, [this, &document] {
        works.at(&document).due = true;
        advance(document);
      });
}

void Scheduler::demandRun(Document &document) {
  auto found = works.find(&document);
  if (found == works.end() || document.settings().run == RunWhen::Never)
    return;
  Work &work = found->second;
  if (work.wantsRun)
    return;
  work.wantsRun = work.due = true;
  if (work.progress.state == State::Idle && isRunnable(work.progress.outcome->analysis)) {
    work.progress.run = ++runs;
    work.progress.state = State::Analysing;
    advance(document);
  }
}

void Scheduler::hurry(Document &document) {
  if (auto found = works.find(&document); found != works.end()) {
    found->second.due = true;
    advance(document);
  }
}

void Scheduler::expectPreview(const Document &document, RenderRequest request) {
  if (auto found = works.find(&document); found != works.end())
    found->second.preview = request;
}

void Scheduler::forget(const Document &document) {
  auto found = works.find(&document);
  if (found == works.end())
    return;
  // Listeners end what they show of a run.
  found->second.progress = {State::Idle, found->second.progress.run, nullptr};
  announce(document);
  works.erase(found);
  jobs.forget(document.path());
}

void Scheduler::stop() {
  stopped = true;
  works.clear();
}

Task Scheduler::analyse(Document &document, bool run) {
  std::shared_ptr<const Project> project = document.project();
  AnalyseOptions options{.run = run, .checkpoints = true, .asksDriver = run};
  if (auto preview = run ? std::exchange(works.at(&document).preview, {}) : std::nullopt;
      preview && preview->section < project->outline->sections.size() &&
      preview->payloadSection < std::max<std::size_t>(project->inputs.payloadSections.size(), 1))
    options.renderings = {*preview};
  return jobs.analyse(project, options,
                      [this, &document, project, run](JobResult<Analysis> result) {
                        auto *error = std::get_if<JobError>(&result);
                        Outcome outcome{document.version, project,
                                        error ? analysisOfFault(*project, *error)
                                              : std::get<Analysis>(std::move(result))};
                        if (Work &work = works.at(&document); run && !work.progress.outcome)
                          work.early = std::move(outcome);
                        else
                          receive(document, std::move(outcome), run);
                      });
}

void Scheduler::receive(Document &document, Outcome outcome, bool ran) {
  Work &work = works.at(&document);
  // A driver has its say on a script that cannot run, too.
  bool complete = ran || !(isRunnable(outcome.analysis) || outcome.project->inputs.driver);
  if (!ran)
    work.wasRunnable = !complete;
  if (complete) {
    work.run = nullptr;
    work.early.reset();
  } else {
    explainMissingRun(outcome.analysis, work.wantsRun ? RunWhen::OnType : document.settings().run);
  }
  document.latest().learn(*outcome.project, outcome.analysis,
                          complete || document.settings().run == RunWhen::Never);
  work.progress.outcome = std::make_shared<Outcome>(std::move(outcome));
  work.progress.state = complete || !work.wantsRun ? State::Idle : State::Analysing;
  if (work.progress.state == State::Idle)
    document.latest().settle();
  announce(document);
  wake(document, work.progress.state == State::Idle ? Need::Settled : Need::Facts);
  advance(document);
}

void Scheduler::advance(Document &document) {
  Work &work = works.at(&document);
  if (work.progress.state != State::Analysing || !work.due || !work.wantsRun)
    return;
  if (!work.run && (work.progress.outcome || work.wasRunnable)) {
    work.runBegan = std::chrono::steady_clock::now();
    work.run = analyse(document, true);
  }
  if (!work.progress.outcome)
    return;
  work.progress.state = State::Running;
  announce(document);
  if (std::optional<Outcome> early = std::exchange(work.early, {}))
    receive(document, std::move(*early), true);
}

void Scheduler::announce(const Document &document) {
  for (const Listener &listener : listeners)
    listener(document, works.at(&document).progress);
}

std::weak_ptr<Scheduler::Waiter> Scheduler::wait(Document &document, Waiter waiter) {
  auto found = works.find(&document);
  if (found == works.end())
    throw RpcError(ErrorCode::InvalidParams, document.uri + " is not an MLIR document");
  const Progress &progress = found->second.progress;
  if (progress.state == State::Idle || (waiter.need == Need::Facts && progress.outcome)) {
    waiter.callback();
    return {};
  }
  auto shared = std::make_shared<Waiter>(std::move(waiter));
  shared->request.keep(shared);
  found->second.waiters.push_back(shared);
  return shared;
}

void Scheduler::wake(Document &document, Need upTo) {
  Work &work = works.at(&document);
  for (const std::weak_ptr<Waiter> &weak : std::exchange(work.waiters, {})) {
    std::shared_ptr<Waiter> waiter = weak.lock();
    if (!waiter || !waiter->callback)
      continue;
    if (waiter->need <= upTo)
      waiter->request.guard(std::exchange(waiter->callback, {}));
    else
      work.waiters.push_back(weak);
  }
}

void Scheduler::beforeEdit(Document &document) {
  // A waiter for the facts may go on to wait for the trace.
  auto mustWake = [](const std::weak_ptr<Waiter> &weak) {
    std::shared_ptr<Waiter> waiter = weak.lock();
    return waiter && waiter->need != Need::Settled;
  };
  while (works.contains(&document) && std::ranges::any_of(works.at(&document).waiters, mustWake))
    wake(document, Need::Trace);
}

void Scheduler::whenAnalysed(const Request &request, Document &document,
                             std::function<void()> callback) {
  wait(document, {Need::Facts, request, std::move(callback)});
}

void Scheduler::whenTraced(const Request &request, Document &document,
                           std::function<void()> callback) {
  std::weak_ptr<Waiter> weak = wait(document, {Need::Trace, request, std::move(callback)});
  if (weak.expired())
    return;
  std::chrono::milliseconds patience = kPatience;
  if (const Work &work = works.at(&document); work.progress.state == State::Running)
    patience -= std::chrono::floor<std::chrono::milliseconds>(std::chrono::steady_clock::now() -
                                                              work.runBegan);
  request.keep(loop.after(patience, [weak] {
    if (std::shared_ptr<Waiter> waiter = weak.lock(); waiter && waiter->callback)
      waiter->request.guard(std::exchange(waiter->callback, {}));
  }));
}

void Scheduler::whenSettled(const Request &request, Document &document,
                            std::function<void(std::shared_ptr<const Outcome>)> callback,
                            bool demandsRun) {
  if (demandsRun) {
    demandRun(document);
    // Whoever waits for the result gains nothing from the pause.
    hurry(document);
  }
  wait(document, {Need::Settled, request,
                  [this, &document, callback = std::move(callback)] {
                    callback(works.at(&document).progress.outcome);
                  },
                  demandsRun});
}

} // namespace tlsp::lsp
