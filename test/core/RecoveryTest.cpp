#include "test/support/Analyse.h"

#include <gmock/gmock.h>

namespace tlsp::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

const std::string kMatch =
    "    %mm = transform.structured.match ops{[\"linalg.matmul\"]} in %root : (!op) -> !op\n";
const std::string kTileAndReuse =
    "\n    %t, %l = transform.structured.tile_using_for %mm tile_sizes [8] : (!op) -> (!op, !op)\n"
    "    transform.annotate %mm \"late\" : !op";

bool ranFirstStep(const Analysed &result) {
  const std::vector<Step> &steps = result.sections[0].steps;
  return steps.size() > 1 && steps[1].outcome == StepOutcome::Success;
}

class TypedLine : public testing::TestWithParam<std::string> {};

TEST_P(TypedLine, CostsOnlyItselfAtEveryKeystroke) {
  std::string line = expandTypes(GetParam());
  for (std::size_t typed = 0; typed <= line.size(); ++typed) {
    SCOPED_TRACE(line.substr(0, typed));
    Analysed result = analyse(script(kMatch + "    " + line.substr(0, typed) + kTileAndReuse));
    std::vector<std::string> found = result.brief();
    std::size_t onTheLine =
        std::erase_if(found, [](const std::string &one) { return one.starts_with("4:"); });
    ASSERT_THAT(found, ElementsAre("6: error use-after-consume %mm"));
    ASSERT_LE(onTheLine, typed == line.size() ? 0U : 1U);
    ASSERT_TRUE(ranFirstStep(result));
  }
}

INSTANTIATE_TEST_SUITE_P(
    Recovery, TypedLine,
    testing::Values("%fn = transform.structured.match ops{[\"func.func\"]} in %root : (!op) -> !op",
                    "%a, %b:1 = transform.split_handle %mm {fail_on_payload_too_small = false} : "
                    "(!op) -> (!op, !op)",
                    "transform.foreach %mm : !op { ^bb0(%e: !op): transform.print %e : !op }"));

