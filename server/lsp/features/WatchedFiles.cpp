#include "core/project/Files.h"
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

} // namespace

void addWatchedFiles(Session &session) {
  session.rpc.onNotification("workspace/didChangeWatchedFiles", [&](const Json &params) {
    for (const Json &event : params.at("changes")) {
      auto uri = event.at("uri").get<std::string>();
      // The disk does not matter while a buffer stands for the file, but jobs read TableGen there.
      if (!session.workspace.find(uri) || uri.ends_with(".td"))
        session.workspace.fileChanged(pathOfUri(uri), Scheduler::Cause::Load);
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
