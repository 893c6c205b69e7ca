#pragma once

#include "core/ide/FileView.h"
#include "server/lsp/Convert.h"
#include "server/lsp/Scheduler.h"

namespace tlsp::lsp {

struct WorkspaceFolder {
  std::string uri;
  std::string path;
  /// What the client answered when asked for this folder's settings.
  Json settings;
};

/// The open documents and folders, and which documents a change affects.
class Workspace {
public:
  Workspace(Connection &rpc, Converter &convert, Scheduler &scheduler)
      : rpc(rpc), convert(convert), scheduler(scheduler) {}

  /// By URI.
  const std::map<std::string, Document> &documents() const { return open; }
  Document *find(const std::string &uri);
  /// Throws `InvalidParams` if it is not open.
  Document &get(const std::string &uri);
  /// The text of open documents by path.
  Overlay overlay() const;
  /// The document with its own trace, or else that of an open script which uses it. It is valid
  /// until the event loop goes on.
  FileView view(const Document &document) const;

  Document &add(const std::string &uri, std::string text, std::int64_t version);
  /// Fails the requests about it that are still unanswered.
  void close(const std::string &uri);
  /// Analyses again the documents that use this file.
  void fileChanged(const std::string &path, Scheduler::Cause cause);

  std::vector<WorkspaceFolder> folders;
  /// The innermost folder that holds the path, or null.
  const WorkspaceFolder *folderHolding(const std::string &path) const;
  /// The settings that the client sent unasked, and those it gave when asked for no folder.
  Json sentSettings = Json::object();
  Json askedSettings;
  DriverDefaults driverDefaults;
  /// Applies the folders and settings above. Returns whether any document's settings changed.
  bool reconfigure();

private:
  EditorSettings settingsFor(const std::string &path);

  Connection &rpc;
  Converter &convert;
  Scheduler &scheduler;
  std::map<std::string, Document> open;
  /// Each is shown once.
  std::vector<std::string> shownProblems;
};

} // namespace tlsp::lsp
