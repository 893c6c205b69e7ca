#include "core/ide/preview/RunReport.h"
#include "server/lsp/Features.h"
#include "server/lsp/Session.h"
#include "server/lsp/TraceJson.h"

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
class RunIndicator : public std::enable_shared_from_this<RunIndicator> {
public:
  RunIndicator(Session &session, std::string name, std::uint64_t run)
      : rpc(session.rpc), name(std::move(name)), token("transform-lsp/run/" + std::to_string(run)),
        delay(session.loop.after(kLongRun, [this] { create(); })) {}

  void end() {
    if (begun)
      send({{"kind", "end"}});
  }

private:
  void create() {
    rpc.call("window/workDoneProgress/create", {{"token", token}},
             [weak = weak_from_this()](const Json &) {
               if (std::shared_ptr<RunIndicator> self = weak.lock()) {
                 self->begun = true;
                 self->send({{"kind", "begin"}, {"title", withoutLinks("Running " + self->name)}});
               }
             });
  }
  void send(Json value) {
    rpc.notify("$/progress", {{"token", token}, {"value", std::move(value)}});
  }

  Connection &rpc;
  std::string name;
  std::string token;
  Task delay;
  bool begun = false;
};

std::string displayName(const Document &document) {
  const std::string &path = document.path();
  return path.empty() ? document.uri : path.substr(path.rfind('/') + 1);
}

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
                                            session, displayName(document), progress.run));
  });
}

} // namespace tlsp::lsp
