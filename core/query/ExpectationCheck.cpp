#include "core/query/ExpectationCheck.h"

#include "core/findings/RuleIds.h"

#include "llvm/ADT/STLExtras.h"

#include <algorithm>
#include <set>

namespace tlsp {

using Kind = MlirDiagnostic::Kind;

/// A warning of ours is a likely error, so that an expected error covers it too.
static bool covers(Kind kind, Severity severity) {
  if (severity == Severity::Error)
    return kind == Kind::Error;
  if (severity == Severity::Warning)
    return kind == Kind::Error || kind == Kind::Warning;
  return severity == Severity::Info && kind == Kind::Remark;
}

/// It takes the place of the finding that only passes the diagnostic on.
static void addUnexpected(const MlirDiagnostic &said, const SectionAnalysis &section,
                          std::vector<Finding> &findings) {
  Finding unexpected{.rule = rule::kUnexpectedDiagnostic,
                     .span = said.span.value_or(section.run.entry.value_or(Span{})),
                     .message = "no comment expects this " + std::string(kindName(said.kind)) +
                                ": " + said.message.substr(0, said.message.find('\n')),
                     .upstream = {said}};
  auto same = std::ranges::find_if(findings, [&](const Finding &finding) {
    return !finding.upstream.empty() && finding.upstream.front() == said;
  });
  (same == findings.end() ? findings.emplace_back() : *same) = std::move(unexpected);
}

const ExpectationCheck::FileExpectations &ExpectationCheck::of(FileId file) {
  auto [entry, isNew] = byFile.try_emplace(file);
  const SourceFile &source = project.inputs.files[file];
  if (isNew && source.contains("expected-")) {
    entry->second.outline = file == kMainFile ? project.outline : std::make_shared<Outline>(source);
    entry->second.all = readExpectations(*entry->second.outline);
  }
  return entry->second;
}

bool ExpectationCheck::isAbout(const Expectation &expectation, const MlirDiagnostic &said) const {
  if (expectation.kind != said.kind)
    return false;
  if (said.unknownLocation || !said.span)
    return !expectation.line;
  return expectation.line == project.inputs.files[said.span->file].lineOf(said.span->range.begin);
}

const Expectation *ExpectationCheck::match(const MlirDiagnostic &said,
                                           const SectionAnalysis *section) {
  FileId file = said.span ? said.span->file : kMainFile;
  for (const Expectation &expectation : of(file).all)
    if ((!section || file != kMainFile || section->range.contains(expectation.range)) &&
        isAbout(expectation, said) && expectation.acceptsMessage(said.message))
      return &expectation;
  return nullptr;
}

bool ExpectationCheck::expectsAllErrors(const SectionAnalysis &section) {
  bool hasError = false;
  for (const MlirDiagnostic &said : section.mlirDiagnostics) {
    if (said.kind == Kind::Error && !match(said, &section))
      return false;
    hasError |= said.kind == Kind::Error;
  }
  return hasError;
}

bool ExpectationCheck::isExpected(const Finding &finding, const SectionAnalysis *section) {
  if (!finding.upstream.empty()) {
    if (match(finding.upstream.front()))
      return true;
    // `foreach_match` reports the failure of an action as one of its own.
    if (section && section->run.status == RunStatus::Failed &&
        finding.severity == Severity::Error &&
        !llvm::is_contained(section->mlirDiagnostics, finding.upstream.front()) &&
        expectsAllErrors(*section))
      return true;
    if (finding.message == finding.upstream.front().message)
      return false;
  }

  const FileExpectations &expectations = of(finding.span.file);
  if (expectations.all.empty())
    return false;
  // MLIR reports at the op's name, which may be lines above the operand that we underline.
  const Outline &outline = *expectations.outline;
  std::uint32_t line = outline.file.lineOf(finding.span.range.begin);
  const Statement *statement = outline.statementAt(finding.span.range.begin);
  std::uint32_t opLine =
      statement ? outline.file.lineOf(outline.nameRange(*statement).begin) : line;
  return std::ranges::any_of(expectations.all, [&](const Expectation &expectation) {
    return covers(expectation.kind, finding.severity) &&
           (expectation.line == line || expectation.line == opLine);
  });
}

bool ExpectationCheck::isBrokenOnPurpose(const SectionAnalysis &section) {
  if (section.run.status == RunStatus::Failed)
    return false;
  auto first = std::ranges::find(section.mlirDiagnostics, Kind::Error, &MlirDiagnostic::kind);
  if (first != section.mlirDiagnostics.end() && match(*first, &section))
    return true;
  // Another driver has errors of its own, which we cannot see.
  return !project.verifiesDiagnostics && !project.inputs.settings.noRunReason.empty() &&
         std::ranges::any_of(of(kMainFile).all, [&](const Expectation &expectation) {
           return expectation.kind == Kind::Error && section.range.contains(expectation.range);
         });
}

Finding ExpectationCheck::describeMissing(const Expectation &expectation,
                                          const SectionAnalysis &section) const {
  constexpr std::size_t kMostLinks = 3;
  Finding missing{rule::kMissingExpected,
                  Severity::Error,
                  {kMainFile, expectation.range},
                  "the expected " + std::string(kindName(expectation.kind)) + " \"" +
                      expectation.text + "\" was not produced"};
  for (const MlirDiagnostic &said : section.mlirDiagnostics) {
    if (said.kind != expectation.kind || !said.span || missing.related.size() == kMostLinks)
      continue;
    bool here = said.span->file == kMainFile && isAbout(expectation, said);
    bool accepted = expectation.acceptsMessage(said.message);
    if (here && accepted)
      missing.related.push_back({*said.span, "an earlier comment takes this diagnostic"});
    else if (here || accepted)
      missing.related.push_back(
          {*said.span, here ? "MLIR says instead: " + said.message : "MLIR reports it here"});
  }
  return missing;
}

void ExpectationCheck::addMismatches(const SectionAnalysis &section,
                                     std::vector<Finding> &findings) {
  bool isVerified = project.verifiesDiagnostics && section.matchesUpstream;
  std::set<const Expectation *> produced;
  bool hasOtherError = false;
  bool parentIsExpected = false;
  for (const MlirDiagnostic &said : section.mlirDiagnostics) {
    const Expectation *expectation = isVerified ? match(said, &section) : nullptr;
    produced.insert(expectation);
    hasOtherError |= !expectation && said.kind == Kind::Error;
    if (said.kind != Kind::Note)
      parentIsExpected = expectation != nullptr;
    if (isVerified && !expectation && !project.onlyExpected && said.kind != Kind::Error &&
        (said.kind != Kind::Note || parentIsExpected))
      addUnexpected(said, section, findings);
  }
  // After text that MLIR rejects, nothing could have produced the rest.
  bool nothingRan = hasOtherError && section.isRejected && !project.onlyExpected;
  for (const Expectation &expectation : of(kMainFile).all) {
    if (!section.range.contains(expectation.range))
      continue;
    if (expectation.isTooCostly()) {
      findings.push_back({rule::kLimitExceeded,
                          Severity::Error,
                          {kMainFile, expectation.range},
                          "this regular expression is too costly to check: it has a "
                          "back-reference, over 1000 characters, or counted repeats whose "
                          "product is over 256"});
    } else if (isVerified && !produced.contains(&expectation)) {
      Finding missing = describeMissing(expectation, section);
      if (!nothingRan || !missing.related.empty())
        findings.push_back(std::move(missing));
    }
  }
}

} // namespace tlsp
