#include "server/lsp/Features.h"
#include "server/lsp/Session.h"

#include <algorithm>

namespace tlsp::lsp {
namespace {

using Cause = Scheduler::Cause;

constexpr int kIncrementalSync = 2;

std::string uriIn(const Json &params) {
  return params.at("textDocument").at("uri").get<std::string>();
}

/// JSON allows numbers that no integer holds.
std::int64_t versionOf(const Json &number) {
  constexpr double kLargestExact = 0x1p53;
  return static_cast<std::int64_t>(std::clamp(number.get<double>(), -kLargestExact, kLargestExact));
}

void change(Session &session, const Json &params) {
  Document &document = session.workspace.get(uriIn(params));
  std::int64_t version = versionOf(params.at("textDocument").at("version"));
  const auto &changes = params.at("contentChanges").get_ref<const Json::array_t &>();
  // A malformed change must throw before any is made.
  for (const Json &edit : changes) {
    std::ignore = edit.at("text").get_ref<const std::string &>();
    if (const Json &range = lookUp(edit, "range"); !range.is_null())
      session.convert.offsets(document.source(), range);
  }

  session.scheduler.beforeEdit(document);
  for (const Json &edit : changes) {
    const Json &range = lookUp(edit, "range");
    document.replace(range.is_null() ? Range{0, document.source().size()}
                                     : session.convert.offsets(document.source(), range),
                     edit.at("text").get_ref<const std::string &>());
  }
  document.version = version;
  session.scheduler.restart(document, Cause::Edit);
  session.workspace.fileChanged(document.path(), Cause::Edit);
}

void save(Session &session, const Json &params) {
  Document &saved = session.workspace.get(uriIn(params));
  session.scheduler.demandRun(saved);
  session.scheduler.hurry(saved);
  for (const auto &[uri, document] : session.workspace.documents())
    if (document.isMlir() && document.settings().run == RunWhen::OnSave &&
        document.project()->dependsOn(saved.path()))
      session.scheduler.demandRun(session.workspace.get(uri));
}

} // namespace

void addTextSync(Session &session) {
  session.capabilities["textDocumentSync"] = {
      {"openClose", true}, {"change", kIncrementalSync}, {"save", true}};
  Connection &rpc = session.rpc;
  rpc.onNotification("textDocument/didOpen", [&](const Json &params) {
    const Json &item = params.at("textDocument");
    session.workspace.add(uriIn(params), item.at("text").get<std::string>(),
                          versionOf(item.value("version", Json(0))));
  });
  rpc.onNotification("textDocument/didChange",
                     [&](const Json &params) { change(session, params); });
  rpc.onNotification("textDocument/didSave", [&](const Json &params) { save(session, params); });
  rpc.onNotification("textDocument/didClose",
                     [&](const Json &params) { session.workspace.close(uriIn(params)); });
}

} // namespace tlsp::lsp
