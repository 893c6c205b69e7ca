#include "core/project/Files.h"
#include "core/rules/Rule.h"
#include "server/cli/Json.h"

#include "llvm/ADT/StringExtras.h"

#include <array>

namespace tlsp::cli {
namespace {

const char *levelOf(Severity severity) {
  constexpr std::array kLevels{"error", "warning", "note", "note"};
  return kLevels[static_cast<std::size_t>(severity)];
}

/// In SARIF's plain text, braces mark placeholders and square brackets mark links.
Json messageOf(std::string_view text) {
  std::string escaped;
  for (char c : text) {
    if (c == '{' || c == '}')
      escaped += c;
    else if (c == '[' || c == ']')
      escaped += '\\';
    escaped += c;
  }
  return {{"text", escaped}};
}

Json artifactOf(const std::string &given) {
  std::string path = displayPath(absolutePath(given));
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (char c : path) {
    if (llvm::isAlnum(c) || llvm::StringRef("/-._~").contains(c))
      uri += c;
    else
      uri += "%" + llvm::toHex(llvm::StringRef(&c, 1));
  }
  return {{"uri", uri}};
}

Json regionOf(const Place &place) {
  LineColumn start = place.start();
  LineColumn end = place.end();
  return {{"startLine", start.line},
          {"startColumn", start.column},
          {"endLine", end.line},
          {"endColumn", end.column}};
}

Json sarifLocation(const Place &place) {
  return {{"physicalLocation",
           {{"artifactLocation", artifactOf(place.path)}, {"region", regionOf(place)}}}};
}

Json fixOf(const Fix &fix, const Place &place) {
  Json replacements = Json::array();
  for (const TextEdit &edit : fix.edits)
    replacements.push_back({{"deletedRegion", regionOf({{}, place.source, edit.range})},
                            {"insertedContent", {{"text", edit.text}}}});
  Json change{{"artifactLocation", artifactOf(place.path)}, {"replacements", replacements}};
  return {{"description", messageOf(fix.title)},
          {"artifactChanges", Json::array({change})},
          {"properties", {{"safe", fix.safe}}}};
}

Json resultOf(const Reported &reported) {
  const Finding &finding = reported.finding;
  Json result{{"ruleId", finding.rule},
              {"level", levelOf(finding.severity)},
              {"message", messageOf(finding.message)},
              {"locations", Json::array({sarifLocation(reported.place)})}};
  for (auto [index, note, place] : llvm::enumerate(finding.related, reported.related)) {
    Json location = sarifLocation(place);
    location["id"] = index;
    location["message"] = messageOf(note.message);
    result["relatedLocations"].push_back(std::move(location));
  }
  for (const Fix &fix : finding.fixes)
    result["fixes"].push_back(fixOf(fix, reported.place));
  return result;
}

} // namespace

std::string asSarif(const Report &report) {
  Json rules = Json::array();
  for (const Rule *rule : allRules())
    rules.push_back({{"id", rule->id},
                     {"shortDescription", messageOf(rule->summary)},
                     {"help", {{"text", rule->explanation}, {"markdown", rule->explanation}}},
                     {"defaultConfiguration", {{"level", levelOf(rule->severity)}}}});
  Json results = Json::array();
  for (const FileReport *file : report.files())
    for (const Reported &reported : file->findings)
      results.push_back(resultOf(reported));

  Json driver{{"name", "transform-lsp"}, {"version", TLSP_VERSION}, {"rules", std::move(rules)}};
  Json run{{"tool", {{"driver", std::move(driver)}}},
           {"columnKind", "unicodeCodePoints"},
           {"results", std::move(results)}};
  return dump({{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
               {"version", "2.1.0"},
               {"runs", Json::array({std::move(run)})}});
}

} // namespace tlsp::cli
