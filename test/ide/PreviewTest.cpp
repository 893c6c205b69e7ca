#include "core/ide/preview/Preview.h"

#include "test/support/Analyse.h"

namespace tlsp::test {
namespace {

TEST(PreviewTarget, EachLineMeansTheStepThatItsReaderExpects) {
  Analysed result =
      analyse(script(R"(
    %fn = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    // a comment
    transform.apply_patterns to %fn {
      transform.apply_patterns.canonicalization
    } : !op
    transform.include @helper failures(propagate) (%fn) : (!op) -> ())",
                     kMatmulPayload,
                     R"(  transform.named_sequence @helper(%f: !op {transform.readonly}) {
    transform.apply_cse to %f : !op
    transform.yield
  }
  transform.named_sequence @unused(%f: !op {transform.readonly}) {
    transform.apply_dce to %f : !op
    transform.yield
  }
)"));
  auto meaning = [&](unsigned line) -> std::string {
    PreviewTarget target = previewTargetOnLine(*result.project->outline, result, line - 1);
    if (const Step *step = findStep(result, target.step))
      return step->opName;
    return target.reached ? "everything" : "not reached";
  };
  EXPECT_EQ(meaning(1), "everything");
  EXPECT_EQ(meaning(2), "transform.include");
  EXPECT_EQ(meaning(3), "transform.apply_cse");
  EXPECT_EQ(meaning(4), "transform.apply_cse");
  EXPECT_EQ(meaning(7), "not reached");
  EXPECT_EQ(meaning(10), "transform.named_sequence");
  EXPECT_EQ(meaning(11), "transform.structured.match");
  EXPECT_EQ(meaning(12), "transform.structured.match");
  for (unsigned line : {13, 14, 15})
    EXPECT_EQ(meaning(line), "transform.apply_patterns");
  EXPECT_EQ(meaning(17), "transform.include");
  EXPECT_EQ(meaning(23), "everything");
  EXPECT_EQ(meaning(1000), "everything");
}

} // namespace
} // namespace tlsp::test
