#include "server/lsp/Features.h"
#include "server/lsp/Session.h"

namespace tlsp::lsp {
namespace {

constexpr const char *kSection = "transformLsp";

/// Clients send the section with its name or without.
Json sectionOf(const Json &settings) {
  return settings.contains(kSection) ? settings[kSection] : settings;
}

void addFolder(Workspace &workspace, const Json &uri) {
  if (!uri.is_string())
    return;
  if (std::string path = pathOfUri(uri.get<std::string>()); !path.empty())
    workspace.folders.push_back({uri.get<std::string>(), path, nullptr});
}

void apply(Session &session) {
  if (session.workspace.reconfigure())
    session.refreshViews();
}

void askForSettings(Session &session) {
  if (!session.clientSupports("workspace/configuration"))
    return;
  Json items = Json::array();
  items.push_back({{"section", kSection}});
  for (const WorkspaceFolder &folder : session.workspace.folders)
    items.push_back({{"section", kSection}, {"scopeUri", folder.uri}});
  session.rpc.call("workspace/configuration", {{"items", items}},
                   [&session, items](const Json &answers) {
                     session.workspace.askedSettings = answers.at(0);
                     for (std::size_t index = 1; index < items.size(); ++index)
                       for (WorkspaceFolder &folder : session.workspace.folders)
                         if (items[index]["scopeUri"] == folder.uri && index < answers.size())
                           folder.settings = answers[index];
                     apply(session);
                   });
}

void changeSettings(Session &session, const Json &params) {
  if (const Json &sent = sectionOf(lookUp(params, "settings")); sent.is_object()) {
    const Json &initial = sectionOf(lookUp(session.client, "initializationOptions"));
    session.workspace.sentSettings = initial.is_object() ? initial : Json::object();
    session.workspace.sentSettings.merge_patch(sent);
    apply(session);
  }
  askForSettings(session);
}

void changeFolders(Session &session, const Json &params) {
  Workspace &workspace = session.workspace;
  for (const Json &removed : lookUp(params, "event/removed"))
    std::erase_if(workspace.folders,
                  [&](const WorkspaceFolder &folder) { return removed.at("uri") == folder.uri; });
  for (const Json &added : lookUp(params, "event/added"))
    addFolder(workspace, added.at("uri"));
  apply(session);
  askForSettings(session);
}

} // namespace

void addConfiguration(Session &session) {
  session.capabilities["workspace"]["workspaceFolders"] = {{"supported", true},
                                                           {"changeNotifications", true}};
  Workspace &workspace = session.workspace;
  for (const Json &folder : lookUp(session.client, "workspaceFolders"))
    addFolder(workspace, lookUp(folder, "uri"));
  if (workspace.folders.empty())
    addFolder(workspace, lookUp(session.client, "rootUri"));
  if (const Json &sent = sectionOf(lookUp(session.client, "initializationOptions"));
      sent.is_object())
    workspace.sentSettings = sent;

  workspace.driverDefaults.trustsFolder =
      lookUp(session.client, "initializationOptions/trusted") != false;

  Connection &rpc = session.rpc;
  rpc.onNotification("initialized", [&](const Json &) {
    if (session.clientSupports("workspace/didChangeConfiguration/dynamicRegistration")) {
      Json registration = {{"id", "settings"},
                           {"method", "workspace/didChangeConfiguration"},
                           {"registerOptions", {{"section", kSection}}}};
      session.rpc.call("client/registerCapability",
                       {{"registrations", Json::array({registration})}});
    }
    askForSettings(session);
  });
  rpc.onNotification("workspace/didChangeConfiguration",
                     [&](const Json &params) { changeSettings(session, params); });
  rpc.onNotification("workspace/didChangeWorkspaceFolders",
                     [&](const Json &params) { changeFolders(session, params); });
}

} // namespace tlsp::lsp
