#include "server/lsp/Features.h"
#include "server/lsp/Session.h"
#include "server/lsp/TraceJson.h"

namespace tlsp::lsp {
namespace {

/// An attempt on an op of another kind tells nothing, and most attempts are such.
Json encodeCandidate(const TraceJson &json, const MatcherTable &table,
                     const MatcherCandidate &candidate) {
  Json result = {
      {"opName", candidate.opName}, {"types", candidate.types}, {"attempts", Json::array()}};
  if (candidate.source)
    result["source"] = json.location(*candidate.source);
  for (const MatcherAttempt &attempt : candidate.attempts) {
    if (!attempt.isRightKind)
      continue;
    const MatcherTable::Matcher &matcher = table.matchers[attempt.matcher];
    const Rejection *rejection =
        attempt.rejection ? &table.rejections[*attempt.rejection] : nullptr;
    Json &entry = result["attempts"].emplace_back(
        Json{{"matcher", matcher.name},
             {"outcome", candidate.outcomeOf(attempt)},
             {"location", json.location(rejection ? rejection->at : matcher.definition)},
             {"closest", !candidate.taker() && &attempt == candidate.closestMiss()}});
    if (rejection)
      entry.update({{"predicate", rejection->predicate}, {"reason", rejection->reason}});
  }
  return result;
}

Json encodeTables(const TraceJson &json, const MatcherTables &found) {
  Json result = {{"tables", Json::array()}};
  for (const MatcherTable &table : found.tables) {
    Json candidates = Json::array();
    for (const MatcherCandidate &candidate : table.candidates)
      candidates.push_back(encodeCandidate(json, table, candidate));
    result["tables"].push_back({{"opName", table.opName},
                                {"location", json.location(table.nameSpan)},
                                {"candidates", std::move(candidates)}});
  }
  if (!found.obstacle.empty())
    result["reason"] = found.obstacle;
  return result;
}

} // namespace

void addMatcherTables(Session &session) {
  session.onDocumentRequest("transform/matchers", [&](const Request &request, Document &document) {
    session.scheduler.whenSettled(
        request, document, [&session, request, uri = document.uri](const auto &outcome) {
          session.matchers.with(
              request, outcome->project, outcome->analysis,
              [&session, request, uri, outcome](const MatcherTables &found) {
                Json result =
                    encodeTables({session.convert, outcome->project->inputs.files, uri}, found);
                result["version"] = outcome->version;
                request.reply(result);
              });
        });
  });
}

} // namespace tlsp::lsp
