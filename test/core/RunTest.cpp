#include "test/support/Analyse.h"
#include "test/support/Paths.h"

#include <gmock/gmock.h>

namespace tlsp::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

const std::string kMatch =
    "    %mm = transform.structured.match ops{[\"linalg.matmul\"]} in %root : (!op) -> !op\n";
const std::string kTile =
    "    %t, %l = transform.structured.tile_using_for %mm tile_sizes [8] : (!op) -> (!op, !op)\n";

const std::vector<NameCount> kMatmulWithItsBody{
    {"arith.addf", 1}, {"arith.mulf", 1}, {"linalg.matmul", 1}, {"linalg.yield", 1}};

std::vector<Step> stepsNamed(const Analysed &result, std::string_view suffix) {
  std::vector<Step> found;
  for (const Step &step : result.sections[0].steps)
    if (step.opName.ends_with(suffix))
      found.push_back(step);
  return found;
}

Association association(const Step &step, std::string_view name) {
  for (const Association &one : step.associations)
    if (one.name == name)
      return one;
  throw std::runtime_error("the step has no " + std::string(name));
}

RunResult render(const Analysed &result, StepId step, RenderStyle style = RenderStyle::Editor) {
  return std::get<RunResult>(ask(result.project, RenderRequest{.step = step, .style = style}));
}

TEST(Run, RecordsWhatHandlesHoldAndWhichDie) {
  Analysed result = analyse(script(kMatch +
                                   "    %y = transform.get_result %mm[0] : (!op) -> !value\n"
                                   "    %n = transform.num_associations %mm : (!op) -> !param\n" +
                                   kTile));
  EXPECT_EQ(result.sections[0].run.status, RunStatus::Applied);
  Step tile = stepsNamed(result, "tile_using_for").at(0);
  PayloadItem before = association(tile, "%mm").items.at(0);
  EXPECT_EQ(before.madeBy, kNoStep);
  EXPECT_THAT(before.types, ElementsAre("tensor<64x64xf32>"));
  EXPECT_EQ(result.text(before.source.value_or(Span{})), "linalg.matmul");
  EXPECT_TRUE(association(tile, "%mm").consumed);
  PayloadItem after = association(tile, "%t").items.at(0);
  EXPECT_EQ(after.madeBy, tile.id);
  EXPECT_THAT(after.text, HasSubstr("linalg.matmul ins(%_, %_ : tensor<8x32xf32>"));
  EXPECT_THAT(tile.added, Contains(NameCount{"scf.for", 1}));
  EXPECT_THAT(tile.removed, kMatmulWithItsBody);
  EXPECT_THAT(tile.invalidated, ElementsAre(Field(&InvalidatedHandle::name, "%mm"),
                                            Field(&InvalidatedHandle::name, "%y")));
  EXPECT_THAT(association(stepsNamed(result, "get_result").at(0), "%y").items.at(0).text,
              HasSubstr("result 0 of linalg.matmul"));
  EXPECT_EQ(association(stepsNamed(result, "num_associations").at(0), "%n").items.at(0).text,
            "1 : i64");
}

TEST(Run, RecordsEachIterationUnderItsLoop) {
  Analysed result = analyse(script(R"(
    %all = transform.structured.match interface{LinalgOp} in %root : (!op) -> !op
    transform.foreach %all : !op {
    ^bb0(%one: !op):
      transform.annotate %one "seen" : !op
    })"));
  std::vector<Step> steps = stepsNamed(result, "annotate");
  ASSERT_EQ(steps.size(), 2U);
  EXPECT_EQ(steps[1].parent, stepsNamed(result, "foreach").at(0).id);
  EXPECT_EQ(steps[1].iteration, 1U);
  EXPECT_EQ(association(steps[0], "%one").items.at(0).opName, "linalg.fill");
  EXPECT_EQ(association(steps[1], "%one").items.at(0).opName, "linalg.matmul");
}

const std::string kMatcher = R"(
  transform.named_sequence @is_fill(%op: !op {transform.readonly}) -> !op {
    transform.match.operation_name %op ["linalg.fill"] : !op
    transform.yield %op : !op
  }
  transform.named_sequence @mark(%op: !op {transform.readonly}) {
    transform.annotate %op "marked" : !op
    transform.yield
  }
)";

