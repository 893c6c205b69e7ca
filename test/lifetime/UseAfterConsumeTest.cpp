#include "test/lifetime/Shorthand.h"

#include <gmock/gmock.h>

namespace tlsp::test {
namespace {

using testing::Contains;
using testing::HasSubstr;

constexpr const char *kRule = "use-after-consume";

const std::string kAfterPass =
    kFunction + match("%mm", "linalg.matmul", "%fn") + cse("%clean", "%fn") + use("%mm");

/// Applies the fix with this title, and expects the result to run without a finding.
std::string repair(const std::string &text, const std::string &title) {
  const Analysed analysed = analyse(text);
  for (const Fix &fix : analysed.only(kRule).fixes) {
    if (fix.title != title)
      continue;
    EXPECT_FALSE(fix.safe);
    const Analysed again = analyse(analysed.fixed(fix));
    EXPECT_EQ(again.brief(), Lines{});
    EXPECT_EQ(again.sections.at(0).run.status, RunStatus::Applied);
    return analysed.fixed(fix);
  }
  ADD_FAILURE() << "no fix is called " << title;
  return "";
}

TEST(UseAfterConsume, NamesTheConsumerAndKnowsWhatMlirSays) {
  const Analysed analysed = analyse(script(kMatmul + tile("%t", "%l", "%mm") + use("%mm")));
  const Finding &finding = analysed.only(kRule);
  EXPECT_EQ(analysed.brief(), Lines{"5: error use-after-consume %mm"});
  EXPECT_EQ(finding.message, "%mm is used after tile_using_for consumed it");
  EXPECT_THAT(linksOf(analysed, finding), Contains("4: %mm is consumed here"));
  EXPECT_THAT(linksOf(analysed, finding), Contains("3: %mm is defined here"));
  EXPECT_EQ(finding.upstream.at(0).message,
            "op uses a handle invalidated by a previously executed transform op");
}

TEST(UseAfterConsume, TheRunConfirmsAGuess) {
  EXPECT_EQ(staleUses(kAfterPass), Lines{"warning %mm"});
  const Analysed analysed = analyse(script(kAfterPass));
  EXPECT_EQ(staleUses(analysed), Lines{"error %mm"});
  EXPECT_EQ(analysed.only(kRule).message,
            "%mm is stale: it lies inside %fn, which apply_registered_pass consumed on line 5");
}

TEST(UseAfterConsume, TheRunWithdrawsAGuess) {
  const std::string body =
      match("%none", "linalg.add") + kFunction + cse("%clean", "%fn") + use("%none");
  EXPECT_EQ(staleUses(body), Lines{"warning %none"});
  EXPECT_EQ(staleUses(analyse(script(body))), Lines{});
}

TEST(UseAfterConsume, MistakesBelowTheFirstAreStillShown) {
  EXPECT_EQ(staleUses(analyse(script(kMatmul + copy("%c", "%mm") + tile("%t", "%l", "%mm") +
                                     use("%c") + unroll("%l") + use("%l") + use("%t")))),
            (Lines{"error %c", "error %l", "warning %t"}));
}

TEST(UseAfterConsume, TellsAChainOfHandlesInOneNote) {
  const Analysed analysed =
      analyseAlone(kFunction + match("%mm", "linalg.matmul", "%fn") + tile("%t", "%l", "%mm") +
                   copy("%c", "%t") + cse("%clean", "%fn") + use("%c"));
  EXPECT_EQ(linksOf(analysed, analysed.only(kRule)),
            (Lines{"7: %fn is consumed here", "6: %c is tied to %fn through %t, %l, %mm"}));
}

TEST(UseAfterConsume, KeepsToFourNotes) {
  const std::string helpers =
      sequence("@clean", "readonly",
               parent("%f", "%h", "func.func") +
                   step("%b", "bufferization.one_shot_bufferize %f")) +
      sequence("@outer", "readonly", include("@clean", "%h")) +
      sequence("@all", "readonly",
               match("%mm", "linalg.matmul", "%h") + tile("%t", "%l", "%mm") +
                   tile("%u", "%k", "%t") + include("@outer", "%u") + unroll("%k"));
  const Analysed analysed = analyse(script(include("@all", "%root"), kMatmulPayload, helpers));
  EXPECT_THAT(linksOf(analysed, analysed.only(kRule)),
              testing::ElementsAre(HasSubstr("%f is consumed here"),
                                   HasSubstr("%k is defined here"), HasSubstr("through this call"),
                                   HasSubstr("called from here")));
}

TEST(UseAfterConsume, TheRunSeesThroughAHelper) {
  const std::string helper =
      sequence("@bufferize", "readonly",
               match("%f", "func.func", "%h") + step("%b", "bufferization.one_shot_bufferize %f"));
  const Analysed analysed = analyse(
      script(kMatmul + tile("%t", "%l", "%mm") + include("@bufferize", "%root") + unroll("%l"),
             kMatmulPayload, helper));
  EXPECT_EQ(staleUses(analysed), Lines{"error %l"});
  EXPECT_THAT(analysed.only(kRule).message, HasSubstr("through include @bufferize on line 10"));
}

TEST(UseAfterConsume, FixUsesTheConsumersResult) {
  EXPECT_EQ(repair(script(kMatmul + tile("%t", "%l", "%mm") + use("%mm")), "Use %t"),
            script(kMatmul + tile("%t", "%l", "%mm") + use("%t")));
}

TEST(UseAfterConsume, FixSkipsAResultThatIsDeadToo) {
  repair(script(kMatmul + tile("%t", "%l", "%mm") + generalize("%g", "%t") + use("%mm")), "Use %g");
}

TEST(UseAfterConsume, FixUsesTheResultOfACall) {
  repair(script(kMatmul + step("%r", "include @f failures(propagate) (%mm)") + use("%mm"),
                kMatmulPayload, sequence("@f", "consumed", tile("%t", "%l", "%h"), "%t")),
         "Use %r");
}

TEST(UseAfterConsume, FixMatchesAgainInWhatBecameOfTheScope) {
  EXPECT_EQ(repair(script(kAfterPass), "Match %mm again in %clean"),
            script(kFunction + match("%mm", "linalg.matmul", "%fn") + cse("%clean", "%fn") +
                   match("%mm_6", "linalg.matmul", "%clean") + use("%mm_6")));
}

TEST(UseAfterConsume, FixMatchesAgainUnderAValidName) {
  repair(script(match("%0", "linalg.matmul") + tile("%t", "%l", "%0") + use("%0")),
         "Match %0 again in %root");
}

TEST(UseAfterConsume, FixMatchesAgainAroundTheOnlyFunction) {
  repair(script(kFunction + match("%mm", "linalg.matmul", "%fn") +
                parent("%p", "%mm", "func.func") + cse("%c", "%p") + use("%mm")),
         "Match %mm again in %root");
}

Lines fixesFor(const std::string &body) {
  const Analysed analysed = analyseAlone(body);
  Lines titles;
  for (const Fix &fix : analysed.only(kRule).fixes)
    titles.push_back(fix.title);
  return titles;
}

TEST(UseAfterConsume, NoFixTurnsOneLoopIntoAll) {
  const std::string nest = kMatmul + tile("%t", "%outer", "%mm") + tile("%u", "%inner", "%t");
  EXPECT_EQ(fixesFor(nest + unroll("%outer") + use("%inner")), Lines{});
  // The scope of the match is dead, and the one around that holds other loops.
  EXPECT_EQ(fixesFor(step("%outer", "structured.match attributes{outer} in %root") +
                     match("%loops", "scf.for", "%outer") + unroll("%outer") + use("%loops")),
            Lines{});
  // Tiling has added a loop that the match would find.
  EXPECT_EQ(fixesFor(match("%old", "scf.for") + nest + kFunction + cse("%f", "%fn") + use("%old")),
            Lines{});
}

TEST(UseAfterConsume, NoFixTurnsAPartIntoTheWhole) {
  EXPECT_EQ(fixesFor(kMatmul + "%a, %b = transform.split_handle %mm : (!op) -> (!op, !op)\n" +
                     generalize("%g", "%mm") + use("%a")),
            Lines{});
}

TEST(UseAfterConsume, OffersNoHandleThatIsOutOfScope) {
  EXPECT_EQ(fixesFor(kMatmul + forEach("%root", "%e", generalize("%g", "%mm")) + use("%mm")),
            Lines{"Match %mm again in %root"});
}

TEST(UseAfterConsume, IsNoErrorWhereASuccessfulRunNeverGot) {
  const std::string text = script(match("%none", "linalg.add") +
                                  forEach("%none", "%e", generalize("%g", "%e") + use("%e")));
  EXPECT_EQ(staleUses(analyse(text, {.run = false})), Lines{"error %e"});
  EXPECT_EQ(staleUses(analyse(text)), Lines{"warning %e"});
}

TEST(UseAfterConsume, LeavesASecondConsumerToTheVerifierWhereNoHandleIsStale) {
  EXPECT_EQ(staleUses("%a, %b = transform.sequence %root : !op -> !op, !op failures(propagate) {\n"
                      "^bb0(%r: !op):\n" +
                      kFunction + "transform.yield %fn, %fn : !op, !op\n}"),
            Lines{"5: error invalid-op transform.structured.match"});
}

TEST(UseAfterConsume, KnowsThatWhatReplacedAFillFeedsItsUser) {
  const std::string producer = kMatmul + step("%p", "get_producer_of_operand %mm[2]");
  EXPECT_EQ(
      staleUses(kFill + tile("%t", "%loop", "%fill") + producer + unroll("%p") + use("%loop")),
      Lines{"warning %loop"});
}

} // namespace
} // namespace tlsp::test
