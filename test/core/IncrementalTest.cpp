#include "core/syntax/ScriptLayout.h"
#include "test/support/Analyse.h"
#include "test/support/Paths.h"

#include <gmock/gmock.h>
#include <random>

namespace tlsp::test {
namespace {

std::vector<std::string> separatedOps(std::string text) {
  Outline outline(SourceFile("", std::move(text)));
  std::optional<SeparablePayload> payload = separatePayload(outline, outline.sections[0]);
  if (!payload)
    return {"entangled"};
  std::vector<std::string> ops;
  for (Range range : payload->ops)
    ops.emplace_back(outline.file.slice(range));
  return ops;
}

TEST(SoundPayload, LeavesOutOpsButNotModulesAliasesOrScripts) {
  EXPECT_THAT(
      separatedOps("#m = 1\nmodule {\n a.a @f\n a.b\n}\na.c\ntransform.named_sequence @s()\na.d"),
      testing::ElementsAre("a.a @f\n a.b", "a.c", "a.d"));
}

TEST(SoundPayload, IsNotSeparatedFromAScriptThatItHoldsOrThatNamesIt) {
  for (const char *text : {"a.a {\n module {\n  transform.named_sequence @s()\n }\n}",
                           "a.a @s\ntransform.named_sequence @s()"})
    EXPECT_THAT(separatedOps(text), testing::ElementsAre("entangled"));
}

/// Each edit starts from the original, so that most leave the remembered payload as it is.
TEST(SoundPayload, RandomEditsGiveWhatAFreshStartGives) {
  const std::string original = readFile(sourcePath("examples/mlp.mlir"));
  const std::vector<std::string> insertions{"", "}", "{", "\n", "\"", "%mm", "@mlp", " : ", "x"};
  std::size_t script = original.find("module attributes");
  analyse(original, {.run = false});
  std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): failures must repeat.
  for (int round = 0; round < 150; ++round) {
    std::size_t from = round % 5 == 0 ? 0 : script;
    std::size_t at = from + random() % (original.size() - from);
    std::string text = original;
    std::size_t length = random() % 12;
    text.replace(at, length, insertions[random() % insertions.size()]);
    SCOPED_TRACE("round " + std::to_string(round) + ": " +
                 text.substr(at - std::min<std::size_t>(at, 40), 80));

    Analysed incremental = analyse(text, {.run = false});
    // Settings are part of what is remembered, so a new limit makes a fresh start.
    Analysed fresh =
        analyse(projectOf(text, {.limits = {.timeoutSeconds = 11.0 + round}}), {.run = false});
    ASSERT_EQ(incremental.brief(), fresh.brief());
    ASSERT_EQ(incremental.findings, fresh.findings);
    ASSERT_EQ(incremental.sections[0].handles, fresh.sections[0].handles);
    ASSERT_EQ(incremental.sections[0].run, fresh.sections[0].run);
    ASSERT_THAT(fresh.brief(), testing::Not(testing::Contains(testing::HasSubstr("error crash"))));
  }
}

/// Edits pile up, so that most start from text whose braces do not balance.
TEST(EarlierOutline, RandomEditsGiveWhatAFreshStartGives) {
  const std::string example = readFile(sourcePath("examples/mlp.mlir"));
  const std::vector<std::string> insertions{"",
                                            "",
                                            "}",
                                            "{",
                                            "\n",
                                            "\r",
                                            "\"",
                                            "%a,\n%b = ",
                                            "  ",
                                            "(",
                                            ")",
                                            "//",
                                            "\n// -----\n",
                                            "{-#",
                                            "#-}",
                                            "a.b {\n c.d\n}\n",
                                            "transform.x -> !t",
                                            "^bb:",
                                            "x"};
  std::mt19937 random(3); // NOLINT(bugprone-random-generator-seed): failures must repeat.
  Outline outline(SourceFile("", ""));
  for (int round = 0; round < 4000; ++round) {
    if (round % 8 == 0)
      outline = Outline(SourceFile("", example + example));
    std::string text(outline.file.text());
    Offset at = random() % (text.size() + 1);
    if (round % 3 == 0)
      at = std::min(text.find_first_of("{}\n", at), text.size());
    Offset length = std::min<Offset>(random() % 2 ? 0 : random() % 40, text.size() - at);
    Unchanged unchanged{at, static_cast<Offset>(text.size()) - at - length};
    SourceFile edited("", text.replace(at, length, insertions[random() % insertions.size()]));
    SCOPED_TRACE("round " + std::to_string(round));

    outline = Outline(edited, outline, unchanged);
    Outline fresh(edited);
    ASSERT_TRUE(outline.tokens == fresh.tokens);
    ASSERT_TRUE(outline.comments == fresh.comments);
    ASSERT_TRUE(outline.statements == fresh.statements);
    ASSERT_TRUE(outline.regions == fresh.regions);
    ASSERT_TRUE(outline.sections == fresh.sections);
    ASSERT_EQ(outline.depth, fresh.depth);
    ASSERT_EQ(outline.deepestToken, fresh.deepestToken);
  }
}

} // namespace
} // namespace tlsp::test
