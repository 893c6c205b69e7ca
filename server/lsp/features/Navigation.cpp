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

Async<std::string> definition(Search &search) {
  Session &session = search.session;
  const Document &document = search.document();
  IndexedFilePtr home = session.files.of(document.outline());
  Offset offset = session.cursor(search.params(), document);
  if (Json origins = originsOf(*home, offset); !origins.empty())
    co_return serialise(origins);
  std::optional<Mention> mention = subjectAt(*home, offset);
  if (!mention)
    co_return "[]";
  std::optional<Occurrence> found = findDefinition({{home}}, *mention);
  auto isSettled = [&] { return found && found->role == Role::Definition; };
  if (!isSettled())
    found = findDefinition(session.files.withLibraries(*document.project()), *mention);
  if (!isSettled()) {
    References all = co_await search.referencesTo(document.project(), &document, *mention);
    found = findDefinition(all.linked, *mention);
  }
  co_return serialise(found ? Json::array({locationOf(session, *found, document)}) : Json::array());
}

Async<std::string> declaration(Search &search) {
  Session &session = search.session;
  const Document &document = search.document();
  IndexedFilePtr home = session.files.of(document.outline());
  std::optional<Mention> mention = subjectAt(*home, session.cursor(search.params(), document));
  if (std::optional<Occurrence> found = mention ? findDefinition({{home}}, *mention) : std::nullopt)
    co_return serialise(Json::array({locationOf(session, *found, document)}));
  co_return co_await definition(search);
}

Async<std::string> references(Search &search) {
  Session &session = search.session;
  const Document &document = search.document();
  IndexedFilePtr home = session.files.of(document.outline());
  std::optional<Mention> mention = subjectAt(*home, session.cursor(search.params(), document));
  if (!mention)
    co_return "[]";
  References found = co_await search.referencesTo(document.project(), &document, *mention);
  if (lookUp(search.params(), "context/includeDeclaration") != true)
    std::erase_if(found.occurrences,
                  [](const Occurrence &place) { return place.role != Role::Use; });
  co_return co_await search.encodeEach(found.occurrences.size(), [&](std::size_t index) {
    return serialise(locationOf(session, found.occurrences[index], document));
  });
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
        std::pair{"references", &references}}) {
    session.capabilities[std::string(name) + "Provider"] = true;
    Search::serve(session, std::string("textDocument/") + name,
                  std::string("Finding ") + (handler == references ? "" : "the ") + name, handler);
  }
  session.capabilities["documentHighlightProvider"] = true;
  session.answer("textDocument/documentHighlight", [&](const Json &params, Document &document) {
    return highlights(session, params, document);
  });
}

} // namespace tlsp::lsp
