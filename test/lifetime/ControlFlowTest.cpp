#include "test/lifetime/Shorthand.h"

namespace tlsp::test {
namespace {

const std::string kCleanFunctions =
    sequence("@level0", "readonly", match("%f", "func.func", "%h") + cse("%g", "%f"));

std::string level(int number) { return "@level" + std::to_string(number); }

/// Sequences up to `depth`, each of which includes the one before `width` times.
std::string includeTower(int depth, int width) {
  std::string helpers = kCleanFunctions;
  for (int i = 1; i <= depth; ++i) {
    std::string body;
    for (int j = 0; j < width; ++j)
      body += include(level(i - 1), "%h");
    helpers += sequence(level(i), "readonly", body);
  }
  return helpers;
}

std::string nested(const std::string &mode, const std::string &handle, const std::string &body) {
  return "transform.sequence " + handle + " : !op failures(" + mode + ") { ^bb0(%arg: !op):\n" +
         body + "}\n";
}

TEST(ControlFlow, ASequenceConsumesItsOperandAtEntry) {
  EXPECT_EQ(staleUses(kMatmul + nested("propagate", "%mm", use("%mm") + generalize("%g", "%arg"))),
            Lines{"error %mm"});
}

TEST(ControlFlow, AConsumerInASequenceKillsOuterHandles) {
  EXPECT_EQ(staleUses(kMatmul + nested("propagate", "%root", generalize("%g", "%mm")) + use("%mm")),
            Lines{"error %mm"});
}

TEST(ControlFlow, TwoConsumersUnderATopLevelSequenceAreOneError) {
  const Analysed analysed = analyse(
      expandTypes("transform.sequence failures(propagate) { ^bb0(%root: !op):\n" + kMatmul +
                  generalize("%a", "%mm") + generalize("%b", "%mm") + "}\n" + kMatmulPayload));
  EXPECT_EQ(analysed.brief(), Lines{"4: error use-after-consume %mm"});
  EXPECT_EQ(analysed.only("use-after-consume").upstream.at(0).message,
            "result #0 has more than one potential consumer");
}

TEST(ControlFlow, TheSecondIterationSeesWhatTheFirstConsumed) {
  const Analysed analysed =
      analyseAlone(kMatmul + kFunction + forEach("%fn", "%one", generalize("%g", "%mm")));
  EXPECT_EQ(staleUses(analysed), Lines{"warning %mm"});
  EXPECT_EQ(analysed.only("use-after-consume").message,
            "%mm is used after generalize consumed it, in the previous iteration of foreach");
}

TEST(ControlFlow, ALoopOverOneOpRunsOnce) {
  EXPECT_EQ(staleUses(kMatmul + forEach("%root", "%one", generalize("%g", "%mm")) + use("%mm")),
            Lines{"error %mm"});
}

TEST(ControlFlow, ALoopOverWhatIsKnownToBeOneOpHasNoSecondIteration) {
  const auto loop = [](const std::string &over) {
    return forEach(over, "%one", generalize("%g", "%fill"));
  };
  const std::string named =
      step("%f", "structured.match ops{[\"func.func\"]} attributes{sym_name = \"f\"} in %root");
  EXPECT_EQ(staleUses(kFill + named + loop("%f")), Lines{});
  EXPECT_EQ(staleUses(kFunction + match("%fill", "linalg.fill", "%fn") + loop("%fn")), Lines{});
  const std::string one = kFill + kMatmul + step("%only", "split_handle %mm");
  EXPECT_EQ(staleUses(one + step("%new", "structured.transpose_matmul %only") + loop("%new")),
            Lines{});
  EXPECT_EQ(staleUses(one +
                      "%halves = transform.structured.split %only after 4 {dimension = 0} : !op\n" +
                      loop("%halves")),
            Lines{"warning %fill"});
}

TEST(ControlFlow, EachIterationHasItsOwnHandles) {
  EXPECT_EQ(staleUses(kFunction +
                      forEach("%fn", "%one",
                              match("%mm", "linalg.matmul", "%one") + generalize("%g", "%mm")) +
                      use("%fn")),
            Lines{});
}

TEST(ControlFlow, AnElementIsNeverEmpty) {
  EXPECT_EQ(staleUses(kMatmul +
                      forEach("%mm", "%one", tile("%t", "%l", "%one") + unroll("%l") + use("%t")) +
                      use("%mm")),
            (Lines{"error %t", "error %mm"}));
}

TEST(ControlFlow, ForeachResultsLieWhereTheYieldedOpsDo) {
  EXPECT_EQ(staleUses(kFunction + match("%mm", "linalg.matmul", "%fn") +
                      "%all = transform.foreach %mm : !op -> !op { ^bb0(%one: !op):\n" +
                      tile("%t", "%l", "%one") + "transform.yield %l : !op }\n" + cse("%f", "%fn") +
                      use("%all")),
            Lines{"warning %all"});
}

TEST(ControlFlow, AlternativesConsumeTheirScopeAndDoNotSeeEachOther) {
  const std::string branch = "{ ^bb0(%f: !op):\n" + match("%m", "linalg.matmul", "%f") +
                             generalize("%g", "%m") + "transform.yield %g : !op }";
  EXPECT_EQ(staleUses(kFunction + kFill + "%r = transform.alternatives %fn : !op -> !op " + branch +
                      ", " + branch + "\n" + use("%r") + use("%fill")),
            Lines{"warning %fill"});
}

TEST(ControlFlow, BranchesOfATuningChoiceExcludeEachOther) {
  const std::string branch = "{\n" + generalize("%g", "%mm") + "transform.yield }";
  EXPECT_EQ(staleUses(kMatmul + "transform.tune.alternatives<\"how\"> " + branch + ", " + branch +
                      "\n" + use("%mm")),
            Lines{"warning %mm"});
}

TEST(ControlFlow, AYieldIsAUse) {
  EXPECT_EQ(staleUses("", sequence("@f", "consumed", generalize("%g", "%h"), "%h")),
            Lines{"error %h"});
}

const std::string kIsMatmul =
    sequence("@is_matmul", "readonly",
             "transform.match.operation_name %h [\"linalg.matmul\"] : !op\n", "%h");

TEST(ControlFlow, CollectedOpsHaveTheNameThatTheMatcherAsksFor) {
  EXPECT_EQ(staleUses(kMatmul + kFill + step("%c", "collect_matching @is_matmul in %root") +
                          generalize("%g", "%c") + use("%fill") + use("%mm"),
                      kIsMatmul),
            Lines{"warning %mm"});
}

TEST(ControlFlow, ForeachMatchKillsWhatIsInItsRootAndPassesResultsOn) {
  EXPECT_EQ(staleUses(kFunction + match("%fill", "linalg.fill", "%fn") +
                          "%f, %loops = transform.foreach_match in %fn @is_matmul -> @tile"
                          " : (!op) -> (!op, !op)\n" +
                          use("%fill") + use("%loops") + cse("%g", "%f") + use("%loops"),
                      kIsMatmul + sequence("@tile", "consumed", tile("%t", "%l", "%h"), "%l")),
            (Lines{"warning %fill", "warning %loops"}));
}

TEST(ControlFlow, ARootThatIsNoHandleIsSurvived) {
  const Analysed analysed = analyseAlone(
      kMatmul + generalize("%g", "%mm") + use("%mm"),
      "transform.named_sequence @m(%a: index {transform.readonly}) -> index { transform.yield %a : "
      "index }\n"
      "transform.named_sequence @act(%a: !op) { transform.yield }\n"
      "transform.named_sequence @f(%a: index) {\n"
      "%r = transform.foreach_match in %a @m -> @act : (index) -> !op\ntransform.yield }\n");
  EXPECT_EQ(analysed.only("use-after-consume").severity, Severity::Error);
}

TEST(ControlFlow, APdlMatchHasTheNameOfItsPatternsRoot) {
  const std::string text = R"(
    transform.with_pdl_patterns { ^bb0(%all: !op):
      pdl.pattern @matmul : benefit(1) {
        %args = operands
        %types = types
        %0 = operation "linalg.matmul"(%args : !pdl.range<value>) -> (%types : !pdl.range<type>)
        rewrite %0 with "transform.dialect"
      }
      transform.sequence %all : !op failures(propagate) { ^bb1(%root: !op):
  )" + kMatmul + kFill + step("%p", "pdl_match @matmul in %root") +
                           generalize("%g", "%p") + use("%fill") + use("%mm") + "}}";
  EXPECT_EQ(staleUses(analyse(expandTypes(text), {.run = false})), Lines{"warning %mm"});
}

TEST(Calls, AResultAliasesWhatTheBodyYields) {
  EXPECT_EQ(staleUses(kMatmul + kFill + step("%same", "include @same failures(propagate) (%mm)") +
                          generalize("%g", "%same") + use("%fill") + use("%mm"),
                      sequence("@same", "readonly", "", "%h")),
            Lines{"warning %mm"});
}

TEST(Calls, WhatTheBodyMatchesAndConsumesDiesInTheCaller) {
  const Analysed analysed = analyseAlone(
      kMatmul + include("@level0", "%root") + use("%root") + use("%mm"), kCleanFunctions);
  EXPECT_EQ(analysed.only("use-after-consume").message,
            "%mm is likely stale: it may lie inside %f, which apply_registered_pass consumed on "
            "line 4, through include @level0 on line 9");
}

TEST(Calls, AMistakeInABodyIsReportedOnce) {
  EXPECT_EQ(staleUses(kMatmul + kFill + include("@f", "%mm") + include("@f", "%fill"),
                      sequence("@f", "consumed", generalize("%g", "%h") + use("%h"))),
            Lines{"error %h"});
}

TEST(Calls, OverlappingOperandsMakeAUseInTheBodyStale) {
  const std::string helper = "transform.named_sequence @f(%a: !op {transform.readonly}, %b: !op "
                             "{transform.consumed}) {\n" +
                             generalize("%g", "%b") + use("%a") + "transform.yield }\n";
  const auto call = [](const std::string &first) {
    return kMatmul + kFill + copy("%c", "%mm") + "transform.include @f failures(propagate) (" +
           first + ", %mm) : (!op, !op) -> ()\n";
  };
  EXPECT_EQ(staleUses(call("%c"), helper), Lines{"warning %a"});
  EXPECT_EQ(staleUses(call("%fill"), helper), Lines{});
}

TEST(Calls, ADeclarationGoesByItsAnnotations) {
  EXPECT_EQ(staleUses(kMatmul + include("@reads", "%mm") + include("@takes", "%mm") + use("%mm"),
                      "transform.named_sequence private @reads(!op {transform.readonly})\n"
                      "transform.named_sequence private @takes(!op {transform.consumed})\n"),
            Lines{"error %mm"});
}

TEST(Calls, AreFollowedIntoLibraries) {
  const auto project =
      projectOf(script(kMatmul + include("@level0", "%root") + use("%mm"), "",
                       "transform.named_sequence private @level0(!op {transform.readonly})\n"));
  project->inputs.files.emplace_back(
      "lib.mlir",
      expandTypes("module attributes {transform.with_named_sequence} {\n" + kCleanFunctions + "}"));
  project->inputs.libraries = {1};
  const Analysed analysed = analyse(project, {.run = false});
  EXPECT_EQ(staleUses(analysed), Lines{"warning %mm"});
  EXPECT_EQ(analysed.only("use-after-consume").related.at(0).span.file, 1U);
}

TEST(Calls, AreFollowedToAnyDepth) {
  EXPECT_EQ(staleUses(kMatmul + include(level(300), "%root") + use("%root") + use("%mm"),
                      includeTower(300, 1)),
            Lines{"warning %mm"});
}

TEST(Calls, AreNotExpandedExponentially) {
  EXPECT_EQ(staleUses(kMatmul + include(level(60), "%root") + use("%mm"), includeTower(60, 3)),
            Lines{"warning %mm"});
}

TEST(Calls, ResultsAreFollowedToAnyDepth) {
  std::string helpers = sequence(level(0), "readonly", match("%r", "linalg.matmul", "%h"), "%r");
  for (int i = 1; i <= 100; ++i)
    helpers += sequence(level(i), "readonly",
                        step("%r", "include " + level(i - 1) + " failures(propagate) (%h)"), "%r");
  EXPECT_EQ(staleUses(kMatmul + kFill +
                          step("%r", "include @level100 failures(propagate) (%root)") +
                          generalize("%g", "%r") + use("%fill") + use("%mm"),
                      helpers),
            Lines{"warning %mm"});
}

TEST(Calls, RecursionEnds) {
  const Analysed analysed =
      analyseAlone(kMatmul + include("@a", "%root") + use("%mm"),
                   kCleanFunctions + sequence("@a", "readonly", include("@b", "%h")) +
                       sequence("@b", "readonly", include("@a", "%h") + include("@level0", "%h")));
  EXPECT_EQ(analysed.text(analysed.only("use-after-consume").span), "%mm");
}

TEST(LargeScripts, AStaleUseIsFoundAmongThousandsOfLiveHandles) {
  constexpr int kRounds = 2000;
  std::string body = kFill;
  std::string uses;
  for (int i = 0; i < kRounds; ++i) {
    const std::string n = std::to_string(i);
    body += step("%m" + n,
                 "structured.match ops{[\"linalg.matmul\"]} attributes{id = " + n + "} in %root") +
            tile("%t" + n, "%l" + n, "%m" + n);
    uses += use("%t" + n) + unroll("%l" + n);
  }
  EXPECT_EQ(staleUses(body + uses + use("%fill") + use("%t7")), Lines{"warning %t7"});
}

} // namespace
} // namespace tlsp::test
