#include "server/lsp/Diagnostics.h"

#include "core/findings/RuleIds.h"
#include "core/project/Files.h"
#include "core/project/Surroundings.h"
#include "core/query/FinalFindings.h"
#include "core/syntax/ScriptLayout.h"

#include <algorithm>
#include <set>

namespace tlsp::lsp {
namespace {

constexpr int kUnnecessaryTag = 1;

/// The findings of a run that an edit is not likely to change: it lies further down their sequence.
std::vector<Finding> findingsAboveEdit(std::vector<Finding> findings, const Project &before,
                                       const Project &now) {
  if (findings.empty() || !haveSameSurroundings(before.inputs, now.inputs))
    return {};
  const SourceFile &file = before.inputs.main();
  Range edit = spliceBetween(file.text(), now.inputs.main().text()).range;
  const Outline &outline = *before.outline;
  const Statement *sequence = outline.statementAt(edit.begin);
  while (sequence && !isScriptRoot(outline, *sequence))
    sequence = outline.parentOf(*sequence);
  if (!sequence || !sequence->range.contains(edit))
    return {};
  Offset editedLine = file.lineRange(file.lineOf(edit.begin)).begin;
  auto moves = [&](Span span) { return span.file == kMainFile && span.range.end >= editedLine; };
  std::erase_if(findings, [&](const Finding &finding) {
    const Statement *statement = outline.statementAt(finding.span.range.begin);
    return !Span{kMainFile, sequence->range}.contains(finding.span) || !statement ||
           moves({kMainFile, statement->range});
  });
  for (Finding &finding : findings) {
    std::erase_if(finding.related, [&](const Related &related) { return moves(related.span); });
    std::erase_if(finding.fixes, [&](const Fix &fix) {
      return std::ranges::any_of(
          fix.edits, [&](const TextEdit &change) { return moves({kMainFile, change.range}); });
    });
  }
  return findings;
}

/// A file that was not found is taken to lie beside the one that names it.
Json originLocation(const Converter &convert, const Origin &origin, const SourceFile &from) {
  if (origin.range)
    return convert.location(origin.file, *origin.range, "");
  auto point = [](LineColumn at) { return Json{{"line", at.line}, {"character", at.column}}; };
  return {{"uri", uriOfPath(absolutePath(origin.file.path(), folderOf(from.path())))},
          {"range", {{"start", point(origin.start)}, {"end", point(origin.end)}}}};
}

} // namespace

/// Between a keystroke and the next run, what the last run found stays, so that it does not blink.
Diagnostics::Report Diagnostics::nextReport(const Report &last, const Document &document,
                                            const Progress &progress) {
  const std::shared_ptr<const Project> &project = progress.outcome->project;
  Report next{progress.outcome, {}};
  std::vector<Finding> findings = finalFindings(*project, progress.outcome->analysis);
  auto isIn = [](const std::vector<Finding> &list) {
    return [&list](const Finding &finding) {
      return std::ranges::any_of(list, [&](const Finding &other) {
        return other.span == finding.span && other.rule == finding.rule;
      });
    };
  };
  if (last.outcome && last.outcome->project == project) {
    std::vector<Finding> withoutRun = finalFindings(*project, last.outcome->analysis);
    std::ranges::remove_copy_if(findings, std::back_inserter(next.ofRun), isIn(withoutRun));
  } else if (last.outcome && progress.state != Progress::State::Idle) {
    next.ofRun = findingsAboveEdit(last.ofRun, *last.outcome->project, *project);
    std::erase_if(next.ofRun, isIn(findings));
    findings.insert(findings.end(), next.ofRun.begin(), next.ofRun.end());
  }
  for (Finding &finding : findings)
    next.findings.push_back({std::move(finding), project, document.uri});
  return next;
}

std::string Diagnostics::uriOf(const PlacedFinding &placed) const {
  return convert.uri(placed.file(), placed.owner);
}

void Diagnostics::update(const Document &document, const Progress &progress) {
  bool closed = progress.state == Progress::State::Idle && !progress.outcome;
  if (!closed && (!progress.outcome || reports[document.uri].outcome == progress.outcome))
    return;

  Report &report = reports[document.uri];
  std::set<std::string> others = report.uris;
  if (closed) {
    reports.erase(document.uri);
    executed.erase(document.uri);
  } else {
    report = nextReport(report, document, progress);
    addExecuted(report, document);
  }
  publishAll(document, std::move(others));
}

void Diagnostics::showExecuted(const Document &document,
                               const std::shared_ptr<const Project> &project,
                               std::vector<Finding> findings) {
  executed[document.uri] = {project, finalFindings(*project, {std::move(findings), {}})};
  auto report = reports.find(document.uri);
  if (report == reports.end() || !report->second.outcome ||
      report->second.outcome->project != project)
    return;
  std::erase_if(report->second.findings, [](const PlacedFinding &placed) {
    return placed.finding.rule == rule::kChangedResult;
  });
  addExecuted(report->second, document);
  publishAll(document, report->second.uris);
}

void Diagnostics::addExecuted(Report &report, const Document &document) {
  auto found = executed.find(document.uri);
  if (found == executed.end() || found->second.project != report.outcome->project)
    return;
  // The others are about the settings, and in the report already.
  for (const Finding &finding : found->second.findings)
    if (finding.rule == rule::kChangedResult)
      report.findings.push_back({finding, found->second.project, document.uri});
}

void Diagnostics::publishAll(const Document &document, std::set<std::string> others) {
  if (auto report = reports.find(document.uri); report != reports.end()) {
    for (const PlacedFinding &placed : report->second.findings)
      report->second.uris.insert(uriOf(placed));
    others.insert(report->second.uris.begin(), report->second.uris.end());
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
      auto [verdict, isNew] = belongs.try_emplace(&placed.file().path());
      if (isNew)
        verdict->second =
            uriOf(placed) == uri && (!document || document->source().hasSameText(placed.file()));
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
    const std::optional<Origin> &origin = related.origin;
    const SourceFile &file = placed.project->inputs.files.at(related.span.file);
    if (withRelated) {
      diagnostic["relatedInformation"].push_back(
          {{"location", origin ? originLocation(convert, *origin, file)
                               : convert.location(file, related.span.range, placed.owner)},
           {"message", related.message}});
      continue;
    }
    std::string where = origin                                   ? origin->file.path() + ":"
                        : related.span.file == finding.span.file ? "line "
                                                                 : file.path() + ":";
    std::uint32_t line = origin ? origin->start.line : file.lineOf(related.span.range.begin);
    diagnostic["message"].get_ref<std::string &>() +=
        "\n" + where + std::to_string(line + 1) + ": " + related.message;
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
