#include "server/cli/Json.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVectorExtras.h"

namespace tlsp::cli {

std::string dump(const Json &document) {
  return document.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

Json rangeJson(const Place &place) {
  auto point = [](LineColumn at) { return Json{{"line", at.line}, {"column", at.column}}; };
  return {{"start", point(place.start())}, {"end", point(place.end())}};
}

Json locationJson(const Project &project, Span span) {
  Place place = placeOf(project, span);
  return {{"path", place.path}, {"range", rangeJson(place)}};
}

Json timingJson(const execute::Timing &timing) {
  return {
      {"milliseconds", timing.median}, {"spread", timing.spread()}, {"samples", timing.samples}};
}

static Json verifiedJson(const VerifiedFunction &function) {
  return {{"function", function.name},         {"status", nameOf(function.verdict)},
          {"reason", function.reason},         {"sizes", function.trial.sizes},
          {"executions", function.executions}, {"compilations", function.compilations}};
}

Json runsJson(const FileReport &file) {
  Json runs = Json::array();
  for (const RunReport &run : file.runs) {
    runs.push_back({{"range", rangeJson(run.section)},
                    {"status", nameOf(run.summary.status)},
                    {"reason", run.summary.reason},
                    {"engine", run.engine}});
    if (run.verified)
      runs.back()["verified"] = llvm::map_to_vector(*run.verified, verifiedJson);
  }
  return runs;
}

static Json findingJson(const Reported &reported) {
  const Finding &finding = reported.finding;
  Json related = Json::array();
  for (auto [note, place] : llvm::zip(finding.related, reported.related))
    related.push_back(
        {{"path", place.path}, {"range", rangeJson(place)}, {"message", note.message}});
  Json fixes = Json::array();
  for (const Fix &fix : finding.fixes) {
    Json edits = Json::array();
    for (const TextEdit &edit : fix.edits)
      edits.push_back(
          {{"range", rangeJson({{}, reported.place.source, edit.range})}, {"text", edit.text}});
    fixes.push_back({{"title", fix.title}, {"safe", fix.safe}, {"edits", std::move(edits)}});
  }
  return {{"rule", finding.rule},          {"severity", severityName(finding.severity)},
          {"message", finding.message},    {"range", rangeJson(reported.place)},
          {"related", std::move(related)}, {"fixes", std::move(fixes)}};
}

std::string asJson(const Report &report) {
  Json files = Json::array();
  for (const FileReport *file : report.files()) {
    Json diagnostics = Json::array();
    for (const Reported &reported : file->findings)
      diagnostics.push_back(findingJson(reported));
    files.push_back(
        {{"path", file->path}, {"diagnostics", std::move(diagnostics)}, {"runs", runsJson(*file)}});
  }
  return dump({{"version", 1}, {"files", std::move(files)}});
}

} // namespace tlsp::cli
