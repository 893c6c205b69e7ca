// --preview --loops and --trace --matchers.

#include "test/cli/Tool.h"

#include <regex>

namespace tlsp::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class Loops : public Tool {
protected:
  /// With one blank before each comment.
  std::string nest(const std::string &text, std::vector<std::string> flags = {}) {
    folder.write("a.mlir", text);
    flags.insert(flags.begin(), {"--preview", "--loops", "a.mlir"});
    Outcome outcome = run(flags);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return std::regex_replace(outcome.out, std::regex(" +//"), " //");
  }
};

TEST_F(Loops, ShowTripCountsTilesAndTheLineThatMadeEach) {
  std::string text = script(
      R"(%mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
%block, %forall = transform.structured.tile_using_forall %mm tile_sizes [24, 16] (mapping = [#gpu.block<y>, #gpu.block<x>]) : (!op) -> (!op, !op)
%tile, %loop = transform.structured.tile_using_for %block tile_sizes [0, 0, 4] : (!op) -> (!op, !op)
transform.structured.vectorize %tile vector_sizes [24, 16, 4] : !op
)");
  const std::string start =
      "@layer\n  linalg.fill 64x64 f32\n"
      "  scf.forall 3x4, mapped to [#gpu.block<y>, #gpu.block<x>] // line 4, tile_using_forall\n"
      "    scf.for 8 step 4 // line 5, tile_using_for\n";
  EXPECT_EQ(nest(text, {"--line=5"}),
            start + "      linalg.matmul ≤24x4, 4x16 -> ≤24x16 f32 // line 5, tile_using_for\n");
  std::string whole = nest(text);
  EXPECT_THAT(whole, testing::StartsWith(start));
  EXPECT_THAT(
      whole, HasSubstr("      vector.multi_reduction 24x16x4 -> 24x16 f32 // line 6, vectorize\n"));
  EXPECT_THAT(nest(text, {"--line=5", "--diff"}), HasSubstr("\n+    scf.for 8 step 4"));
  EXPECT_THAT(nest(text, {"--driver", TLSP_MLIR_OPT}), HasSubstr("\n    scf.for 8 step 4"));
}

TEST_F(Loops, TheExampleFitsOnAScreen) {
  std::string shown = nest(readFile(sourcePath("examples/mlp.mlir")), {"--line=109"});
  EXPECT_LE(std::ranges::count(shown, '\n'), 40);
  EXPECT_THAT(shown, HasSubstr("\n      32 × vector.fma 32 f32 //"));
  EXPECT_THAT(shown, HasSubstr("\n    memref.copy ≤8x32 f32 //"));
  EXPECT_THAT(shown, HasSubstr("\n  memref.alloc 512 f32, 2 KB //"));
  EXPECT_THAT(nest(contents("a.mlir")), HasSubstr(" blocks whose loops are not shown"));
}

using Matchers = Tool;

TEST_F(Matchers, EachOpGetsItsMatcherOrTheLineThatRejectedIt) {
  Outcome outcome =
      run({"--trace", "--matchers", sourcePath("test/verdicts/matcher-shadowed.mlir")});
  EXPECT_THAT(outcome.out, HasSubstr("  linalg.generic tensor<64x64xf32>  line 11\n"
                                     "    taken by    @m_mm\n"
                                     "    shadowed    @m_mmt_f16 would accept it too\n"));
  EXPECT_THAT(
      outcome.out,
      HasSubstr("  linalg.batch_matmul tensor<4x64x64xf32>  line 27\n"
                "    closest     @m_mm, at match.param.cmpi on line 55: expected parameter to be "
                "equal to 3, got 4; %n = 4, %c3 = 3\n"));
  EXPECT_THAT(outcome.out, HasSubstr("No matcher is for the others: 10 linalg.yield, "));
  EXPECT_THAT(outcome.out, Not(HasSubstr("transform.")));
}

TEST_F(Matchers, TheClosestMissIsOfTheRightKind) {
  // The first gets further on the matmul, but is for another op.
  folder.write(
      "a.mlir",
      script("%all = transform.foreach_match in %fn @far -> @act, @near -> @act : (!op) -> !op\n",
             kMatmulPayload, R"(
transform.named_sequence @far(%op: !op {transform.readonly}) -> !op {
  %one = transform.param.constant 1 : i64 -> !param
  %two = transform.param.constant 2 : i64 -> !param
  %three = transform.param.constant 3 : i64 -> !param
  transform.match.operation_name %op ["linalg.add", "linalg.sub"] : !op
  transform.yield %op : !op
}
transform.named_sequence @near(%op: !op {transform.readonly}) -> !op {
  transform.match.operation_name %op ["linalg.matmul"] : !op
  %init = transform.get_producer_of_operand %op[2] : (!op) -> !op
  transform.match.operation_name %init ["linalg.copy"] : !op
  transform.yield %op : !op
}
transform.named_sequence @act(%op: !op {transform.readonly}) { transform.yield }
)"));
  folder.write("a.mlir", std::regex_replace(
                             contents("a.mlir"), std::regex("%all = "),
                             "%fn = transform.structured.match ops{[\"func.func\"]} in %root : "
                             "(!transform.any_op) -> !transform.any_op\n$&"));
  EXPECT_THAT(run({"--trace", "--matchers", "a.mlir"}).out,
              testing::ContainsRegex(
                  "\n  linalg.matmul [^\n]*\n    closest     @near, at match.operation_name on "
                  "line 13: %init is linalg.fill, not linalg.copy\n  No matcher"));

  nlohmann::json table =
      run({"--trace", "--matchers", "--format=json", "a.mlir"}).json()["tables"].at(0);
  auto matmul = std::ranges::find_if(
      table["candidates"], [](const auto &op) { return op["opName"] == "linalg.matmul"; });
  ASSERT_NE(matmul, table["candidates"].end());
  const nlohmann::json &far = (*matmul)["attempts"][0];
  EXPECT_EQ(far["rightKind"], false);
  EXPECT_EQ(far["progress"], 3);
  EXPECT_EQ(far["reason"], "%op is linalg.matmul, not linalg.add or linalg.sub");
}

TEST_F(Matchers, SaysWhenThereIsNoTable) {
  folder.write("a.mlir", script(kTile));
  EXPECT_THAT(run({"--trace", "--matchers", "a.mlir"}).err,
              HasSubstr("has reached no foreach_match"));
  EXPECT_THAT(run({"--trace", "--matchers", sourcePath("examples/library/main.mlir"), "--driver",
                   TLSP_MLIR_OPT})
                  .err,
              HasSubstr("a driver does not tell"));
}

} // namespace
} // namespace tlsp::test
