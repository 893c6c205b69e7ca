#include "server/lsp/features/Execution.h"

#include "server/lsp/Features.h"

#include "llvm/ADT/StringExtras.h"

namespace tlsp::lsp {
namespace {

using WorkKind = Executions::Kind;

constexpr const char *kApplyTrial = "transform-lsp.applyTrial";
constexpr std::array kWorkKinds{std::pair(WorkKind::Verify, "Verify"),
                                std::pair(WorkKind::Benchmark, "Benchmark"),
                                std::pair(WorkKind::Tune, "Tune")};

std::string commandOf(WorkKind kind) { return std::string("transform-lsp.") + nameOf(kind); }

Document &documentOfCommand(Session &session, const Request &request) {
  Document &document =
      session.workspace.get(request.params().at("arguments").at(0).get<std::string>());
  if (!document.isMlir())
    throw RpcError(ErrorCode::InvalidParams, document.uri + " is not an MLIR document");
  return document;
}

void startFromCommand(Session &session, WorkKind kind, const Request &request) {
  const Json &arguments = request.params().at("arguments");
  Json trials = arguments.size() > 1 ? arguments.at(1) : Json(kDefaultTrials);
  if (!trials.is_number_integer() || trials < 1 || trials > kMostTrials)
    throw RpcError(ErrorCode::InvalidParams,
                   "the number of trials is from 1 to " + std::to_string(kMostTrials));
  session.executions.start(documentOfCommand(session, request), kind, request, trials);
}

/// The edit is made for the text as it is now, so that one trial can follow another.
void applyTrial(Session &session, const Document &document, std::size_t index) {
  const Executions::Search *search = session.executions.searchOf(document);
  if (!search || index >= search->tuning.trials.size())
    throw RpcError(ErrorCode::InvalidParams, "the document has no such trial");
  Choices now(*document.project(), {});
  if (now.all != search->choices.all)
    throw RpcError(ErrorCode::RequestFailed, "the knobs have changed since this trial; tune again");
  const Point &point = search->tuning.trials[index].point;
  session.rpc.call("workspace/applyEdit",
                   {{"label", "Select " + now.describe(point)},
                    {"edit", session.workspaceEdit(document, now.editsFor(point))}});
}

void sendSearch(Session &session, const Document &document, const Executions::Search &search) {
  const Tuning &tuning = search.tuning;
  Json trials = Json::array();
  for (const TuningTrial &trial : tuning.trials) {
    Json &entry = trials.emplace_back(Json{{"choices", search.choices.describe(trial.point)},
                                           {"status", nameOf(trial.status)},
                                           {"finalist", trial.isFinalist}});
    if (trial.status == TrialStatus::Same)
      entry["milliseconds"] = trial.timing.median;
    else
      entry["reason"] = trial.reason;
  }
  Json params = {{"uri", document.uri},
                 {"running", search.isRunning},
                 {"planned", tuning.plannedTrials},
                 {"trials", std::move(trials)}};
  if (const TuningTrial *best = tuning.best())
    params["best"] = best - tuning.trials.data();
  session.rpc.notify("transform/trials", std::move(params));
}

void showResult(Session &session, const Document &document, const Executions::Result &result) {
  constexpr int kWarning = 2;
  constexpr int kInfo = 3;
  constexpr std::size_t kMostDetails = 5;
  std::vector<std::string> parts{result.summary};
  llvm::append_range(parts, llvm::ArrayRef(result.details).take_front(kMostDetails));
  if (result.details.size() > kMostDetails)
    parts.push_back("And " + std::to_string(result.details.size() - kMostDetails) + " more");
  Json params = {
      {"type", result.isGood ? kInfo : kWarning},
      {"message", withoutLinks(document.displayName() + ": " + llvm::join(parts, ". ") + ".")}};
  if (result.kind != WorkKind::Tune || !result.isGood ||
      !session.clientSupports("workspace/applyEdit"))
    return session.rpc.notify("window/showMessage", std::move(params));

  const Tuning &tuning = session.executions.searchOf(document)->tuning;
  params["actions"] = Json::array({Json{{"title", "Apply"}}});
  session.rpc.call("window/showMessageRequest", std::move(params),
                   [&session, uri = document.uri, project = result.project,
                    best = tuning.best() - tuning.trials.data()](const Json &action) {
                     const Document *open = session.workspace.find(uri);
                     const auto *search = open ? session.executions.searchOf(*open) : nullptr;
                     if (!action.is_null() && search && search->project == project)
                       applyTrial(session, *open, best);
                   });
}

} // namespace

std::vector<Json> executionCommands(const Session &session, const Document &document) {
  auto command = [&](const std::string &title, WorkKind kind) {
    return Json{
        {"title", title}, {"command", commandOf(kind)}, {"arguments", Json::array({document.uri})}};
  };
  std::vector<Json> commands;
  commands.reserve(kWorkKinds.size() + 1);
  for (auto [kind, title] : kWorkKinds)
    commands.push_back(command(title, kind));
  if (const Executions::Result *result = session.executions.resultOf(document))
    commands.push_back(
        command(result->summary + (result->project == document.project() ? "" : " (out of date)"),
                result->kind));
  return commands;
}

void addExecution(Session &session) {
  Executions &executions = session.executions;
  executions.onSearch = std::bind_front(sendSearch, std::ref(session));
  executions.onResult = std::bind_front(showResult, std::ref(session));
  for (auto [kind, title] : kWorkKinds)
    session.onCommand(commandOf(kind), std::bind_front(startFromCommand, std::ref(session), kind));
  session.capabilities["executeCommandProvider"]["workDoneProgress"] = true;
  session.onCommand(kApplyTrial, [&](const Request &request) {
    applyTrial(session, documentOfCommand(session, request),
               request.params().at("arguments").at(1));
    request.reply(nullptr);
  });

  session.scheduler.listen([&](const Document &document, const Progress &progress) {
    executions.follow(document, progress.state == Progress::State::Idle && !progress.outcome);
  });
  session.rpc.onNotification("window/workDoneProgress/cancel", [&](const Json &params) {
    executions.cancelProgress(params.at("token"));
  });
  session.rpc.onNotification("textDocument/didSave", [&](const Json &params) {
    Document &document =
        session.workspace.get(params.at("textDocument").at("uri").get<std::string>());
    if (document.isMlir() && document.settings().verifiesOnSave && !executions.hasWorkOn(document))
      executions.start(document, WorkKind::Verify, std::nullopt);
  });
}

} // namespace tlsp::lsp
