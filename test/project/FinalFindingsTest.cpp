#include "core/query/FinalFindings.h"

#include "core/findings/RuleIds.h"
#include "core/project/CommentFixes.h"
#include "core/project/Expectations.h"
#include "test/project/Open.h"

namespace tlsp::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using Kind = MlirDiagnostic::Kind;

Span spanOf(const std::string &text, const std::string &word) {
  auto begin = static_cast<Offset>(text.find(word));
  return {kMainFile, {begin, static_cast<Offset>(begin + word.size())}};
}

Finding errorAt(const std::string &text, const std::string &word) {
  return {rule::kStepFailed, Severity::Error, spanOf(text, word), "in our words"};
}

class FinalFindings : public ProjectTest {
protected:
  /// Each as "severity rule underlined-text".
  std::vector<std::string> shown(const std::string &text, const Analysis &analysis,
                                 const Overrides &overrides = {}) const {
    Project project = open(text, overrides);
    std::vector<std::string> result;
    for (const Finding &finding : finalFindings(project, analysis))
      result.push_back(std::string(severityName(finding.severity)) + " " + finding.rule + " " +
                       std::string(project.inputs.main().slice(finding.span.range)));
    return result;
  }
};

TEST_F(FinalFindings, AreSortedUniqueAndAtTheirSetSeverity) {
  std::string text = "a.x\nb.x\nc.x";
  Finding crash{rule::kCrash, Severity::Error, spanOf(text, "c.x"), ""};
  Analysis analysis{{errorAt(text, "b.x"), crash, errorAt(text, "a.x"), errorAt(text, "b.x")}, {}};
  EXPECT_THAT(shown(text, analysis,
                    {.severities = {{"step-failed", Severity::Hint}, {"crash", std::nullopt}}}),
              ElementsAre("hint step-failed a.x", "hint step-failed b.x"));
}

TEST_F(FinalFindings, IgnoreCoversOneStatement) {
  std::string text = "a.x // transform-lsp: ignore=step-failed\n"
                     "b.x\n"
                     "// transform-lsp: ignore=crash,step-failed // known\n"
                     "// more\n"
                     "c.x %h,\n    %second {\n  d.x\n}\n"
                     "// transform-lsp: ignore=crash\n"
                     "e.x {\n  f.x\n  // transform-lsp: ignore=step-failed\n}\n";
  Analysis analysis;
  for (const char *word : {"a.x", "b.x", "%second", "d.x", "e.x", "f.x"})
    analysis.findings.push_back(errorAt(text, word));
  EXPECT_THAT(shown(text, analysis), ElementsAre("error step-failed b.x", "error step-failed e.x",
                                                 "error step-failed f.x"));
  EXPECT_THAT(shown(text + "// transform-lsp: ignore-file=step-failed", analysis), IsEmpty());
}

TEST(Expectations, FindTheirLine) {
  Outline outline(SourceFile("f", "a.x // expected-error {{0}}\n"
                                  "b.x\n"
                                  "// expected-note@above {{1}}\n"
                                  "// expected-warning @below{{5}}  \r\n"
                                  "// expected-remark @+2 {{6}}\n"
                                  "c.x\n"
                                  "// expected-error-re @-1 {{5}}\n"
                                  "// expected-error @unknown {{none}}\n"
                                  "// expected-error without braces\n"));
  std::vector<Expectation> expectations = readExpectations(outline);
  ASSERT_EQ(expectations.size(), 6U);
  for (const Expectation &expectation : expectations)
    EXPECT_EQ(expectation.line ? std::to_string(*expectation.line) : "none", expectation.text);
}

TEST(Expectations, RegularExpressionsLieInDoubleBraces) {
  Expectation expectation{.text = "has (a) {{[0-9]+}} results", .isRegex = true};
  EXPECT_TRUE(expectation.acceptsMessage("op has (a) 12 results, not 3"));
  EXPECT_FALSE(expectation.acceptsMessage("op has (a) no results"));
  expectation.isRegex = false;
  EXPECT_FALSE(expectation.acceptsMessage("op has (a) 12 results"));
}

TEST_F(FinalFindings, AnExpectationMatchesWhereMlirReports) {
  std::string text = "// expected-error @below {{cannot}}\npayload.op\nscript.op";
  Finding finding = errorAt(text, "script.op");
  finding.upstream = {{Kind::Error, spanOf(text, "payload.op"), "it cannot be"}};
  EXPECT_THAT(shown(text, {{finding}, {}}), IsEmpty());
  finding.upstream[0].message = "something else";
  EXPECT_THAT(shown(text, {{finding}, {}}), ElementsAre("error step-failed script.op"));
}

