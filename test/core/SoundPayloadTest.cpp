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
  std::mt19937 random(1);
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

} // namespace
} // namespace tlsp::test
