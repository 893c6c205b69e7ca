#include "core/project/Files.h"
#include "core/rules/Rule.h"
#include "server/cli/Json.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

#include <array>

namespace tlsp::cli {
namespace {

const char *levelOf(Severity severity) {
  constexpr std::array kLevels{"error", "warning", "note", "note"};
  return kLevels[static_cast<std::size_t>(severity)];
}

/// SARIF 3.11.5: braces mark placeholders, in plain text and in Markdown.
std::string withDoubledBraces(std::string_view text) {
  std::string doubled;
  for (char c : text)
    doubled.append(c == '{' || c == '}' ? 2 : 1, c);
  return doubled;
}

/// SARIF 3.11.6: `[text](target)` is a link, and other square brackets need no escape.
Json messageOf(llvm::StringRef text) {
  std::vector<bool> wouldLink(text.size());
  std::vector<std::size_t> open;
  for (std::size_t at = 0; at < text.size(); ++at) {
    wouldLink[at] = text.substr(at).starts_with("](");
    if (text[at] == '[') {
      open.push_back(at);
    } else if (text[at] == ']' && !open.empty()) {
      wouldLink[open.back()] = wouldLink[at];
      open.pop_back();
    }
  }
  std::string escaped;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (wouldLink[at] || text[at] == '\\')
      escaped += '\\';
    escaped += text[at];
  }
  return {{"text", withDoubledBraces(escaped)}};
}

Json descriptorOf(const Rule &rule) {
  // A link to a page beside docs/rules.md leads nowhere from a log.
  static const llvm::Regex kPageLink(R"(\[([^]]*)\]\(([^):]*\.md[^)]*)\))");
  std::string help = llvm::StringRef(rule.explanation).trim().str();
  while (kPageLink.match(help))
    help = kPageLink.sub(R"(\1, in transform-lsp's docs/\2)", help);
  Json helpMessage = messageOf(help);
  helpMessage["markdown"] = withDoubledBraces(help);
  return {{"id", rule.id},
          {"shortDescription", messageOf(rule.summary)},
          {"fullDescription",
           messageOf(std::string(rule.summary) + " " + help.substr(0, help.find("\n\n")))},
          {"help", std::move(helpMessage)},
          {"defaultConfiguration", {{"level", levelOf(rule.severity)}}}};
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
  // Viewers annotate the first location alone, so it moves only to a line that they can show.
  const Place *generator = reported.generator();
  auto isOutside = [](const Place &place) {
    return displayPath(absolutePath(place.path)).starts_with('/');
  };
  bool moves = generator && generator->origin->range &&
               (!isOutside(*generator) || isOutside(reported.place));
  Json result{{"ruleId", finding.rule},
              {"level", levelOf(finding.severity)},
              {"message", messageOf(finding.message)},
              {"locations", Json::array({sarifLocation(moves ? *generator : reported.place)})}};
  auto relate = [&](const Place &place, const std::string &message) {
    Json &related = result["relatedLocations"];
    Json location = sarifLocation(place);
    location["id"] = related.size();
    location["message"] = messageOf(message);
    related.push_back(std::move(location));
  };
  if (moves) {
    result["analysisTarget"] = artifactOf(reported.place.path);
    relate(reported.place, kGeneratedOp);
  }
  for (auto [note, place] : llvm::zip(finding.related, reported.related))
    relate(place, note.message);
  for (const Fix &fix : finding.fixes)
    result["fixes"].push_back(fixOf(fix, reported.place));
  return result;
}

} // namespace

std::string asSarif(const Report &report, const std::set<std::string> &complaints) {
  Json rules = Json::array();
  for (const Rule *rule : allRules())
    rules.push_back(descriptorOf(*rule));
  Json results = Json::array();
  Json artifacts = Json::array();
  for (const FileReport *file : report.files()) {
    for (const Reported &reported : file->findings)
      results.push_back(resultOf(reported));
    if (file->checked)
      artifacts.push_back(
          {{"location", artifactOf(file->path)}, {"properties", {{"runs", runsJson(*file)}}}});
  }

  // Findings are the tool doing its work, so only what it could not do counts against it.
  Json invocation{{"executionSuccessful", complaints.empty()}};
  for (const std::string &complaint : complaints)
    invocation["toolExecutionNotifications"].push_back(
        {{"level", "error"}, {"message", messageOf(complaint)}});

  Json driver{{"name", "transform-lsp"}, {"version", TLSP_VERSION}, {"rules", std::move(rules)}};
  Json run{{"tool", {{"driver", std::move(driver)}}},
           {"invocations", Json::array({std::move(invocation)})},
           {"columnKind", "unicodeCodePoints"},
           {"artifacts", std::move(artifacts)},
           {"results", std::move(results)}};
  return dump({{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
               {"version", "2.1.0"},
               {"runs", Json::array({std::move(run)})}});
}

} // namespace tlsp::cli