TEST(Recovery, ReportsIndependentErrorsAndNoFollowOn) {
  Analysed result = analyse(script(R"(
    %a = transform.structured.match ops{["func.func"]} %root : (!op) -> !op
    %v = transform.get_result %a 0 : (!op) -> !value
    %d = transform.get_defining_op %v : (!value) -> !op
    transform.print %nowhere : !op
    transform.print %nowhere : !op
    %p = transform.get_defining_op %d : (!op) -> !op
    transform.print %p : !op)"));
  EXPECT_THAT(result.brief(), ElementsAre("3: error syntax-error %root", "4: error syntax-error 0",
                                          "6: error syntax-error %nowhere",
                                          "8: error invalid-op transform.get_defining_op"));
}

TEST(Recovery, BelievesAUseOverAGuessedType) {
  Analysed result = analyse(script(R"(
    %size = transform.acme.pick_size %root : !op
    transform.debug.emit_param_as_remark %size : !param)"));
  EXPECT_THAT(result.brief(), IsEmpty());
}

TEST(Recovery, NamesTheUnclosedBraceAndGoesOn) {
  Analysed result = analyse(script(kMatch +
                                   "    transform.apply_patterns to %mm {\n"
                                   "      transform.apply_patterns.canonicalization" +
                                   kTileAndReuse));
  EXPECT_THAT(result.brief(),
              ElementsAre("4: error syntax-error {", "7: error use-after-consume %mm"));
}

TEST(Recovery, RunsWhenOnlyTheLastBraceIsMissing) {
  std::string text = kMatmulPayload + script(kMatch, "");
  text.erase(text.rfind('}'));
  Analysed result = analyse(text);
  EXPECT_THAT(result.brief(), ElementsAre("10: error syntax-error {"));
  EXPECT_TRUE(ranFirstStep(result));
}

TEST(Recovery, ABrokenSignatureCostsNeitherItsBodyNorItsCallers) {
  Analysed result = analyse(script(
      "transform.include @f failures(propagate) (%root) : (!op) -> ()", "",
      "  transform.named_sequence @f(%mm !op) {" + kTileAndReuse + "\n    transform.yield\n  }\n"));
  EXPECT_THAT(result.brief(), ElementsAre(testing::StartsWith("2: error syntax-error"),
                                          "4: error use-after-consume %mm"));
}

TEST(Recovery, AnIncludeWithTooManyOperandsIsAnErrorNotACrash) {
  Analysed result =
      analyse(script("transform.include @f failures(propagate) (%root, %root) : (!op, !op) -> ()",
                     "", "  transform.named_sequence private @f(!op {transform.readonly})\n"));
  EXPECT_THAT(result.only("invalid-op").message, HasSubstr("@f takes 1 operand, but is given 2"));
}

TEST(Recovery, AHeaderOrALabelThatIsCutShortIsOneError) {
  std::string text = script(kMatch);
  std::size_t cut = text.find("{transform.readonly}") + 4;
  text.erase(cut, text.find('\n', cut) - cut);
  EXPECT_THAT(analyse(text).brief(), ElementsAre(testing::StartsWith("2: error syntax-error")));
  EXPECT_THAT(
      analyse(
          script("transform.foreach %root : !op {\n  bb0(%e: !op):\n  transform.print %e : !op\n}"))
          .brief(),
      ElementsAre(testing::StartsWith("4: error syntax-error")));
}

TEST(Recovery, AUseBeforeItsDefinitionIsOneErrorBesideAnother) {
  EXPECT_THAT(
      analyse(script("transform.print %mm : !op\n" + kMatch + "transform.print %root")).brief(),
      ElementsAre("3: error syntax-error %mm", "5: error syntax-error %root"));
}

TEST(Recovery, ReadsScriptsInsideUnknownOps) {
  Analysed result = analyse(script(R"(
    transform.acme.each %root with #acme.mode<fast> : !acme.handle<3> {
    ^bb0(%mm: !op):)" + kTileAndReuse +
                                   "\n    }"));
  EXPECT_THAT(result.brief(), ElementsAre("6: error use-after-consume %mm"));
}

TEST(Recovery, AKnownOpWithAForeignAttributeStillConsumes) {
  Analysed result = analyse(script(kMatch + R"(
    %t, %l = transform.structured.tile_using_forall %mm tile_sizes [8] (mapping = [#acme.core<x>])
      : (!op) -> (!op, !op)
    transform.print %mm : !op)"));
  EXPECT_THAT(result.brief(), ElementsAre("7: error use-after-consume %mm"));
  EXPECT_THAT(result.sections[0].run.reason, HasSubstr("#acme.core"));
}

TEST(Recovery, UsesAliasesInAStatementThatIsReadAlone) {
  Analysed result = analyse("!h = !transform.any_op\n" + script(R"(
    transform.acme.note %root : !h
    %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!h) -> !h)" +
                                                                kTileAndReuse));
  EXPECT_THAT(result.brief(), ElementsAre("7: error use-after-consume %mm"));
}

TEST(Recovery, PayloadOfAnotherDialectIsNoErrorAndSaysWhyThereIsNoRun) {
  Analysed result =
      analyse(script(kMatch + kTileAndReuse, "func.func @f() {\n  acme.go <<now>>\n}"));
  EXPECT_THAT(result.brief(), ElementsAre("6: error use-after-consume %mm"));
  EXPECT_THAT(result.sections[0].run.reason, HasSubstr("acme dialect"));
}

TEST(Recovery, ReportsEachBrokenStatementOfThePayload) {
  Analysed result = analyse("func.func @f(%a: f32) -> f32 {\n"
                            "  %b = arith.addf %a %a : f32\n"
                            "  %c = arith.addf %b, %b : f32\n"
                            "  %d = arith.mulf %c, : f32\n"
                            "  return %d : f32\n}\n");
  EXPECT_THAT(result.brief(), ElementsAre("2: error syntax-error %a", "4: error syntax-error :"));
}

TEST(Recovery, ReportsEachInvalidFunction) {
  Analysed result =
      analyse("func.func @f() -> f32 {\n  return\n}\nfunc.func @g() -> f32 {\n  return\n}\n");
  EXPECT_THAT(result.brief(),
              ElementsAre("2: error invalid-op return", "5: error invalid-op return"));
}

TEST(Recovery, DamagedBytecodeIsAnErrorThatNamesTheFile) {
  auto project = projectOf(script(kMatch, ""));
  project->inputs.files.emplace_back("model.mlirbc", "ML\xEFR\x0D");
  project->inputs.payload = 1;
  EXPECT_THAT(analyse(project).only("syntax-error").message,
              HasSubstr("model.mlirbc cannot be read"));
}

TEST(Recovery, ADefinitionOfTheWrongTypeIsOneError) {
  EXPECT_THAT(analyse(script("%v = transform.get_result %root[0] : (!op) -> !value\n"
                             "transform.print %v : !op\ntransform.print %v : !op",
                             ""))
                  .brief(),
              ElementsAre("4: error syntax-error %v"));
}

TEST(Recovery, SectionsAreIndependent) {
  Analysed result = analyse("func.func @f( {\n// -----\n" + script(kMatch + "// -----"));
  ASSERT_EQ(result.sections.size(), 2U);
  EXPECT_THAT(result.brief(), ElementsAre(testing::StartsWith("1: error syntax-error")));
  EXPECT_EQ(result.sections[1].run.status, RunStatus::Applied);
}

TEST(Recovery, NoScriptOrNoPayloadIsNoError) {
  for (const std::string &text : {std::string(), kMatmulPayload, script(kMatch, "")}) {
    Analysed result = analyse(text);
    EXPECT_THAT(result.findings, IsEmpty());
    EXPECT_FALSE(result.sections[0].runnable);
  }
}

TEST(Recovery, RefusesNestingThatWouldOverflowTheParser) {
  std::string text;
  for (int level = 0; level < 10000; ++level)
    text = "module {" + text + "}";
  EXPECT_THAT(analyse(text).only("limit-exceeded").message, HasSubstr("1000"));
}

TEST(Recovery, WrittenLocationsDoNotMoveFindings) {
  Analysed result = analyse(script(kMatch + R"(
    %t, %l = transform.structured.tile_using_for %mm tile_sizes [8] : (!op) -> (!op, !op) loc("x.py":1:1)
    transform.print %mm : !op loc(#far))") +
                            "#far = loc(\"y.py\":9:9)\n");
  EXPECT_THAT(result.brief(), ElementsAre("6: error use-after-consume %mm"));
}

} // namespace
} // namespace tlsp::test