TEST(Run, CountsRejectionsAndKeepsOnlyAcceptedAttempts) {
  Analysed result = analyse(script(R"(
    %fn = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    %r = transform.foreach_match in %fn @is_fill -> @mark : (!op) -> !op)",
                                   kMatmulPayload, kMatcher));
  EXPECT_THAT(result.brief(), IsEmpty());
  EXPECT_EQ(stepsNamed(result, "foreach_match").at(0).rejections, 8U);
  ASSERT_EQ(stepsNamed(result, "operation_name").size(), 1U);
  EXPECT_EQ(stepsNamed(result, "annotate").at(0).sequence, "mark");
}

TEST(Run, CountsEveryOpThatAMatcherRefusedForItsName) {
  Analysed result = analyse(script(R"(
    %fn = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    %r = transform.foreach_match in %fn @is_fill -> @mark : (!op) -> !op)",
                                   R"(func.func @f(%a: f32) -> f32 {
      %b = arith.negf %a : f32
      %c = arith.negf %b : f32
      %d = arith.negf %c : f32
      return %d : f32
    })",
                                   kMatcher));
  EXPECT_THAT(result.only("unmatched-matcher").message, HasSubstr("none of the 4 ops"));
  EXPECT_EQ(stepsNamed(result, "foreach_match").at(0).rejections, 4U);
}

