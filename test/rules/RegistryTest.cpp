#include "core/rules/support/Example.h"
#include "test/rules/Check.h"
#include "test/support/Paths.h"

#include <gmock/gmock.h>

#include <sstream>

namespace tlsp::test {
namespace {

TEST(Registry, HasOneRuleForEachId) {
  std::vector<std::string_view> ids;
  for (const Rule *rule : allRules()) {
    ids.push_back(rule->id);
    EXPECT_EQ(findRule(rule->id), rule);
    EXPECT_TRUE(rule->summary.ends_with('.')) << rule->id;
    EXPECT_FALSE(rule->explanation.empty()) << rule->id;
    EXPECT_EQ(rule->broken.empty(), rule->repaired.empty()) << rule->id;
  }
  EXPECT_THAT(ids, testing::UnorderedElementsAreArray(rule::kAll));
  EXPECT_EQ(findRule("no-such-rule"), nullptr);
}

std::vector<std::string> rulesWithExamples(bool wanted = true) {
  std::vector<std::string> ids;
  for (const Rule *rule : allRules())
    if (rule->broken.empty() != wanted)
      ids.emplace_back(rule->id);
  return ids;
}

TEST(Registry, OnlyRulesThatNoSmallFileShowsLackAnExample) {
  EXPECT_THAT(rulesWithExamples(false),
              testing::UnorderedElementsAre(rule::kLinkError, rule::kNotRun, rule::kDriverError,
                                            rule::kCrash, rule::kTimeout, rule::kLimitExceeded,
                                            rule::kSandboxDenied, rule::kChangedResult));
}

class Examples : public testing::TestWithParam<std::string> {};

TEST_P(Examples, BrokenHasThisFindingAlone) {
  const Rule &rule = *findRule(GetParam());
  Analysed result = check(std::string(rule.broken));
  EXPECT_EQ(result.only(rule.id).severity, rule.severity);
  EXPECT_EQ(result.findings.size(), 1U) << testing::PrintToString(result.brief());
  expectFixesWork(result);
}

TEST_P(Examples, RepairedHasNone) {
  Analysed result = check(std::string(findRule(GetParam())->repaired));
  for (const Finding &finding : result.findings)
    ADD_FAILURE() << finding.rule << ": " << finding.message;
}

INSTANTIATE_TEST_SUITE_P(, Examples, testing::ValuesIn(rulesWithExamples()), testNameOf);

/// An example as a code block, less what the page gives once for all.
std::string codeBlock(std::string_view example) {
  constexpr std::string_view kStart = TLSP_EXAMPLE_START "\n";
  constexpr std::string_view kEnd = TLSP_EXAMPLE_END;
  constexpr std::string_view kPayload = TLSP_EXAMPLE_PAYLOAD;
  std::size_t indent = 0;
  if (example.starts_with(kStart) && example.ends_with(kEnd)) {
    example = example.substr(kStart.size(), example.size() - kStart.size() - kEnd.size());
    indent = 4;
  } else if (example.ends_with(kPayload)) {
    example.remove_suffix(kPayload.size());
  }
  std::istringstream lines(std::string(example.substr(example.find_first_not_of('\n'))));
  std::string block = "```mlir\n";
  for (std::string line; std::getline(lines, line);)
    block += line.substr(std::min(indent, line.size())) + "\n";
  return block + "```\n";
}

std::string rulesPage() {
  auto ids = rule::kAll;
  std::ranges::sort(ids);
  std::ostringstream page;
  page
      << "# Rules\n\n"
      << "<!-- Made from core/rules by `TLSP_UPDATE=1 build/bin/rules_tests`. -->\n\n"
      << "Every finding names its rule, and `transform-lsp --explain RULE` prints the rule's "
         "entry. "
      << "An error is certain and a warning is likely. The table gives each rule's usual severity: "
      << "a mistake in a step that may never run is a warning until a run reaches it.\n\n"
      << "`// transform-lsp: ignore=RULE` silences a rule for the statement that it is on or "
      << "above. The settings can change a rule's severity or turn it off.\n\n"
      << "| Rule | Severity | Finds |\n|---|---|---|\n";
  for (std::string_view id : ids)
    page << "| [`" << id << "`](#" << id << ") | " << severityName(findRule(id)->severity) << " | "
         << findRule(id)->summary << " |\n";
  page << "\nThe tests run every example. One that is not a module stands at `...` in this file, "
       << "and a module without payload is checked with this payload:\n\n"
       << "```mlir\n" TLSP_EXAMPLE("\n    ...") "```\n";
  for (std::string_view id : ids) {
    const Rule &rule = *findRule(id);
    page << "\n## " << id << "\n\n" << rule.summary << "\n\n" << rule.explanation << "\n";
    if (!rule.broken.empty())
      page << "\nReported:\n\n"
           << codeBlock(rule.broken) << "\nRepaired:\n\n"
           << codeBlock(rule.repaired);
  }
  return page.str();
}

TEST(RulesPage, IsUpToDate) {
  for (std::string_view id : rule::kAll)
    ASSERT_NE(findRule(id), nullptr) << id;
  expectFileHolds(sourcePath("docs/rules.md"), rulesPage());
}

} // namespace
} // namespace tlsp::test
