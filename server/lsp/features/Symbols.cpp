#include "server/lsp/Features.h"
#include "server/lsp/Searching.h"

#include <algorithm>

namespace tlsp::lsp {
namespace {

/// Editors ask again with each letter.
constexpr std::size_t kMostWorkspaceSymbols = 1000;

Json flatSymbol(const Session &session, const SourceFile &file, const std::string &uri,
                const std::vector<OutlineSymbol> &symbols, const OutlineSymbol &symbol) {
  Json json = {{"name", symbol.name},
               {"kind", symbolKind(symbol.kind)},
               {"location", session.convert.location(file, symbol.range, uri)}};
  if (symbol.parent != kNoId)
    json["containerName"] = symbols[symbol.parent].name;
  return json;
}

Json nestedSymbols(const Session &session, const SourceFile &file,
                   const std::vector<OutlineSymbol> &symbols) {
  // Children come after their parents, so going backwards finishes each before it is needed.
  std::vector<Json::array_t> children(symbols.size() + 1);
  for (std::size_t index = symbols.size(); index-- > 0;) {
    const OutlineSymbol &symbol = symbols[index];
    std::ranges::reverse(children[index]);
    children[symbol.parent == kNoId ? symbols.size() : symbol.parent].push_back(
        {{"name", symbol.name},
         {"detail", symbol.detail},
         {"kind", symbolKind(symbol.kind)},
         {"range", session.convert.range(file, symbol.range)},
         {"selectionRange", session.convert.range(file, symbol.nameRange)},
         {"children", std::move(children[index])}});
  }
  std::ranges::reverse(children.back());
  return std::move(children.back());
}

Json documentSymbols(const Session &session, const Document &document) {
  std::vector<OutlineSymbol> symbols = listSymbols(document.names());
  if (session.clientSupports("textDocument/documentSymbol/hierarchicalDocumentSymbolSupport"))
    return nestedSymbols(session, document.source(), symbols);
  Json flat = Json::array();
  for (const OutlineSymbol &symbol : symbols)
    flat.push_back(flatSymbol(session, document.source(), document.uri, symbols, symbol));
  return flat;
}

Async<std::string> workspaceSymbols(Search &search) {
  Session &session = search.session;
  auto query = search.params().at("query").get<std::string>();
  Json found = Json::array();
  auto addMatches = [&](const SourceFile &file, const std::string &uri,
                        const std::vector<OutlineSymbol> &symbols) {
    for (const OutlineSymbol &symbol : symbols)
      if (found.size() < kMostWorkspaceSymbols && symbol.isNamed &&
          matchesQuery(symbol.name, query))
        found.push_back(flatSymbol(session, file, uri, symbols, symbol));
  };
  for (const auto &[uri, document] : session.workspace.documents())
    if (document.isMlir())
      addMatches(document.source(), uri, listSymbols(document.names()));
  SearchScope scope = searchScope(session, nullptr);
  FoundFiles files = co_await session.files.search(scope, search);
  for (std::size_t index = scope.openFiles.size();
       index < files.files.size() && found.size() < kMostWorkspaceSymbols; ++index) {
    addMatches(files.files[index], {}, session.files.symbolsOnDisk(files.files[index]));
    co_await search.pause("Reading symbols", index, files.files.size());
  }
  co_return serialise(found);
}

} // namespace

void addSymbols(Session &session) {
  session.capabilities["documentSymbolProvider"] = true;
  session.capabilities["workspaceSymbolProvider"] = true;
  session.answer("textDocument/documentSymbol", [&](const Json &, Document &document) {
    return documentSymbols(session, document);
  });
  Search::serve(session, "workspace/symbol", "Finding symbols", workspaceSymbols);
}

} // namespace tlsp::lsp
