#include "server/lsp/Session.h"

#include <algorithm>

namespace tlsp::lsp {

Session::Session(EventLoop &loop, JobRunner &jobs, Connection &rpc, Toolchain toolchain)
    : loop(loop), jobs(jobs), rpc(rpc), scheduler(loop, jobs), workspace(rpc, convert, scheduler),
      diagnostics(rpc, convert, workspace), executions(*this, std::move(toolchain)) {
  scheduler.listen([this](const Document &document, const Progress &progress) {
    diagnostics.update(document, progress);
  });
}

// NOLINTNEXTLINE(bugprone-exception-escape): only running out of memory throws here.
Session::~Session() {
  executions.stop();
  rpc.cancelWhere([](const Json &) { return true; }, "the server is exiting");
}

const Json &Session::clientCapability(std::string_view path) const {
  return lookUp(lookUp(client, "capabilities"), path);
}

bool Session::clientLists(std::string_view path, const Json &item) const {
  const Json &list = clientCapability(path);
  return list.is_array() && std::find(list.begin(), list.end(), item) != list.end();
}

void Session::onDocumentRequest(const std::string &method,
                                std::function<void(const Request &, Document &)> handler) {
  rpc.onRequest(method, [this, handler = std::move(handler)](const Request &request) {
    handler(request,
            workspace.get(request.params().at("textDocument").at("uri").get<std::string>()));
  });
}

void Session::answer(const std::string &method,
                     std::function<Json(const Json &, Document &)> handler) {
  onDocumentRequest(method,
                    [handler = std::move(handler)](const Request &request, Document &document) {
                      request.reply(handler(request.params(), document));
                    });
}

void Session::onCommand(const std::string &name, Connection::RequestHandler handler) {
  capabilities["executeCommandProvider"]["commands"].push_back(name);
  commands[name] = std::move(handler);
  rpc.onRequest("workspace/executeCommand", [this](const Request &request) {
    auto asked = request.params().at("command").get<std::string>();
    auto found = commands.find(asked);
    if (found == commands.end())
      throw RpcError(ErrorCode::InvalidParams, "unknown command " + asked);
    found->second(request);
  });
}

Json Session::workspaceEdit(const Document &document, const std::vector<TextEdit> &edits) const {
  Json encoded = convert.edits(document.source(), edits);
  if (!clientSupports("workspace/workspaceEdit/documentChanges"))
    return {{"changes", {{document.uri, std::move(encoded)}}}};
  // With its version, the client refuses the edit if the text has changed since.
  Json change = {{"textDocument", {{"uri", document.uri}, {"version", document.version}}},
                 {"edits", std::move(encoded)}};
  return {{"documentChanges", Json::array({std::move(change)})}};
}

void Session::refreshViews() {
  refreshing = loop.after(std::chrono::milliseconds(0), [this] {
    if (workspace.documents().empty())
      return;
    for (std::string view : {"inlayHint", "codeLens", "semanticTokens"})
      if (clientSupports("workspace/" + view + "/refreshSupport") &&
          capabilities.contains(view + "Provider"))
        rpc.call("workspace/" + view + "/refresh", nullptr);
  });
}

} // namespace tlsp::lsp
