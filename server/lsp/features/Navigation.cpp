#include "core/project/Origins.h"
#include "server/lsp/Features.h"
#include "server/lsp/Searching.h"

namespace tlsp::lsp {
namespace {

using Role = Occurrence::Role;

Json locationOf(const Session &session, const Occurrence &place, const Document &document) {
  return session.convert.location(place.file->source(), place.range(), document.uri);
}

/// The places in files that exist which an op's `loc(...)` names.
Json originsOf(const IndexedFile &file, Offset offset) {
  Json locations = Json::array();
  for (const WrittenPlace &place : findOrigins(file, offset)) {
    LineColumn start = countedFromZero(place.start);
    Json position = {{"line", start.line}, {"character", start.column}};
    if (std::optional<std::string> path = findOriginFile(place.path, file.source().path()))
      locations.push_back(
          {{"uri", uriOfPath(*path)}, {"range", {{"start", position}, {"end", position}}}});
  }
  return locations;
}

Json definition(Session &session, const Json &params, const Document &document) {
  IndexedFilePtr home = session.files.of(document.outline());
  Offset offset = session.cursor(params, document);
  if (Json origins = originsOf(*home, offset); !origins.empty())
    return origins;
  std::optional<Mention> mention = subjectAt(*home, offset);
  if (!mention)
    return Json::array();
  const Project &project = *document.project();
  std::optional<Occurrence> found = findDefinition({{home}}, *mention);
  auto isSettled = [&] { return found && found->role == Role::Definition; };
  if (!isSettled())
    found = findDefinition(session.files.withLibraries(project), *mention);
  if (!isSettled())
    found = findDefinition(referencesTo(session, project, &document, *mention).linked, *mention);
  return found ? Json::array({locationOf(session, *found, document)}) : Json::array();
}

Json declaration(Session &session, const Json &params, const Document &document) {
  IndexedFilePtr home = session.files.of(document.outline());
  std::optional<Mention> mention = subjectAt(*home, session.cursor(params, document));
  std::optional<Occurrence> found = mention ? findDefinition({{home}}, *mention) : std::nullopt;
  return found ? Json::array({locationOf(session, *found, document)})
               : definition(session, params, document);
}

Json references(Session &session, const Json &params, const Document &document) {
  Json locations = Json::array();
  IndexedFilePtr home = session.files.of(document.outline());
  std::optional<Mention> mention = subjectAt(*home, session.cursor(params, document));
  if (!mention)
    return locations;
  bool all = lookUp(params, "context/includeDeclaration") == true;
  References found = referencesTo(session, *document.project(), &document, *mention);
  for (const Occurrence &place : found.occurrences)
    if (all || place.role == Role::Use)
      locations.push_back(locationOf(session, place, document));
  return locations;
}

Json highlights(Session &session, const Json &params, const Document &document) {
  enum : std::uint8_t { Read = 2, Write = 3 };
  Json found = Json::array();
  IndexedFilePtr home = session.files.of(document.outline());
  if (std::optional<Mention> mention = home->names.mentionAt(session.cursor(params, document)))
    for (const Occurrence &place : findOccurrences(home, *mention))
      found.push_back({{"range", session.convert.range(document.source(), place.range())},
                       {"kind", static_cast<int>(place.role == Role::Use ? Read : Write)}});
  return found;
}

} // namespace

void addNavigation(Session &session) {
  for (auto [name, handler] :
       {std::pair{"definition", &definition}, std::pair{"declaration", &declaration},
        std::pair{"references", &references}, std::pair{"documentHighlight", &highlights}}) {
    session.capabilities[std::string(name) + "Provider"] = true;
    session.answer(std::string("textDocument/") + name,
                   [&session, handler](const Json &params, Document &document) {
                     return handler(session, params, document);
                   });
  }
}

} // namespace tlsp::lsp
