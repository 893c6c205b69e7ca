#include "core/query/FinalFindings.h"

#include "core/findings/RuleIds.h"
#include "core/project/Origins.h"
#include "core/project/PayloadSearch.h"
#include "core/project/Placeholders.h"
#include "core/project/Policy.h"
#include "core/project/SettingsComments.h"
#include "core/query/ExpectationCheck.h"
#include "core/query/RunFindings.h"
#include "core/source/Spelling.h"

#include <algorithm>
#include <set>
#include <tuple>

namespace tlsp {
namespace {

class IgnoreComments {
public:
  explicit IgnoreComments(const Project &project) : project(project) {}

  bool cover(const Finding &finding) {
    FileId id = finding.span.file;
    auto [entry, isNew] = byFile.try_emplace(id);
    const SourceFile &file = project.inputs.files[id];
    if (isNew && file.contains(kSettingsCommentMark))
      entry->second = (id == kMainFile ? readSettingsComments(*project.outline)
                                       : readSettingsComments(Outline(file)))
                          .ignored;
    return std::ranges::any_of(entry->second, [&](const IgnoredRule &ignored) {
      return ignored.rule == finding.rule && ignored.range.touches(finding.span.range.begin);
    });
  }

private:
  const Project &project;
  std::map<FileId, std::vector<IgnoredRule>> byFile;
};

/// The findings that the `expected-*` comments do not excuse, and where those comments are wrong.
std::vector<Finding> applyExpectations(const Project &project, const Analysis &analysis) {
  ExpectationCheck expectations(project);
  std::vector<Finding> found = analysis.findings;
  std::set<const SectionAnalysis *> broken;
  for (const SectionAnalysis &section : analysis.sections) {
    if (expectations.isBrokenOnPurpose(section))
      broken.insert(&section);
    if (std::optional<Finding> finding = checkRunHappened(project, section, analysis.findings))
      found.push_back(std::move(*finding));
  }

  std::vector<Finding> kept;
  for (Finding &finding : found) {
    std::size_t index =
        finding.span.file == kMainFile ? project.outline->sectionAt(finding.span.range.begin) : 0;
    bool isPlaced = index < analysis.sections.size() &&
                    (finding.span.file == kMainFile || analysis.sections.size() == 1);
    const SectionAnalysis *section = isPlaced ? &analysis.sections[index] : nullptr;
    if (expectations.isExpected(finding, section))
      continue;
    if (finding.span.file == kMainFile && broken.contains(section))
      finding.severity = std::max(finding.severity, Severity::Warning);
    if (project.onlyExpected && !finding.upstream.empty())
      finding.severity = std::max(finding.severity, Severity::Info);
    kept.push_back(std::move(finding));
  }
  for (const SectionAnalysis &section : analysis.sections)
    expectations.addMismatches(section, kept);
  return kept;
}

auto orderOf(const Finding &finding) {
  return std::tie(finding.span.file, finding.span.range.begin, finding.severity);
}

/// Keeps the gravest, so that the verdict on the file stays the same. `findings` are in order.
void applyLimit(std::vector<Finding> &findings) {
  std::size_t most = policy().findings;
  if (findings.size() <= most)
    return;
  std::ranges::stable_sort(findings, {}, &Finding::severity);
  Finding notice{rule::kLimitExceeded, findings[most].severity, findings[most].span,
                 countOf(findings.size() - most, "more finding") +
                     " left out, starting here; the limit is " + std::to_string(most) +
                     " for one file (--max-findings)"};
  findings.resize(most);
  findings.push_back(std::move(notice));
  std::ranges::stable_sort(findings, {}, orderOf);
}

} // namespace

std::vector<Finding> finalFindings(const Project &project, const Analysis &analysis) {
  std::vector<Finding> candidates = project.findings;
  std::ranges::move(applyExpectations(project, analysis), std::back_inserter(candidates));
  IgnoreComments ignores(project);

  const auto &severities = project.inputs.settings.severities;
  std::vector<Finding> findings;
  // Each section reports the mistakes of a library again.
  std::set<std::tuple<Span, std::string, std::string>> seen;
  for (Finding &finding : candidates) {
    doubtBorrowedRun(finding, project.inputs);
    auto setting = severities.find(finding.rule);
    std::optional<Severity> severity =
        setting == severities.end() ? finding.severity : setting->second;
    // An unknown op is mentioned once in a file, wherever that is.
    Span place = finding.rule == rule::kOpaqueOp ? Span{} : finding.span;
    if (!severity || ignores.cover(finding) ||
        !seen.emplace(place, finding.rule, finding.message).second)
      continue;
    finding.severity = *severity;
    findings.push_back(std::move(finding));
  }
  std::ranges::stable_sort(findings, {}, orderOf);
  applyLimit(findings);
  keepPlaceholders(findings, project.inputs);
  addOrigins(project, findings);
  return findings;
}

} // namespace tlsp
