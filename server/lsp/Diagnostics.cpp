#include "server/lsp/Diagnostics.h"

#include "core/query/FinalFindings.h"

#include <set>

namespace tlsp::lsp {
namespace {

constexpr int kUnnecessaryTag = 1;

} // namespace

std::string Diagnostics::uriOf(const PlacedFinding &placed) const {
  return convert.uri(placed.file(), placed.owner);
}

void Diagnostics::update(const Document &document, const Progress &progress) {
  bool closed = progress.state == Progress::State::Idle && !progress.outcome;
  if (!closed && (!progress.outcome || reports[document.uri].outcome == progress.outcome))
    return;

  std::set<std::string> others;
  Report &report = reports[document.uri];
  for (const PlacedFinding &placed : report.findings)
    others.insert(uriOf(placed));
  if (closed) {
    reports.erase(document.uri);
  } else {
    const Outcome &outcome = *progress.outcome;
    report = {progress.outcome, {}};
    for (Finding &finding : finalFindings(*outcome.project, outcome.analysis)) {
      report.findings.push_back({std::move(finding), outcome.project, document.uri});
      others.insert(uriOf(report.findings.back()));
    }
  }

  others.erase(document.uri);
  for (const std::string &uri : others) {
    // A document whose own analysis is under way will publish them with its own.
    const Document *other = workspace.find(uri);
    auto own = reports.find(uri);
    if (!other || !other->isMlir() ||
        (own != reports.end() && own->second.outcome->version == other->version))
      publish(uri);
  }
  publish(document.uri);
}

std::vector<const PlacedFinding *> Diagnostics::findingsIn(const std::string &uri) const {
  const Document *document = workspace.find(uri);
  std::vector<const PlacedFinding *> found;
  std::set<std::tuple<Range, std::string_view, std::string_view>> seen;
  std::map<const std::string *, bool> belongs;
  for (const auto &[owner, report] : reports) {
    for (const PlacedFinding &placed : report.findings) {
      auto [verdict, isNew] = belongs.try_emplace(&placed.file().text());
      if (isNew)
        verdict->second = uriOf(placed) == uri &&
                          (!document || document->source().text() == placed.file().text());
      const Finding &finding = placed.finding;
      if (verdict->second && seen.emplace(finding.span.range, finding.rule, finding.message).second)
        found.push_back(&placed);
    }
  }
  return found;
}

Json Diagnostics::encode(const PlacedFinding &placed) const {
  const Finding &finding = placed.finding;
  Json diagnostic = {{"range", convert.range(placed.file(), finding.span.range)},
                     {"severity", static_cast<int>(finding.severity) + 1},
                     {"code", finding.rule},
                     {"source", "transform-lsp"},
                     {"message", finding.message}};
  for (const Related &related : finding.related) {
    const SourceFile &file = placed.project->inputs.files.at(related.span.file);
    if (withRelated)
      diagnostic["relatedInformation"].push_back(
          {{"location", convert.location(file, related.span.range, placed.owner)},
           {"message", related.message}});
    else
      diagnostic["message"].get_ref<std::string &>() +=
          "\n" + (related.span.file == finding.span.file ? "line " : file.path() + ":") +
          std::to_string(file.lineOf(related.span.range.begin) + 1) + ": " + related.message;
  }
  if (finding.unnecessary)
    diagnostic["tags"] = Json::array({kUnnecessaryTag});
  return diagnostic;
}

void Diagnostics::publish(const std::string &uri) {
  Json params = {{"uri", uri}, {"diagnostics", Json::array()}};
  for (const PlacedFinding *placed : findingsIn(uri))
    params["diagnostics"].push_back(encode(*placed));
  if (const Document *document = workspace.find(uri))
    params["version"] = document->version;
  rpc.notify("textDocument/publishDiagnostics", std::move(params));
}

} // namespace tlsp::lsp
