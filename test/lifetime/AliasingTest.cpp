#include "test/lifetime/Shorthand.h"

namespace tlsp::test {
namespace {

const std::string kOnlyMatmul =
    match("%all", "linalg.matmul") +
    step("%mm", "split_handle %all {pass_through_empty_handle = false}");
const std::string kTwoGenerics = match("%all", "linalg.generic") +
                                 "%a, %b = transform.split_handle %all : (!op) -> (!op, !op)\n";

std::string matchWith(const std::string &result, const std::string &condition) {
  return step(result, "structured.match " + condition + " in %root");
}

TEST(Aliasing, EachReuseOfTheConsumedHandleIsAnError) {
  EXPECT_EQ(staleUses(kMatmul + tile("%t", "%l", "%mm") + use("%mm") + use("%t") + use("%mm")),
            (Lines{"error %mm", "error %mm"}));
}

TEST(Aliasing, ACopyIsCertainlyStaleOnlyIfItIsNotEmpty) {
  const std::string rest = copy("%c", "%mm") + generalize("%g", "%mm") + use("%c");
  EXPECT_EQ(staleUses(kMatmul + rest), Lines{"warning %c"});
  EXPECT_EQ(staleUses(kOnlyMatmul + rest), Lines{"error %c"});
}

TEST(Aliasing, AStepThatMayEraseOpsEndsTheCertainty) {
  EXPECT_EQ(staleUses(kOnlyMatmul + copy("%c", "%mm") + "transform.apply_dce to %root : !op\n" +
                      generalize("%g", "%mm") + use("%c")),
            Lines{"warning %c"});
}

TEST(Aliasing, MatchesOverlapByNameAndInterface) {
  const std::string rest = kMatmul + generalize("%g", "%mm") + use("%other");
  EXPECT_EQ(staleUses(match("%other", "linalg.matmul") + rest), Lines{"warning %other"});
  EXPECT_EQ(staleUses(matchWith("%other", "interface{LinalgOp}") + rest), Lines{"warning %other"});
  EXPECT_EQ(staleUses(match("%other", "linalg.fill") + rest), Lines{});
  EXPECT_EQ(staleUses(matchWith("%other", "interface{LoopLikeInterface}") + rest), Lines{});
}

TEST(Aliasing, DifferentAttributesPickDifferentOps) {
  const std::string rest =
      matchWith("%a", "attributes{first}") + generalize("%g", "%a") + use("%b");
  EXPECT_EQ(staleUses(matchWith("%b", "attributes{second}") + rest), Lines{});
  EXPECT_EQ(staleUses(matchWith("%b", "attributes{first}") + rest), Lines{"warning %b"});
}

TEST(Aliasing, PartsOfASplitOverlapTheWholeAndNotEachOther) {
  EXPECT_EQ(staleUses(kTwoGenerics + tile("%t", "%l", "%a") + use("%b") + use("%all")),
            Lines{"warning %all"});
  EXPECT_EQ(staleUses(kTwoGenerics + tile("%t", "%l", "%all") + use("%b")), Lines{"warning %b"});
}

TEST(Aliasing, AMergeDiesWithAnyOfItsParts) {
  const std::string merged = kMatmul + kFill + "%both = transform.merge_handles %mm, %fill : !op\n";
  EXPECT_EQ(staleUses(merged + generalize("%g", "%mm") + use("%fill") + use("%both")),
            Lines{"warning %both"});
  EXPECT_EQ(staleUses(merged + generalize("%g", "%both") + use("%fill")), Lines{"warning %fill"});
}

TEST(Aliasing, SelectKeepsOneName) {
  EXPECT_EQ(staleUses(matchWith("%all", "interface{LinalgOp}") +
                      step("%mm", "select \"linalg.matmul\" in %all") +
                      step("%fill", "select \"linalg.fill\" in %all") + generalize("%g", "%mm") +
                      use("%fill") + use("%all")),
            Lines{"warning %all"});
}

TEST(Aliasing, ReplicateCopies) {
  EXPECT_EQ(staleUses(kMatmul + kFill + "%r = transform.replicate num(%fill) %mm : !op, !op\n" +
                      generalize("%g", "%mm") + use("%fill") + use("%r")),
            Lines{"warning %r"});
}

TEST(Aliasing, ATypeTellsTheName) {
  EXPECT_EQ(staleUses(matchWith("%any", "attributes{tag}") + kMatmul +
                      "%typed = transform.cast %any : !op to !transform.op<\"linalg.matmul\">\n" +
                      generalize("%g", "%mm") + use("%any")),
            Lines{"warning %any"});
}

TEST(Aliasing, ValuesDieWithTheirOps) {
  const std::string result = "%v = transform.get_result %mm[0] : (!op) -> !value\n";
  const std::string definer = "%d = transform.get_defining_op %v : (!value) -> !op\n";
  EXPECT_EQ(staleUses(kMatmul + result + generalize("%g", "%mm") + definer), Lines{"warning %v"});
  EXPECT_EQ(staleUses(kMatmul + result + definer + generalize("%g", "%d") + use("%mm")),
            Lines{"warning %mm"});
}

TEST(Aliasing, AProducerOutlivesItsUserAndDiesWithItsFunction) {
  const std::string start = kFunction + match("%mm", "linalg.matmul", "%fn") +
                            step("%p", "get_producer_of_operand %mm[2]");
  EXPECT_EQ(staleUses(start + generalize("%g", "%mm") + use("%p")), Lines{});
  EXPECT_EQ(staleUses(start + cse("%f", "%fn") + use("%p")), Lines{"warning %p"});
  EXPECT_EQ(staleUses(start + step("%q", "get_producer_of_operand %mm[2]") +
                      generalize("%g", "%q") + use("%p") + use("%mm")),
            Lines{"warning %p"});
}

TEST(Aliasing, NeighboursAreTakenToBeTheUsualOps) {
  const std::string start = kMatmul + kFill + match("%add", "linalg.add") +
                            step("%init", "get_producer_of_operand %mm[2]") +
                            step("%user", "get_consumers_of_result %mm[0]");
  const std::string uses = use("%init") + use("%user");
  EXPECT_EQ(staleUses(start + generalize("%g", "%fill") + uses), Lines{"warning %init"});
  EXPECT_EQ(staleUses(start + generalize("%g", "%add") + uses), Lines{"warning %user"});
  EXPECT_EQ(staleUses(start + generalize("%g", "%mm") + uses), Lines{});
}

TEST(Aliasing, AnOperandMayNotOverlapAnEarlierOneThatIsConsumed) {
  const auto fuse = [](const std::string &other) {
    return "%f = transform.loop.fuse_sibling %a into " + other + " : (!op, !op) -> !op\n";
  };
  const Analysed twice = analyseAlone(match("%a", "scf.for") + fuse("%a"));
  EXPECT_EQ(twice.only("use-after-consume").message,
            "%a is given twice to loop.fuse_sibling, which consumes it");
  EXPECT_EQ(staleUses(match("%a", "scf.for") + copy("%b", "%a") + fuse("%b")), Lines{"warning %b"});
}

TEST(Aliasing, AnUnknownOpConsumesNothingAndReturnsUnrelatedOps) {
  EXPECT_EQ(staleUses(kMatmul + step("%x", "acme.prefetch %mm") + generalize("%g", "%x") +
                      use("%mm") + use("%x")),
            Lines{"error %x"});
}

TEST(Nesting, InnerHandlesDieAndOuterOnesLive) {
  const std::string nest =
      kFunction + kMatmul + tile("%t", "%outer", "%mm") + tile("%u", "%inner", "%t");
  EXPECT_EQ(staleUses(nest + unroll("%inner") + use("%outer") + use("%fn") + use("%u")),
            Lines{"warning %u"});
  EXPECT_EQ(staleUses(nest + unroll("%outer") + use("%inner") + use("%fn")),
            Lines{"warning %inner"});
  EXPECT_EQ(staleUses(nest + cse("%f", "%fn") + use("%outer") + use("%root")),
            Lines{"warning %outer"});
}

TEST(Nesting, IsCertainForOpsThatAreKnownToExist) {
  EXPECT_EQ(staleUses(kOnlyMatmul + tile("%t", "%l", "%mm") + unroll("%l") + use("%t")),
            Lines{"error %t"});
  EXPECT_EQ(staleUses(kOnlyMatmul + parent("%fn", "%mm", "func.func") + tile("%t", "%l", "%mm") +
                      cse("%f", "%fn") + use("%l")),
            Lines{"error %l"});
}

TEST(Nesting, ANewLoopHoldsOnlyWhatWasTiledOrFusedIntoIt) {
  const std::string tiled = kMatmul + match("%old", "linalg.fill") + tile("%t", "%l", "%mm");
  const std::string fuse = "%fused, %same = transform.structured.fuse_into_containing_op %old "
                           "into %l : (!op, !op) -> (!op, !op)\n";
  EXPECT_EQ(staleUses(tiled + kFill + unroll("%l") + use("%old") + use("%fill")), Lines{});
  EXPECT_EQ(staleUses(tiled + fuse + kFill + use("%l") + use("%t") + unroll("%same") +
                      use("%fused") + use("%fill") + use("%l")),
            (Lines{"warning %fused", "warning %fill", "warning %l"}));
}

TEST(Nesting, ANewLoopDoesNotHoldOpsWithOtherAttributes) {
  EXPECT_EQ(staleUses(matchWith("%a", "attributes{first}") + tile("%ta", "%la", "%a") +
                      matchWith("%b", "attributes{second}") + tile("%tb", "%lb", "%b") +
                      unroll("%la") + use("%lb") + use("%tb")),
            Lines{});
}

TEST(Nesting, HoistingEndsTheCertainty) {
  const std::string start = match("%loop", "scf.for") + match("%all", "arith.muli", "%loop");
  const std::string rest = step("%one", "split_handle %all {pass_through_empty_handle = false}") +
                           unroll("%loop") + use("%one");
  EXPECT_EQ(staleUses(start + rest), Lines{"error %one"});
  EXPECT_EQ(staleUses(start + "transform.apply_licm to %loop : !op\n" + rest),
            Lines{"warning %one"});
}

TEST(Nesting, TheTargetOfAPassIsTakenToBeAFunction) {
  EXPECT_EQ(staleUses(kFunction + kMatmul + kFill + step("%p", "get_parent_op %mm") +
                      cse("%new", "%p") + use("%root") + use("%fill") + use("%fn")),
            (Lines{"warning %fill", "warning %fn"}));
  EXPECT_EQ(staleUses(matchWith("%a", "attributes{first}") + matchWith("%b", "attributes{second}") +
                      kMatmul + match("%inB", "linalg.fill", "%b") + cse("%new", "%a") + use("%b") +
                      use("%inB") + use("%mm")),
            Lines{"warning %mm"});
}

TEST(Nesting, AMatchListsInnerLoopsFirst) {
  const std::string split =
      match("%all", "scf.for") + "%a, %b = transform.split_handle %all : (!op) -> (!op, !op)\n";
  EXPECT_EQ(staleUses(split + unroll("%a") + use("%b")), Lines{});
  EXPECT_EQ(staleUses(split + unroll("%b") + use("%a")), Lines{"warning %a"});
  EXPECT_EQ(staleUses(split + "%f = transform.loop.fuse_sibling %b into %a : (!op, !op) -> !op"),
            Lines{});
}

TEST(Nesting, AMatchFindsItsOwnScope) {
  EXPECT_EQ(staleUses(kMatmul + tile("%t", "%outer", "%mm") + tile("%u", "%inner", "%t") +
                      match("%loops", "scf.for", "%inner") + unroll("%loops") + use("%outer") +
                      use("%inner")),
            Lines{"warning %inner"});
}

TEST(Nesting, TheParentOfATileIsItsLoop) {
  EXPECT_EQ(staleUses(kMatmul + kFill + tile("%t", "%outer", "%mm") + tile("%u", "%inner", "%t") +
                      parent("%p", "%u", "scf.for") + unroll("%p") + use("%outer") + use("%fill") +
                      use("%inner")),
            Lines{"warning %inner"});
}

TEST(Nesting, FunctionsWithDifferentNamesAreApart) {
  EXPECT_EQ(staleUses(matchWith("%f", "ops{[\"func.func\"]} attributes{sym_name = \"f\"}") +
                      matchWith("%g", "ops{[\"func.func\"]} attributes{sym_name = \"g\"}") +
                      match("%inF", "linalg.matmul", "%f") + match("%inG", "linalg.matmul", "%g") +
                      cse("%new", "%f") + use("%g") + use("%inG") + use("%inF")),
            Lines{"warning %inF"});
}

TEST(Nesting, WhatIsMatchedAfterAStepIsAlive) {
  EXPECT_EQ(staleUses(kFunction + cse("%f", "%fn") + match("%mm", "linalg.matmul", "%f") +
                      tile("%t", "%l", "%mm") + use("%f")),
            Lines{});
}

TEST(HandleFacts, DescribeEveryHandleAndParameter) {
  const Analysed analysed =
      analyseAlone(kMatmul + copy("%c", "%mm") + "%n = transform.param.constant 1 -> !param\n" +
                   generalize("%g", "%mm") + use("%c"));
  const std::vector<HandleFacts> &handles = analysed.sections.at(0).handles;
  ASSERT_EQ(handles.size(), 5U);
  const HandleFacts &matmul = handles[1];
  EXPECT_EQ(matmul.name, "%mm");
  EXPECT_EQ(matmul.type, "!transform.any_op");
  EXPECT_EQ(matmul.aliases, Lines{"%c"});
  EXPECT_EQ(matmul.opNames, Lines{"linalg.matmul"});
  ASSERT_EQ(matmul.uses.size(), 2U);
  EXPECT_FALSE(matmul.uses[0].consumes);
  EXPECT_TRUE(matmul.uses[1].consumes);
  EXPECT_TRUE(matmul.invalidations.at(0).isConsumed());
  EXPECT_EQ(matmul.invalidations.at(0).reason(), "generalize consumed it on line 6");

  EXPECT_TRUE(handles[2].uses.at(0).dead);
  EXPECT_EQ(handles[2].invalidations.at(0).reason(),
            "it shares an op with %mm, which generalize consumed on line 6");
  EXPECT_EQ(handles[3].kind, HandleKind::Param);
  EXPECT_EQ(handles[4].opNames, Lines{"linalg.generic"});
  EXPECT_TRUE(handles[4].invalidations.empty());
}

} // namespace
} // namespace tlsp::test
