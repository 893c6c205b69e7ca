#include "server/lsp/Searching.h"

#include "core/project/Files.h"

namespace tlsp::lsp {

SearchScope searchScope(const Session &session, const Document *document) {
  SearchScope scope{.overlay = session.workspace.overlay()};
  for (const auto &[uri, open] : session.workspace.documents()) {
    if (open.isMlir() && !open.path().empty())
      scope.openFiles.push_back(open.source());
    if (!document)
      document = &open;
  }
  for (const WorkspaceFolder &folder : session.workspace.folders)
    if (!folder.path.empty())
      scope.folders.push_back(folder.path);
  if (document)
    scope.overrides = document->settings().overrides;
  return scope;
}

References referencesTo(Session &session, const Project &project, const Document *document,
                        const Mention &mention, bool wholeGroup) {
  return findReferences(session.files, project, mention, searchScope(session, document),
                        wholeGroup);
}

std::shared_ptr<const Project> projectOfUri(Session &session, const std::string &uri) {
  if (const Document *document = session.workspace.find(uri))
    return document->project();
  ReadResult read = readSourceFile(pathOfUri(uri));
  const auto *file = std::get_if<DecodedFile>(&read);
  if (!file)
    return nullptr;
  SearchScope scope = searchScope(session, nullptr);
  return std::make_shared<Project>(
      openProject(session.files.of(file->source)->held, scope.overrides, scope.overlay));
}

int symbolKind(OutlineSymbol::Kind kind) {
  enum : std::uint8_t { Module = 2, Method = 6, Function = 12, Variable = 13, Constant = 14 };
  switch (kind) {
  case OutlineSymbol::Kind::Module:
    return Module;
  case OutlineSymbol::Kind::Sequence:
    return Method;
  case OutlineSymbol::Kind::Function:
    return Function;
  case OutlineSymbol::Kind::Global:
    return Variable;
  case OutlineSymbol::Kind::Alias:
    break;
  }
  return Constant;
}

} // namespace tlsp::lsp
