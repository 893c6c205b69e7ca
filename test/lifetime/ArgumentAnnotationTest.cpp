#include "test/lifetime/Shorthand.h"

namespace tlsp::test {
namespace {

constexpr const char *kRule = "argument-annotation";

/// A script that calls `@f` twice, with `marks` after the type of its argument.
std::string calling(const std::string &marks, const std::string &body) {
  return script(kMatmul + kFill + include("@f", "%mm") + include("@f", "%fill"), kMatmulPayload,
                "transform.named_sequence @f(%h: !op" + marks + ") {\n" + body +
                    "transform.yield }\n");
}

const std::string kConsumes = generalize("%g", "%h");

void expectFix(const std::string &before, const std::string &after, const std::string &body) {
  const Analysed analysed = analyse(calling(before, body));
  ASSERT_EQ(analysed.brief().size(), 1U) << testing::PrintToString(analysed.brief());
  const std::string fixed = analysed.fixed(analysed.only(kRule).fixes.at(0));
  EXPECT_EQ(fixed, calling(after, body));
  EXPECT_EQ(analyse(fixed).brief(), Lines{});
}

TEST(ArgumentAnnotation, NamesTheConsumerOnceForAllCalls) {
  const Analysed analysed = analyse(calling(" {transform.readonly}", kConsumes));
  EXPECT_EQ(analysed.brief(), Lines{"2: error argument-annotation %h"});
  const Finding &finding = analysed.only(kRule);
  EXPECT_EQ(finding.message, "in @f, %h is marked readonly, but generalize consumes it on line 3");
  EXPECT_EQ(linksOf(analysed, finding), Lines{"3: %h is consumed here"});
  EXPECT_TRUE(finding.fixes.at(0).safe);
}

TEST(ArgumentAnnotation, WarnsOfAConsumerInARegionThatTheVerifierMisses) {
  const std::string body =
      "transform.sequence %h : !op failures(propagate) {\n^bb0(%x: !op):\n" + kConsumes + "}\n";
  const Analysed analysed = analyse(calling(" {transform.readonly}", body));
  EXPECT_EQ(analysed.brief(), Lines{"2: warning argument-annotation %h"});
  EXPECT_EQ(analysed.only(kRule).message,
            "in @f, %h is marked readonly, but generalize consumes it on line 5");
  expectFix(" {transform.readonly}", " {transform.consumed}", body);
}

TEST(ArgumentAnnotation, FixSwapsTheMark) {
  expectFix(" {transform.readonly}", " {transform.consumed}", kConsumes);
  expectFix(" {transform.consumed}", " {transform.readonly}", use("%h"));
}

TEST(ArgumentAnnotation, FixAddsAMissingMark) {
  expectFix("", " {transform.consumed}", kConsumes);
  expectFix("", " {transform.readonly}", use("%h"));
  expectFix(" {}", " {transform.readonly}", use("%h"));
  expectFix(" {acme.note}", " {transform.readonly, acme.note}", use("%h"));
  expectFix(" loc(unknown)", " {transform.readonly} loc(unknown)", use("%h"));
}

TEST(ArgumentAnnotation, FixKeepsOneOfTwoMarks) {
  expectFix(" {transform.readonly, transform.consumed}", " {transform.consumed}", kConsumes);
  expectFix(" {transform.readonly, transform.consumed}", " {transform.readonly}", use("%h"));
}

TEST(ArgumentAnnotation, OneFixMarksEveryArgument) {
  const Analysed analysed =
      analyseAlone(kMatmul + kFill +
                       "transform.include @f failures(propagate) (%mm, %fill) : (!op, !op) -> ()\n",
                   "transform.named_sequence @f(\n%h: !op,\n%other: !op) {\n" + kConsumes +
                       use("%other") + "transform.yield }\n");
  EXPECT_EQ(analysed.brief(), Lines{"2: error argument-annotation @f"});
  EXPECT_EQ(analyse(analysed.fixed(analysed.only(kRule).fixes.at(0))).brief(), Lines{});
}

TEST(ArgumentAnnotation, ADeclarationLeavesTheChoiceToTheAuthor) {
  const Analysed analysed =
      analyseAlone(kMatmul + include("@f", "%mm"), "transform.named_sequence private @f(!op)\n");
  const std::vector<Fix> &fixes = analysed.only(kRule).fixes;
  ASSERT_EQ(fixes.size(), 2U);
  for (const Fix &fix : fixes) {
    EXPECT_FALSE(fix.safe);
    for (const Finding &finding : analyse(analysed.fixed(fix)).findings)
      EXPECT_NE(finding.rule, kRule);
  }
}

} // namespace
} // namespace tlsp::test
