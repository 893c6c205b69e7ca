#include "core/query/FinalFindings.h"

#include "core/findings/RuleIds.h"
#include "core/project/Expectations.h"
#include "core/project/Origins.h"
#include "core/project/Policy.h"
#include "core/project/SettingsComments.h"
#include "core/source/Spelling.h"

#include <algorithm>
#include <set>
#include <tuple>

namespace tlsp {
namespace {

using Kind = MlirDiagnostic::Kind;

/// The comments of one file that bear on its findings.
struct FileComments {
  std::shared_ptr<const Outline> outline;
  std::vector<IgnoredRule> ignored;
  std::vector<Expectation> expectations;
};

/// A warning of ours is a likely error, so that an expected error covers it too.
bool covers(Kind kind, Severity severity) {
  if (severity == Severity::Error)
    return kind == Kind::Error;
  if (severity == Severity::Warning)
    return kind == Kind::Error || kind == Kind::Warning;
  return severity == Severity::Info && kind == Kind::Remark;
}

class CommentFilter {
public:
  explicit CommentFilter(const Project &project) : project(project) {}

  bool isIgnored(const Finding &finding) {
    return std::ranges::any_of(commentsOf(finding.span.file).ignored, [&](const auto &ignored) {
      return ignored.rule == finding.rule && ignored.range.touches(finding.span.range.begin);
    });
  }

  bool isExpected(const Finding &finding) {
    if (!finding.upstream.empty()) {
      if (isExpected(finding.upstream.front()))
        return true;
      if (finding.message == finding.upstream.front().message)
        return false;
    }

    const FileComments &comments = commentsOf(finding.span.file);
    if (comments.expectations.empty())
      return false;
    // MLIR reports at the op's name, which may be lines above the operand that we underline.
    const Outline &outline = *comments.outline;
    std::uint32_t line = outline.file.lineOf(finding.span.range.begin);
    const Statement *statement = outline.statementAt(finding.span.range.begin);
    std::uint32_t opLine =
        statement ? outline.file.lineOf(outline.nameRange(*statement).begin) : line;
    return std::ranges::any_of(comments.expectations, [&](const Expectation &expectation) {
      return covers(expectation.kind, finding.severity) &&
             (expectation.line == line || expectation.line == opLine);
    });
  }

  /// Whether the section is meant to be rejected before it runs. The author's tool then stops at
  /// the expected error, and may never see the others that we find.
  bool isBrokenOnPurpose(const SectionAnalysis &section) {
    if (section.run.status == RunStatus::Failed)
      return false;
    auto first = std::ranges::find(section.mlirDiagnostics, Kind::Error, &MlirDiagnostic::kind);
    if (first != section.mlirDiagnostics.end() && isExpected(*first))
      return true;
    // Another driver has errors of its own, which we cannot see.
    return !project.verifiesDiagnostics && !project.inputs.settings.noRunReason.empty() &&
           std::ranges::any_of(commentsOf(kMainFile).expectations, [&](const auto &expectation) {
             return expectation.kind == Kind::Error && section.range.contains(expectation.range);
           });
  }

  void addMissing(const SectionAnalysis &section, std::vector<Finding> &findings) {
    for (const Expectation &expectation : commentsOf(kMainFile).expectations) {
      if (!section.range.contains(expectation.range))
        continue;
      if (expectation.isTooCostly()) {
        findings.push_back({rule::kLimitExceeded,
                            Severity::Error,
                            {kMainFile, expectation.range},
                            "this regular expression is too costly to check: it has a "
                            "back-reference, over 1000 characters, or counted repeats whose "
                            "product is over 256"});
        continue;
      }
      if (!project.verifiesDiagnostics || !section.matchesUpstream)
        continue;
      Finding missing{rule::kMissingExpected,
                      Severity::Error,
                      {kMainFile, expectation.range},
                      "the expected " + std::string(kindName(expectation.kind)) + " \"" +
                          expectation.text + "\" was not produced"};
      bool produced = false;
      for (const MlirDiagnostic &said : section.mlirDiagnostics) {
        if (said.kind != expectation.kind)
          continue;
        bool here = isAbout(expectation, kMainFile, said);
        bool accepted = expectation.acceptsMessage(said.message);
        produced |= here && accepted;
        if (said.span && (here || accepted) && missing.related.size() < 3)
          missing.related.push_back(
              {*said.span, here ? "MLIR says instead: " + said.message : "MLIR reports it here"});
      }
      if (!produced)
        findings.push_back(std::move(missing));
    }
  }

private:
  bool isExpected(const MlirDiagnostic &said) {
    FileId file = said.span ? said.span->file : kMainFile;
    return std::ranges::any_of(commentsOf(file).expectations, [&](const Expectation &expectation) {
      return isAbout(expectation, file, said) && expectation.acceptsMessage(said.message);
    });
  }

  bool isAbout(const Expectation &expectation, FileId file, const MlirDiagnostic &said) const {
    if (expectation.kind != said.kind || !said.span)
      return expectation.kind == said.kind && !expectation.line;
    return said.span->file == file &&
           expectation.line == project.inputs.files[file].lineOf(said.span->range.begin);
  }

  const FileComments &commentsOf(FileId id) {
    auto [entry, isNew] = byFile.try_emplace(id);
    FileComments &comments = entry->second;
    const SourceFile &file = project.inputs.files[id];
    if (isNew && (file.text().find(kSettingsCommentMark) != std::string::npos ||
                  file.text().find("expected-") != std::string::npos)) {
      comments.outline = id == kMainFile ? project.outline : std::make_shared<Outline>(file);
      comments.ignored = readSettingsComments(*comments.outline).ignored;
      comments.expectations = readExpectations(*comments.outline);
    }
    return comments;
  }

  const Project &project;
  std::map<FileId, FileComments> byFile;
};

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
  CommentFilter filter(project);
  std::vector<Span> broken;
  for (const SectionAnalysis &section : analysis.sections)
    if (filter.isBrokenOnPurpose(section))
      broken.push_back({kMainFile, section.range});

  std::vector<Finding> candidates = project.findings;
  for (const Finding &finding : analysis.findings) {
    if (filter.isExpected(finding))
      continue;
    candidates.push_back(finding);
    if (std::ranges::any_of(broken, [&](Span section) { return section.contains(finding.span); }))
      candidates.back().severity = std::max(finding.severity, Severity::Warning);
  }
  for (const SectionAnalysis &section : analysis.sections)
    filter.addMissing(section, candidates);

  const auto &severities = project.inputs.settings.severities;
  std::vector<Finding> findings;
  // Each section reports the mistakes of a library again.
  std::set<std::tuple<Span, std::string, std::string>> seen;
  for (Finding &finding : candidates) {
    auto setting = severities.find(finding.rule);
    std::optional<Severity> severity =
        setting == severities.end() ? finding.severity : setting->second;
    // An unknown dialect is mentioned once in a file, wherever that is.
    Span place = finding.rule == rule::kOpaqueOp ? Span{} : finding.span;
    if (!severity || filter.isIgnored(finding) ||
        !seen.emplace(place, finding.rule, finding.message).second)
      continue;
    finding.severity = *severity;
    findings.push_back(std::move(finding));
  }
  std::ranges::stable_sort(findings, {}, orderOf);
  applyLimit(findings);
  addOrigins(project, findings);
  return findings;
}

} // namespace tlsp
