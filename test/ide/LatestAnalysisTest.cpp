#include "core/ide/LatestAnalysis.h"

#include "test/support/Analyse.h"

namespace tlsp::test {
namespace {

const std::string kBody =
    R"(%mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op)";

TEST(MapThrough, KeepsARangeOnItsText) {
  const Range word{10, 14};
  EXPECT_EQ(mapThrough(word, {{0, 2}, 5}), (Range{13, 17}));
  EXPECT_EQ(mapThrough(word, {{20, 22}, 0}), word);
  EXPECT_EQ(mapThrough(word, {{10, 10}, 3}), (Range{13, 17}));
  EXPECT_EQ(mapThrough(word, {{14, 14}, 3}), word);
  EXPECT_EQ(mapThrough(word, {{11, 12}, 3}), (Range{10, 16}));
  EXPECT_EQ(mapThrough(word, {{12, 20}, 1}), (Range{10, 12}));
  EXPECT_TRUE(mapThrough(word, {{5, 20}, 2}).empty());
}

TEST(SpliceBetween, CoversOnlyWhatDiffers) {
  Splice splice = spliceBetween("tile [8, 8]", "tile [16, 8]");
  EXPECT_EQ(splice.range, (Range{6, 7}));
  EXPECT_EQ(splice.length, 2);
  splice = spliceBetween("aaa", "aa");
  EXPECT_EQ(splice.range, (Range{2, 3}));
  EXPECT_EQ(splice.length, 0);
}

TEST(LatestAnalysis, KeepsTheTraceUntilTheNextRunAndMovesIt) {
  Analysed first = analyse(script(kBody));
  LatestAnalysis latest;
  latest.learn(*first.project, first, true);
  EXPECT_FALSE(latest.changedSinceTrace());

  const std::string text = "// new\n" + script(kBody);
  latest.edit({{0, 0}, 7}, SourceFile("test.mlir", text));
  Analysed unrun = analyse(text, {.run = false});
  latest.learn(*unrun.project, unrun, false);
  const Step &step = latest.analysis().sections.at(0).steps.at(1);
  EXPECT_EQ(unrun.text(step.nameSpan), "transform.structured.match");
  EXPECT_EQ(latest.changedSinceTrace(), (Range{0, 7}));

  Analysed second = analyse(text);
  latest.learn(*second.project, second, true);
  EXPECT_FALSE(latest.changedSinceTrace());
}

TEST(LatestAnalysis, DropsTheTraceWhenThePayloadIsGone) {
  Analysed first = analyse(script(kBody));
  Analysed alone = analyse(script(kBody, ""));
  LatestAnalysis latest;
  latest.learn(*first.project, first, true);
  EXPECT_TRUE(latest.hasSteps());
  latest.learn(*alone.project, alone, true);
  EXPECT_FALSE(latest.hasSteps());
}

} // namespace
} // namespace tlsp::test
