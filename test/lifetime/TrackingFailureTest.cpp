#include "test/lifetime/Shorthand.h"

#include <gmock/gmock.h>

namespace tlsp::test {
namespace {

constexpr const char *kRule = "tracking-failure";

const std::string kCanonicalize =
    "transform.apply_patterns to %fn { transform.apply_patterns.canonicalization } : !op\n";
const std::string kOneTripLoop =
    kFunction + kMatmul +
    "%t, %rows = transform.structured.tile_using_for %mm tile_sizes [64] : (!op) -> (!op, !op)\n";

TEST(TrackingFailure, NamesTheHandleItsUseAndTheReplacement) {
  const Analysed analysed = analyse(script(kOneTripLoop + kCanonicalize + unroll("%rows")));
  EXPECT_EQ(analysed.brief(), Lines{"6: error tracking-failure transform.apply_patterns"});
  const Finding &finding = analysed.only(kRule);
  EXPECT_THAT(
      finding.message,
      testing::MatchesRegex("apply_patterns loses track of %rows, which loop.unroll needs on "
                            "line 7: its scf.for was replaced by [a-z_.]+, but a "
                            "replacement must have the same name"));
  EXPECT_THAT(linksOf(analysed, finding), testing::Contains("7: this use keeps %rows alive"));
}

TEST(TrackingFailure, AHandleWithoutALaterUseIsNotTracked) {
  EXPECT_EQ(analyse(script(kOneTripLoop + use("%rows") + kCanonicalize)).brief(), Lines{});
}

TEST(TrackingFailure, AnArgumentIsNoReplacement) {
  const std::string payload = R"(
    func.func @f(%x: i32) -> i32 {
      %zero = arith.constant 0 : i32
      %sum = arith.addi %x, %zero : i32
      return %sum : i32
    })";
  const Analysed analysed = analyse(
      script(kFunction + match("%sum", "arith.addi") + kCanonicalize + use("%sum"), payload));
  EXPECT_THAT(analysed.only(kRule).message,
              testing::EndsWith("its arith.addi was replaced by a block argument, so no op can "
                                "take its place"));
}

} // namespace
} // namespace tlsp::test
