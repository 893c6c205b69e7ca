#include "server/cli/Matchers.h"

#include "core/ide/hover/MatcherHover.h"
#include "core/source/Spelling.h"
#include "core/trace/OpCounts.h"
#include "server/cli/Json.h"

#include "llvm/ADT/StringExtras.h"

namespace tlsp::cli {
namespace {

class MatcherWriter {
public:
  MatcherWriter(const Project &project, const MatcherTable &table)
      : project(project), table(table) {}

  std::string asText(const Console &out) const {
    std::string text = out.styled(Style::Bold, table.opName) +
                       out.styled(Style::Dim, "  " + lineOf(table.nameSpan)) + "\n";
    OpCounts otherKinds;
    for (const MatcherCandidate &candidate : table.candidates) {
      if (!candidate.taker() && !candidate.closestMiss())
        otherKinds.add(candidate.opName);
      else
        text += candidateText(candidate, out);
    }
    std::vector<std::string> counts;
    for (const NameCount &entry : otherKinds.sorted())
      counts.push_back(std::to_string(entry.count) + " " + entry.name);
    if (!counts.empty())
      text +=
          out.styled(Style::Dim, "  No matcher is for the others: " + llvm::join(counts, ", ")) +
          "\n";
    return text;
  }

  Json asJson() const {
    Json candidates = Json::array();
    for (const MatcherCandidate &candidate : table.candidates) {
      Json attempts = Json::array();
      for (const MatcherAttempt &attempt : candidate.attempts)
        attempts.push_back(attemptJson(candidate, attempt));
      candidates.push_back(
          {{"opName", candidate.opName},
           {"types", candidate.types},
           {"source", candidate.source ? locationJson(project, *candidate.source) : Json()},
           {"attempts", std::move(attempts)}});
    }
    return {{"opName", table.opName},
            {"location", locationJson(project, table.nameSpan)},
            {"candidates", std::move(candidates)}};
  }

private:
  std::string lineOf(Span span) const { return describeLine(project, span); }

  std::string candidateText(const MatcherCandidate &candidate, const Console &out) const {
    std::string text =
        "  " + out.styled(Style::Cyan, candidate.opName) + " " + printable(candidate.types) +
        (candidate.source ? out.styled(Style::Dim, "  " + lineOf(*candidate.source)) : "") + "\n";
    for (const MatcherAttempt &attempt : candidate.attempts) {
      if (!attempt.isRightKind)
        continue;
      std::string name = printable("@" + table.matchers[attempt.matcher].name);
      if (&attempt == candidate.taker()) {
        text += "    " + out.styled(Style::Green, "taken by   ") + " " + name + "\n";
      } else if (!attempt.rejection) {
        text += "    " + out.styled(Style::Yellow, "shadowed   ") + " " + name +
                " would accept it too\n";
      } else {
        const Rejection &rejection = table.rejections[*attempt.rejection];
        bool isClosest = !candidate.taker() && &attempt == candidate.closestMiss();
        text += "    " + out.styled(Style::Red, isClosest ? "closest    " : "rejected by") + " " +
                name +
                printable(", at " + rejection.predicate + " on " + lineOf(rejection.at) +
                          (rejection.reason.empty() ? "" : ": " + rejection.reason)) +
                "\n";
      }
    }
    return text;
  }

  Json attemptJson(const MatcherCandidate &candidate, const MatcherAttempt &attempt) const {
    Json json = {{"matcher", table.matchers[attempt.matcher].name},
                 {"outcome", candidate.outcomeOf(attempt)},
                 {"rightKind", attempt.isRightKind},
                 {"progress", attempt.progress}};
    if (attempt.rejection) {
      json["location"] = locationJson(project, table.rejections[*attempt.rejection].at);
      json["reason"] = table.rejections[*attempt.rejection].reason;
    }
    return json;
  }

  const Project &project;
  const MatcherTable &table;
};

} // namespace

void printMatchers(Session &session, const std::shared_ptr<const Project> &project,
                   const Analysis &analysis) {
  bool isJson = session.options.format == Format::Json;
  Json tables = Json::array();
  std::vector<MatchersQuery> queries = matchersQueries(analysis);
  for (const MatchersQuery &query : queries) {
    MatcherTables found = session.ask(project, query);
    for (const MatcherTable &table : found.tables) {
      if (isJson)
        tables.push_back(MatcherWriter(*project, table).asJson());
      else
        session.out.write(MatcherWriter(*project, table).asText(session.out));
    }
    if (!found.obstacle.empty())
      session.err.complain(found.obstacle);
  }
  if (isJson)
    session.out.write(dump(
        {{"version", 1}, {"path", project->inputs.main().path()}, {"tables", std::move(tables)}}));
  if (queries.empty())
    session.err.complain("the run has reached no foreach_match and no collect_matching");
}

} // namespace tlsp::cli