TEST_F(FinalFindings, OnlyOurOwnWordsNeedNoMatchingText) {
  std::string text = "// expected-error @+1 {{their words}}\nscript.op %a,\n    %b";
  Finding finding = errorAt(text, "%b");
  EXPECT_THAT(shown(text, {{finding}, {}}), IsEmpty());
  finding.upstream = {{Kind::Error, spanOf(text, "script.op"), finding.message}};
  EXPECT_THAT(shown(text, {{finding}, {}}), ElementsAre("error step-failed %b"));
}

TEST_F(FinalFindings, ErrorsHiddenByAnExpectedRejectionAreWarnings) {
  std::string text = "a.x // expected-error {{bad}}\nb.x\n";
  MlirDiagnostic expected{Kind::Error, spanOf(text, "a.x"), "bad"};
  MlirDiagnostic other{Kind::Error, spanOf(text, "b.x"), "worse"};
  Analysis analysis{{errorAt(text, "b.x")}, {{.range = {0, static_cast<Offset>(text.size())}}}};
  SectionAnalysis &section = analysis.sections.front();

  section.mlirDiagnostics = {other, expected};
  EXPECT_THAT(shown(text, analysis), ElementsAre("error step-failed b.x"));
  EXPECT_THAT(shown(text + "// RUN: my-opt %s", analysis), ElementsAre("warning step-failed b.x"));
  section.mlirDiagnostics = {expected, other};
  EXPECT_THAT(shown(text, analysis), ElementsAre("warning step-failed b.x"));
  section.run.status = RunStatus::Failed;
  EXPECT_THAT(shown(text, analysis), ElementsAre("error step-failed b.x"));
}

TEST_F(FinalFindings, AMissingDiagnosticCountsOnlyWhenTheRunWasFaithful) {
  std::string body = "// expected-remark @below {{one}}\n// expected-remark @below {{two}}\na.x\n";
  std::string text = "// RUN: mlir-opt %s -transform-interpreter -verify-diagnostics\n" + body;
  SectionAnalysis section{.range = {0, static_cast<Offset>(text.size())},
                          .mlirDiagnostics = {{Kind::Remark, spanOf(text, "a.x"), "one"}},
                          .matchesUpstream = true};
  EXPECT_THAT(shown(text, {{}, {section}}),
              ElementsAre("error missing-expected expected-remark @below {{two}}"));
  EXPECT_THAT(shown(body, {{}, {section}}), IsEmpty());
  section.matchesUpstream = false;
  EXPECT_THAT(shown(text, {{}, {section}}), IsEmpty());
}

TEST_F(FinalFindings, ARegularExpressionThatIsTooCostlyIsReported) {
  auto shownFor = [&](const std::string &pattern) {
    std::string text = "a.x // expected-error-re {{is {{" + pattern + "}} }}\n";
    return shown(text, {{}, {{.range = {0, static_cast<Offset>(text.size())}}}});
  };
  EXPECT_THAT(shownFor("[0-9]{2}x[0-9]{1,8}y"), IsEmpty());
  for (const char *pattern : {"(a*)*\\1", "((a{99}){1,99})b"})
    EXPECT_THAT(shownFor(pattern), ElementsAre(testing::StartsWith("error limit-exceeded")));
}

TEST_F(FinalFindings, TheIgnoreFixSilencesAndKeepsExpectationsInPlace) {
  std::string text = "m.x {\r\n\t// expected-remark @+1 {{r}}\r\n\ta.x %a,\r\n\t  %b\r\n}";
  Fix fix = ignoreRuleFix(Outline(SourceFile("f", text)), errorAt(text, "%b"));
  std::string fixed = applyEdits(text, fix.edits);
  EXPECT_EQ(fixed, "m.x {\r\n\t// transform-lsp: ignore=step-failed\r\n" + text.substr(7));
  EXPECT_THAT(shown(fixed, {{errorAt(fixed, "%b")}, {}}), IsEmpty());
}

TEST(CommentFixes, ExpectEachDiagnosticAboveItsLine) {
  std::string text = "  payload.op\n  script.op\n";
  Outline outline(SourceFile("f", text));
  Finding finding = errorAt(text, "script.op");
  EXPECT_EQ(expectDiagnosticFix(outline, finding), std::nullopt);
  finding.upstream = {{Kind::Error, spanOf(text, "script.op"), "failed\nat length"},
                      {Kind::Note, spanOf(text, "payload.op"), "target"}};
  EXPECT_EQ(applyEdits(text, expectDiagnosticFix(outline, finding).value().edits),
            "  // expected-note @below {{target}}\n  payload.op\n"
            "  // expected-error @below {{failed}}\n  script.op\n");
}

} // namespace
} // namespace tlsp::test
