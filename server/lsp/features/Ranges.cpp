#include "core/ide/navigation/Structure.h"
#include "server/lsp/Features.h"
#include "server/lsp/Session.h"

#include <filesystem>

#include <algorithm>

namespace tlsp::lsp {
namespace {

Json foldingRanges(const Session &session, const Document &document) {
  std::vector<Fold> folds = listFolds(*document.outline());
  // Beyond the client's limit, the shortest go.
  if (const Json &limit = session.clientCapability("textDocument/foldingRange/rangeLimit");
      limit.is_number_unsigned() && limit < folds.size()) {
    std::ranges::stable_sort(folds, std::greater(),
                             [](const Fold &fold) { return fold.lastLine - fold.firstLine; });
    folds.resize(limit.get<std::size_t>());
    std::ranges::sort(folds, {}, &Fold::firstLine);
  }
  Json list = Json::array();
  for (const Fold &fold : folds) {
    list.push_back({{"startLine", fold.firstLine}, {"endLine", fold.lastLine}});
    if (fold.isComment)
      list.back()["kind"] = "comment";
  }
  return list;
}

Json selectionRanges(const Session &session, const Json &params, const Document &document) {
  Json list = Json::array();
  for (const Json &position : params.at("positions")) {
    std::vector<Range> ranges =
        enclosingRanges(*document.outline(), session.convert.offset(document.source(), position));
    Json chain;
    std::ranges::reverse(ranges);
    for (Range range : ranges) {
      Json inner = {{"range", session.convert.range(document.source(), range)}};
      if (!chain.is_null())
        inner["parent"] = std::move(chain);
      chain = std::move(inner);
    }
    list.push_back(std::move(chain));
  }
  return list;
}

Json links(const Session &session, const Document &document) {
  Json list = Json::array();
  for (const PathLink &link : document.project()->links)
    if (std::error_code error; std::filesystem::exists(link.path, error))
      list.push_back({{"range", session.convert.range(document.source(), link.range)},
                      {"target", uriOfPath(link.path)}});
  return list;
}

} // namespace

void addRanges(Session &session) {
  session.capabilities["foldingRangeProvider"] = true;
  session.capabilities["selectionRangeProvider"] = true;
  session.capabilities["documentLinkProvider"] = Json::object();
  session.answer("textDocument/foldingRange", [&](const Json &, Document &document) {
    return foldingRanges(session, document);
  });
  session.answer("textDocument/selectionRange", [&](const Json &params, Document &document) {
    return selectionRanges(session, params, document);
  });
  session.answer("textDocument/documentLink",
                 [&](const Json &, Document &document) { return links(session, document); });
}

} // namespace tlsp::lsp
