#include "server/lsp/Workspace.h"

#include "core/project/Files.h"

#include <algorithm>

namespace tlsp::lsp {

const WorkspaceFolder *Workspace::folderHolding(const std::string &path) const {
  const WorkspaceFolder *best = nullptr;
  for (const WorkspaceFolder &folder : folders)
    if (path.starts_with(folder.path.ends_with('/') ? folder.path : folder.path + "/") &&
        (!best || folder.path.size() > best->path.size()))
      best = &folder;
  return best;
}

Document *Workspace::find(const std::string &uri) {
  auto found = open.find(uri);
  if (found == open.end()) {
    // One file has many spellings.
    if (const std::string *spelling = convert.openUri(pathOfUri(uri)))
      found = open.find(*spelling);
  }
  return found == open.end() ? nullptr : &found->second;
}

Document &Workspace::get(const std::string &uri) {
  if (Document *document = find(uri))
    return *document;
  throw RpcError(ErrorCode::InvalidParams, uri + " is not open");
}

Overlay Workspace::overlay() const {
  return [this](const std::string &path) -> std::optional<SourceFile> {
    const std::string *uri = convert.uriOfSameFile(path);
    return uri ? std::optional(open.at(*uri).source()) : std::nullopt;
  };
}

FileView Workspace::view(const Document &document) const {
  const LatestAnalysis &own = document.latest();
  if (!own.hasSteps() && !document.path().empty())
    for (const auto &[uri, user] : open)
      if (user.latest().hasSteps())
        if (std::optional<FileId> file = user.latest().idOf(document.source()))
          return {document.names(), own, user.latest(), *file};
  return {document.names(), own, own};
}

Document &Workspace::add(const std::string &uri, std::string text, std::int64_t version) {
  if (find(uri))
    close(uri);
  std::string path = pathOfUri(uri);
  Document &document =
      open.try_emplace(uri, uri, SourceFile(path, std::move(text)).forJobs(), version, overlay())
          .first->second;
  if (!path.empty())
    convert.noteOpened(path, uri);
  document.configure(settingsFor(path));
  scheduler.restart(document, Scheduler::Cause::Load);
  fileChanged(path, Scheduler::Cause::Load);
  return document;
}

void Workspace::close(const std::string &uri) {
  Document &document = get(uri);
  auto isAboutIt = [&](const Json &params) {
    // A command names its document in its first argument.
    const Json &arguments = lookUp(params, "arguments");
    const Json &named = arguments.is_array() && !arguments.empty()
                            ? arguments.front()
                            : lookUp(params, "textDocument/uri");
    return named.is_string() && find(named.get<std::string>()) == &document;
  };
  rpc.cancelWhere(isAboutIt, "the document was closed");
  std::string path = document.path();
  scheduler.forget(document);
  convert.noteClosed(path);
  open.erase(std::string(document.uri));
  fileChanged(path, Scheduler::Cause::Load);
}

void Workspace::fileChanged(const std::string &path, Scheduler::Cause cause) {
  convert.forgetLinks();
  for (auto &[uri, document] : open) {
    if (document.dependsOn(path)) {
      document.outdate();
      scheduler.restart(document, cause);
    }
  }
}

EditorSettings Workspace::settingsFor(const std::string &path) {
  const WorkspaceFolder *folder = folderHolding(path);
  Json section = sentSettings;
  const Json &asked = folder && folder->settings.is_object() ? folder->settings : askedSettings;
  if (asked.is_object())
    section.merge_patch(asked);

  std::string base;
  if (folder)
    base = folder->path;
  else if (!folders.empty())
    base = folders.front().path;
  else if (!path.empty())
    base = folderOf(path);
  std::vector<std::string> problems;
  EditorSettings settings = readEditorSettings(section, base, driverDefaults, problems);
  for (const std::string &problem : problems) {
    if (std::ranges::find(shownProblems, problem) == shownProblems.end()) {
      shownProblems.push_back(problem);
      rpc.warn(problem);
    }
  }
  return settings;
}

bool Workspace::reconfigure() {
  bool changed = false;
  for (auto &[uri, document] : open) {
    EditorSettings settings = settingsFor(document.path());
    const EditorSettings &old = document.settings();
    changed = changed || settings != old;
    bool affectsAnalysis = settings.overrides != old.overrides || settings.run != old.run;
    document.configure(std::move(settings));
    if (affectsAnalysis) {
      document.outdate();
      scheduler.restart(document, Scheduler::Cause::Load);
    }
  }
  return changed;
}

} // namespace tlsp::lsp
