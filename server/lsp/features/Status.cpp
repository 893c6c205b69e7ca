#include "core/ide/preview/RunReport.h"
#include "server/lsp/Features.h"
#include "server/lsp/Session.h"
#include "server/lsp/TraceJson.h"
#include "server/lsp/WorkDone.h"

namespace tlsp::lsp {
namespace {

using State = Progress::State;

/// A shorter run would only make the indicator flash.
constexpr std::chrono::milliseconds kLongRun{400};

const char *nameOf(State state) {
  return std::array{"analysing", "running", "idle"}.at(static_cast<std::size_t>(state));
}

void sendStatus(Session &session, const Document &document, const Progress &progress) {
  Json params = {{"uri", document.uri},
                 {"version", document.version},
                 {"run", progress.run},
                 {"state", nameOf(progress.state)}};
  const Inputs &inputs =
      (progress.outcome ? progress.outcome->project : document.project())->inputs;
  std::vector<FileId> used = inputs.libraries;
  if (inputs.payload)
    used.push_back(*inputs.payload);
  for (FileId id : used)
    params["files"].push_back(session.convert.uri(inputs.files[id], document.uri));
  if (progress.state == State::Idle) {
    const Outcome &outcome = *progress.outcome;
    params["runs"] = TraceJson{session.convert, outcome.project->inputs.files, document.uri}.runs(
        outcome.analysis);
    params["summary"] = describeRuns(document.latest());
    if (!outcome.project->otherDriver.empty() && !outcome.project->inputs.driver)
      params["otherDriver"] = outcome.project->otherDriver;
  }
  session.rpc.notify("transform/status", std::move(params));
}

/// Work-done progress for as long as it lives, once the run has proved long.
class RunIndicator {
public:
  RunIndicator(Session &session, const std::string &name, std::uint64_t run)
      : delay(session.loop.after(kLongRun, [this, &session, name, run] {
          progress.emplace(session.rpc, "transform-lsp/run/" + std::to_string(run),
                           WorkDone::Token::Ours, "Running " + name, /*isCancellable=*/false);
        })) {}

  void end() {
    if (progress)
      progress->end();
  }

private:
  Task delay;
  std::optional<WorkDone> progress;
};

} // namespace

void addStatus(Session &session) {
  session.scheduler.listen([&](const Document &document, const Progress &progress) {
    // A closed document has no status, and the static findings do not change it.
    bool isNews = progress.state == State::Analysing ? !progress.outcome : !!progress.outcome;
    if (isNews)
      sendStatus(session, document, progress);
    if (isNews && progress.state == State::Idle)
      session.refreshViews();
  });

  if (!session.clientSupports("window/workDoneProgress"))
    return;
  auto indicators = std::make_shared<std::map<std::string, std::shared_ptr<RunIndicator>>>();
  session.scheduler.listen([&, indicators](const Document &document, const Progress &progress) {
    if (auto old = indicators->extract(document.uri))
      old.mapped()->end();
    if (progress.state == State::Running)
      indicators->emplace(document.uri, std::make_shared<RunIndicator>(
                                            session, document.displayName(), progress.run));
  });
}

} // namespace tlsp::lsp
