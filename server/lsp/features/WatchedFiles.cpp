#include "core/project/Files.h"
#include "server/lsp/DiskPoller.h"
#include "server/lsp/Features.h"
#include "server/lsp/Session.h"

#include <set>

namespace tlsp::lsp {
namespace {

void watch(Session &session, const std::string &id, const Json &patterns) {
  Json watchers = Json::array();
  for (const Json &pattern : patterns)
    watchers.push_back({{"globPattern", pattern}});
  Json registration = {{"id", id},
                       {"method", "workspace/didChangeWatchedFiles"},
                       {"registerOptions", {{"watchers", std::move(watchers)}}}};
  session.rpc.call("client/registerCapability", {{"registrations", Json::array({registration})}});
}

/// LSP's globs have no escape, so a special character becomes a wildcard.
Json patternFor(const std::string &path) {
  std::string name = path.substr(path.rfind('/') + 1);
  std::ranges::replace_if(
      name, [](char c) { return std::string_view("*[]{}").find(c) != std::string_view::npos; },
      '?');
  return {{"baseUri", uriOfPath(folderOf(path))}, {"pattern", name}};
}

/// Plain patterns reach only into the workspace folders.
void watchOutsideFiles(Session &session, const Inputs &inputs, std::set<std::string> &watched) {
  std::vector<std::string> paths = inputs.settings.tablegenFiles;
  for (FileId id = kMainFile + 1; id < inputs.files.size(); ++id)
    paths.push_back(inputs.files[id].path());
  Json patterns = Json::array();
  for (const std::string &path : paths)
    if (!session.workspace.folderHolding(path) && watched.insert(path).second)
      patterns.push_back(patternFor(path));
  if (!patterns.empty())
    watch(session, "outside-files-" + std::to_string(watched.size()), patterns);
}

void changeOnDisk(Session &session, const std::string &path) {
  session.convert.forgetLinks();
  // The disk does not matter while a buffer stands for the file, but jobs read TableGen there.
  if (!session.convert.openUri(path) || path.ends_with(".td"))
    session.workspace.fileChanged(path, Scheduler::Cause::Load);
}

std::set<std::string> dependenciesOfAll(const Session &session) {
  std::set<std::string> paths;
  for (const auto &[uri, document] : session.workspace.documents())
    if (document.isMlir())
      paths.insert(document.project()->dependencies.begin(),
                   document.project()->dependencies.end());
  return paths;
}

} // namespace

void addWatchedFiles(Session &session) {
  auto poller = std::make_shared<DiskPoller>(
      session.loop, [&] { return dependenciesOfAll(session); },
      [&](const std::string &path) { changeOnDisk(session, path); });
  session.scheduler.listen([poller](const Document &document, const Progress &progress) {
    if (progress.state == Progress::State::Analysing && !progress.outcome)
      for (const std::string &path : document.project()->dependencies)
        poller->add(path);
  });
  session.rpc.onNotification("workspace/didChangeWatchedFiles",
                             [&, &poller = *poller](const Json &params) {
                               for (const Json &event : params.at("changes")) {
                                 std::string path = pathOfUri(event.at("uri").get<std::string>());
                                 poller.noteChange(path);
                                 changeOnDisk(session, path);
                               }
                             });
  if (!session.clientSupports("workspace/didChangeWatchedFiles/dynamicRegistration"))
    return;
  session.rpc.onNotification("initialized", [&](const Json &) {
    watch(session, "workspace-files",
          Json::array({"**/*.mlir", "**/*.mlirbc", "**/*.td", "**/.transform-lsp.json"}));
  });
  if (session.clientSupports("workspace/didChangeWatchedFiles/relativePatternSupport"))
    session.scheduler.listen(
        [&, watched = std::set<std::string>()](const Document &, const Progress &progress) mutable {
          if (progress.outcome)
            watchOutsideFiles(session, progress.outcome->project->inputs, watched);
        });
}

} // namespace tlsp::lsp
