#include "test/support/Analyse.h"

#include <gmock/gmock.h>

// After a few steps in a large function, the ops that a step has made are found without a walk.
namespace tlsp::test {
namespace {

constexpr int kLayers = 150;

std::string model() {
  const std::string type = "tensor<8x8xf32>";
  std::string text = "func.func @f(%x0: " + type + ", %w: " + type + ") -> " + type + " {\n";
  for (int layer = 0; layer < kLayers; ++layer) {
    std::string n = std::to_string(layer);
    std::string rest =
        ", %w : " + type + ", " + type + ") outs(%w : " + type + ") -> " + type + "\n";
    text += "  %m" + n + " = linalg.matmul ins(%x" + n + rest;
    text += "  %x" + std::to_string(layer + 1) + " = linalg.add ins(%m" + n + rest;
  }
  return text + "  return %x" + std::to_string(kLayers) + " : " + type + "\n}\n";
}

class EachLayer : public testing::TestWithParam<std::string> {};

TEST_P(EachLayer, IsChangedAsTheEarlyOnesWhichAreWalked) {
  Analysed result = analyse(script(R"(
    %all = transform.structured.match ops{["linalg.add"]} in %root : (!op) -> !op
    transform.foreach %all : !op {
    ^bb0(%add: !op):
      %mm = transform.get_producer_of_operand %add[0] : (!op) -> !op
      )" + GetParam() + "\n    }",
                                   model()));
  const SectionAnalysis &section = result.sections.at(0);
  ASSERT_EQ(section.run.status, RunStatus::Applied) << section.run.reason;

  std::map<Span, Step> second;
  for (const Step &step : section.steps) {
    if (step.iteration == 0)
      continue;
    const Step &model = second.try_emplace(step.span, step).first->second;
    SCOPED_TRACE(step.opName + " " + std::to_string(step.iteration));
    ASSERT_EQ(step.added, model.added);
    ASSERT_EQ(step.removed, model.removed);
    ASSERT_EQ(step.changedPayload, model.changedPayload);
    ASSERT_EQ(step.changedNothing, model.changedNothing);
  }
  EXPECT_EQ(section.steps.back().iteration, kLayers - 1U);
}

INSTANTIATE_TEST_SUITE_P(
    LargeFunction, EachLayer,
    testing::Values(
        "%t, %l:2 = transform.structured.tile_using_for %mm tile_sizes [3, 4] : (!op) -> (!op, "
        "!op, !op)\n"
        "%for = transform.cast %l#0 : !op to !transform.op<\"scf.for\">\n"
        "%p, %r = transform.loop.peel %for : (!transform.op<\"scf.for\">) -> (!op, !op)",
        "%t, %l = transform.structured.tile_using_forall %add tile_sizes [2] : (!op) -> (!op, "
        "!op)\n"
        "%f, %n = transform.structured.fuse_into_containing_op %mm into %l : (!op, !op) -> (!op, "
        "!op)",
        "%t, %l = transform.structured.tile_using_for %mm tile_sizes [4] : (!op) -> (!op, !op)\n"
        "transform.loop.unroll %l {factor = 2} : !op",
        "%g = transform.structured.generalize %mm : (!op) -> !op\n"
        "%same = transform.structured.generalize %g : (!op) -> !op\n"
        "%i = transform.structured.interchange %same iterator_interchange = [1, 0, 2] : (!op) -> "
        "!op",
        "%p, %pad, %copy = transform.structured.pad %mm pad_to_multiple_of [3] {padding_dimensions "
        "= [0]} "
        ": (!op) -> (!op, !op, !op)",
        "%p = transform.structured.pack %mm packed_sizes = [2, 2, 2] : (!op) -> !op",
        "transform.structured.vectorize %mm : !op"));

/// Too many results for upstream's verifier, which takes quadratic time.
std::string hugeSplit(const std::string &attributes, const std::string &lastType) {
  constexpr int kResults = 300;
  std::string types;
  for (int result = 1; result < kResults; ++result)
    types += "!op, ";
  return "%parts:" + std::to_string(kResults) + " = transform.split_handle %root " + attributes +
         " : (!op) -> (" + types + lastType + ")";
}

TEST(HugeSplit, IsStillVerified) {
  auto found = [](const std::string &body) { return analyse(script(body, "")).brief(); };
  auto isInvalid = testing::ElementsAre("3: error invalid-op transform.split_handle");
  EXPECT_THAT(found(hugeSplit("", "!op")), testing::IsEmpty());
  EXPECT_THAT(found(hugeSplit("{overflow_result = 300}", "!op")), isInvalid);
  EXPECT_THAT(found(hugeSplit("", "!value")), isInvalid);
}

} // namespace
} // namespace tlsp::test