TEST(Run, StopsInsideACollectingMatcherWithoutCrashing) {
  Analysed result = analyse(
      script("%r = transform.collect_matching @m in %root : (!op) -> !op", kMatmulPayload, R"(
  transform.named_sequence @m(%op: !op {transform.readonly}) -> !op {
    transform.acme.is_hot %op : !op
    transform.yield %op : !op
  }
)"));
  EXPECT_THAT(result.brief(), IsEmpty());
  EXPECT_THAT(result.sections[0].run.reason, HasSubstr("transform.acme.is_hot"));
}

TEST(Run, FollowsAlternativesOnTheirCopies) {
  Analysed result = analyse(script(R"(
    %fn = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.alternatives %fn : !op {
    ^bb0(%f: !op):
      transform.match.operation_name %f ["scf.for"] : !op
    }, {
    ^bb0(%f: !op):
      %mm = transform.structured.match ops{["linalg.matmul"]} in %f : (!op) -> !op
)" + kTile + "    }"));
  EXPECT_THAT(result.brief(), IsEmpty());
  EXPECT_EQ(stepsNamed(result, "operation_name").at(0).outcome, StepOutcome::SilenceableFailure);
  EXPECT_THAT(stepsNamed(result, "alternatives").at(0).removed, kMatmulWithItsBody);
  RunResult tiled = render(result, stepsNamed(result, "tile_using_for").at(0).id);
  EXPECT_THAT(tiled.before.text, Not(HasSubstr("scf.for")));
  EXPECT_THAT(tiled.after.text, HasSubstr("scf.for"));
}

TEST(Run, RunsATopLevelSequence) {
  Analysed result =
      analyse(kMatmulPayload + expandTypes("transform.sequence failures(propagate) {\n"
                                           "^bb0(%root: !op):\n" +
                                           kMatch + kTile + "}\n"));
  EXPECT_EQ(result.sections[0].run.status, RunStatus::Applied);
  EXPECT_EQ(stepsNamed(result, "tile_using_for").size(), 1U);
}

TEST(Run, ASecondConsumerInASequenceIsOneFinding) {
  Analysed result = analyse(
      kMatmulPayload +
      expandTypes("transform.sequence failures(propagate) {\n"
                  "^bb0(%root: !op):\n" +
                  kMatch + kTile + "%g = transform.structured.generalize %mm : (!op) -> !op\n}\n"));
  EXPECT_THAT(result.brief(), ElementsAre("14: error use-after-consume %mm"));
}

TEST(Run, StopsAtAYieldOfAConsumedHandle) {
  Analysed result = analyse(
      script("%r = transform.include @f failures(propagate) (%root) : (!op) -> !op", kMatmulPayload,
             "  transform.named_sequence @f(%root: !op {transform.readonly}) -> !op {\n" + kMatch +
                 kTile + "    transform.yield %mm : !op\n  }\n"));
  EXPECT_THAT(result.brief(), ElementsAre("5: error use-after-consume %mm"));
  EXPECT_EQ(result.sections[0].run.status, RunStatus::Failed);
}

TEST(Run, AHandleThatAHelperEmptiedIsOneFinding) {
  Analysed result =
      analyse(script(kMatch + "transform.include @f failures(propagate) (%root) : (!op) -> ()\n"
                              "transform.structured.vectorize %mm : !op",
                     kMatmulPayload,
                     "  transform.named_sequence @f(%root: !op {transform.readonly}) {\n" + kMatch +
                         kTile + "    transform.yield\n  }\n"));
  EXPECT_THAT(result.brief(), ElementsAre("10: error use-after-consume %mm"));
}

TEST(Run, BlamesAResultOfTheWrongTypeOnItsStep) {
  Analysed result =
      analyse(script(kMatch + "%c = transform.cast %mm : !op to !transform.op<\"scf.for\">"));
  EXPECT_EQ(stepsNamed(result, "cast").at(0).outcome, StepOutcome::DefiniteFailure);
  EXPECT_THAT(result.brief(), ElementsAre(testing::StartsWith("4: error")));
}

TEST(Run, BlamesAnInvalidPayloadOnTheStepThatBrokeIt) {
  Analysed result = analyse(script(kMatch + R"(    transform.annotate %mm "fine" : !op
    %fn = transform.get_parent_op %mm : (!op) -> !op
    transform.annotate %fn "gpu.container_module" : !op
    transform.annotate %mm "also_fine" : !op)"));
  EXPECT_THAT(result.brief(), ElementsAre("6: error invalid-payload transform.annotate"));
}

TEST(Run, RefusesRecursionInAPreview) {
  auto project = projectOf(
      script("transform.include @__transform_main failures(propagate) (%root) : (!op) -> ()"));
  auto rendering = std::get<RunResult>(ask(project, RenderRequest{}));
  EXPECT_THAT(rendering.run.reason, HasSubstr("recursive"));
}

TEST(Run, LinksLibrariesAndTakesASeparatePayload) {
  auto project = projectOf(readFile(sourcePath("examples/library/main.mlir")));
  for (const char *name : {"library.mlir", "payload.mlir"})
    project->inputs.files.emplace_back(name, readFile(sourcePath("examples/library") / name));
  project->inputs.libraries = {1};
  project->inputs.payload = 2;
  Analysed result = analyse(project);
  EXPECT_THAT(result.brief(), IsEmpty());
  Step tile = stepsNamed(result, "tile_using_for").at(0);
  EXPECT_EQ(tile.span.file, 1U);
  EXPECT_EQ(association(tile, "%mm").items.at(0).source.value_or(Span{}).file, 2U);
}

TEST(Run, HonoursTheRootTagBindingsAndEarlierPasses) {
  Settings settings{.entryPoint = "go",
                    .rootTag = "here",
                    .bindings = {{.kind = Binding::Kind::Integers, .integers = {7}}},
                    .passesBefore = {"linalg-generalize-named-ops"}};
  std::string payload = kMatmulPayload;
  payload.insert(payload.find('{'), "attributes {transform.target_tag = \"here\"} ");
  Analysed result = analyse(projectOf(payload + expandTypes(R"(
module attributes {transform.with_named_sequence} {
  transform.named_sequence @go(%root: !op {transform.readonly}, %n: !param {transform.readonly}) {
    %all = transform.structured.match interface{LinalgOp} in %root : (!op) -> !op
    transform.yield
  }
})"),
                                      settings));
  Step match = stepsNamed(result, "match").at(0);
  EXPECT_EQ(association(match, "%root").items.at(0).opName, "func.func");
  EXPECT_EQ(association(match, "%n").items.at(0).text, "7 : i64");
  EXPECT_THAT(association(match, "%all").byName, ElementsAre(NameCount{"linalg.generic", 2}));
}

TEST(Render, KeepsNamesAndLeavesTheScriptOut) {
  Analysed result = analyse(script(kMatch + kTile));
  Step tile = stepsNamed(result, "tile_using_for").at(0);
  RunResult rendering = render(result, tile.id);
  EXPECT_EQ(rendering.run.status, RunStatus::Applied);
  const std::string fill = "%acc = linalg.fill ins(%zero : f32) outs(%empty : tensor<64x64xf32>)";
  EXPECT_THAT(rendering.before.text, HasSubstr(fill));
  EXPECT_THAT(rendering.after.text, HasSubstr(fill));
  EXPECT_THAT(rendering.after.text, Not(HasSubstr("transform")));

  auto loop =
      std::ranges::find(rendering.after.ops, association(tile, "%l").ids.at(0), &RenderedOp::id);
  ASSERT_NE(loop, rendering.after.ops.end());
  EXPECT_EQ(loop->madeBy, tile.id);
  std::string text = rendering.after.text.substr(loop->range.begin, loop->range.size());
  EXPECT_THAT(text, testing::MatchesRegex("%for_[0-9]+ = scf.for %arg0_[0-9]+ = .*\\}"));
}

TEST(Render, PlacesFunctionsAmongLooseOpsAndInNestedModules) {
  const std::string payload = R"(  %one = arith.constant 1 : i32
  module @inner {
    func.func @f(%x: i32) -> i32 {
      %twice = arith.addi %x, %x : i32
      return %twice : i32
    }
  }
  %two = func.call @g(%one) : (i32) -> i32
  func.func private @g(i32) -> i32
)";
  Analysed result = analyse(script(R"(
    %add = transform.structured.match ops{["arith.addi"]} in %root : (!op) -> !op
    transform.annotate %add "seen" : !op)",
                                   payload));
  RunResult rendering = render(result, stepsNamed(result, "annotate").at(0).id);
  EXPECT_EQ(rendering.before.text, "module {\n" + payload + "}\n");
  EXPECT_THAT(rendering.after.text, HasSubstr("      %twice = arith.addi %x, %x {seen} : i32\n"));
  std::vector<std::string> ends;
  ends.reserve(rendering.after.ops.size());
  for (const RenderedOp &op : rendering.after.ops)
    ends.push_back(rendering.after.text.substr(op.range.begin, 4) +
                   rendering.after.text[op.range.end - 1]);
  EXPECT_THAT(ends,
              ElementsAre("modu}", "%one2", "modu}", "func}", "%twi2", "retu2", "%two2", "func2"));
}

TEST(Render, NumbersDistinctAttributesThroughAllFunctions) {
  Analysed result = analyse(script("", "func.func private @f() attributes {a = distinct[0]<>}\n"
                                       "func.func private @g() attributes {a = distinct[1]<>}\n"));
  EXPECT_THAT(render(result, kNoStep).after.text, HasSubstr("@g() attributes {a = distinct[1]<>}"));
}

TEST(Render, ShowsEveryStepOfTheFullSchedule) {
  Analysed result = analyse(readFile(sourcePath("examples/mlp.mlir")));
  EXPECT_THAT(result.brief(), IsEmpty());
  ASSERT_GT(result.sections[0].steps.size(), 30U);
  for (const Step &step : result.sections[0].steps) {
    RunResult rendering = render(result, step.id);
    EXPECT_EQ(rendering.run.status, RunStatus::Applied) << step.opName;
    if (!step.added.empty())
      EXPECT_NE(rendering.before.text, rendering.after.text) << step.opName;
    EXPECT_EQ(step.changedPayload, rendering.before.text != rendering.after.text) << step.opName;
  }
}

TEST(Trace, CountsAStepAsAChangeOnlyIfThePayloadDiffers) {
  Analysed result = analyse(script(kMatch + R"(
    %fn = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.annotate %mm "seen" : !op
    transform.annotate %mm "seen" : !op
    transform.apply_cse to %fn : !op
    %same = transform.structured.tile_using_for %mm tile_sizes [0] : (!op) -> !op
    %generic = transform.structured.generalize %same : (!op) -> !op
    %turned = transform.structured.interchange %generic iterator_interchange = [1, 0, 2] : (!op) -> !op
    %kept = transform.structured.interchange %turned iterator_interchange = [0, 1, 2] : (!op) -> !op
    %t, %outer, %inner = transform.structured.tile_using_for %kept tile_sizes [8, 8] : (!op) -> (!op, !op, !op)
    transform.apply_licm to %inner : !op
    transform.apply_licm to %inner : !op)"));
  std::string marks;
  for (const Step &step : result.sections[0].steps)
    marks += step.changedPayload ? '+' : step.changedNothing ? '0' : '.';
  EXPECT_EQ(marks, "+..+000++0++0");
}

} // namespace
} // namespace tlsp::test
