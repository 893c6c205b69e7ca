#include "test/lifetime/Shorthand.h"

namespace tlsp::test {
namespace {

constexpr const char *kRule = "repeated-payload";

const std::string kBoth = step("%ops", "structured.match interface{LinalgOp} in %root");
const std::string kMergedTwice = kMatmul + copy("%c", "%mm") +
                                 "%twice = transform.merge_handles %mm, %c : !op\n" +
                                 generalize("%g", "%twice");

void expectRepairable(const std::string &body, const std::string &title) {
  const Analysed analysed = analyse(script(body));
  EXPECT_EQ(analysed.brief().size(), 1U) << testing::PrintToString(analysed.brief());
  EXPECT_EQ(analysed.only(kRule).severity, Severity::Error);
  const Fix &fix = analysed.only(kRule).fixes.at(0);
  EXPECT_EQ(fix.title, title);
  EXPECT_EQ(analyse(analysed.fixed(fix)).brief(), Lines{});
}

TEST(RepeatedPayload, SaysWhereTheRepeatsComeFrom) {
  const Analysed analysed =
      analyse(script(kBoth + step("%p", "get_parent_op %ops") + cse("%f", "%p")));
  EXPECT_EQ(analysed.only(kRule).message,
            "apply_registered_pass consumes %p, which lists the same func.func more than once: "
            "get_parent_op gives one parent for each op of %ops");
}

TEST(RepeatedPayload, AMergeOfCopiesShowsWithoutARun) {
  EXPECT_EQ(analyseAlone(kMergedTwice).brief(), Lines{"6: warning repeated-payload %twice"});
}

TEST(RepeatedPayload, FixAddsDeduplicate) {
  for (const std::string attributes : {"", " {}", " {isolated_from_above}"})
    expectRepairable(kBoth + step("%p", "get_parent_op %ops" + attributes) + cse("%f", "%p"),
                     "Add deduplicate to get_parent_op");
  expectRepairable(kMergedTwice, "Add deduplicate to merge_handles");
}

TEST(RepeatedPayload, FixMergesAnyOtherList) {
  expectRepairable(kBoth + kMatmul + "%r = transform.replicate num(%ops) %mm : !op, !op\n" +
                       generalize("%g", "%r"),
                   "Remove the repeats from %r first");
}

TEST(RepeatedPayload, AnOuterOpMayNotComeBeforeAnInnerOne) {
  const Analysed analysed =
      analyse(script(kMatmul + tile("%t", "%outer", "%mm") + tile("%u", "%inner", "%t") +
                     "%loops = transform.merge_handles %outer, %inner : !op\n" + unroll("%loops")));
  EXPECT_EQ(analysed.brief(), Lines{"7: error repeated-payload %loops"});
  EXPECT_NE(analysed.only(kRule).message.find("lists the scf.for before the scf.for inside it"),
            std::string::npos);
}

} // namespace
} // namespace tlsp::test
