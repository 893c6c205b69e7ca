#include "core/query/FinalFindings.h"
#include "test/support/Analyse.h"
#include "test/support/Paths.h"

#include <gmock/gmock.h>
#include <random>

// Checkpoints and unchanged sections must give what a fresh start gives.
namespace tlsp::test {
namespace {

/// With a checkpoint wherever one is due, however fast the machine is.
const AnalyseOptions kEditing{.checkpoints = true, .leastCheckpointMilliseconds = 0};

std::vector<Step> withoutTimes(std::vector<Step> steps) {
  for (Step &step : steps)
    step.microseconds = 0;
  return steps;
}

std::string withoutTime(RunResult rendering) {
  rendering.run.microseconds = 0;
  return wire::encode(rendering);
}

RenderRequest previewOf(StepId step, bool withOriginal) {
  return {.section = static_cast<std::uint32_t>(sectionOfStep(step)),
          .step = step,
          .style = RenderStyle::Editor,
          .withOriginal = withOriginal};
}

std::string renderedAfter(const Analysed &result, StepId step, bool withOriginal) {
  return withoutTime(std::get<RunResult>(ask(result.project, previewOf(step, withOriginal))));
}

/// Nothing that is kept fits other settings.
Analysed analyseAfresh(const Project &project) {
  auto copy = std::make_shared<Project>(project);
  copy->inputs.settings.limits.timeoutSeconds = 11;
  return analyse(copy);
}

void expectSame(const Analysed &incremental, const Analysed &fresh) {
  ASSERT_EQ(incremental.brief(), fresh.brief());
  // A resumed job sends new static findings after those of the steps already run. Users get them
  // sorted.
  ASSERT_THAT(incremental.findings, testing::UnorderedElementsAreArray(fresh.findings));
  ASSERT_EQ(finalFindings(*incremental.project, incremental), finalFindings(*fresh.project, fresh));
  ASSERT_EQ(incremental.sections.size(), fresh.sections.size());
  for (std::size_t index = 0; index < fresh.sections.size(); ++index) {
    SectionAnalysis ours = incremental.sections[index];
    const SectionAnalysis &wanted = fresh.sections[index];
    ours.run.microseconds = wanted.run.microseconds;
    ASSERT_EQ(ours.range, wanted.range);
    ASSERT_EQ(ours.handles, wanted.handles);
    ASSERT_EQ(ours.run, wanted.run);
    ASSERT_EQ(ours.mlirDiagnostics, wanted.mlirDiagnostics);
    ASSERT_TRUE(withoutTimes(ours.steps) == withoutTimes(wanted.steps));
  }
}

std::string sequence(const std::string &name, const std::string &body) {
  return "  transform.named_sequence @" + name + "(%h: !op {transform.readonly}) {\n" + body +
         "\n    transform.yield\n  }\n";
}

std::string include(const std::string &name) {
  return "    transform.include @" + name + " failures(propagate) (%h) : (!op) -> ()\n";
}

std::string moduleOf(const std::string &sequences) {
  return expandTypes("module attributes {transform.with_named_sequence} {\n" + sequences + "}\n");
}

/// Each can stand alone in a sequence, on any payload.
const std::vector<std::string> kBodies{
    "",
    "\n\n",
    "    // A comment.",
    R"(    %fn = transform.structured.match ops{["func.func"]} in %h : (!op) -> !op
    transform.apply_cse to %fn : !op)",
    R"(    %mm = transform.structured.match ops{["linalg.matmul"]} in %h : (!op) -> !op
    %t, %l = transform.structured.tile_using_for %mm tile_sizes [2] : (!op) -> (!op, !op))",
    R"(    %mm = transform.structured.match ops{["linalg.matmul"]} in %h : (!op) -> !op
    %t, %l = transform.structured.tile_using_for %mm tile_sizes [0, 16] : (!op) -> (!op, !op)
    transform.debug.emit_remark_at %t, "tiled" : !op)",
    R"(    %fill = transform.structured.match ops{["linalg.fill"]} in %h : (!op) -> !op
    %g = transform.structured.generalize %fill : (!op) -> !op
    transform.print %fill : !op)",
    R"(    %none = transform.structured.match ops{["linalg.add"]} in %h : (!op) -> !op)",
    R"(    transform.match.operation_name %h ["scf.for"] : !op)",
    "    transform.acme.unknown %h : !op",
    "    transform.annotate %h \"half"};

/// Passes erase ops unnoticed, and make others with the same name and location.
TEST(Checkpoints, EditsAmongPassesGiveWhatAFreshStartGives) {
  std::string text = readFile(sourcePath("examples/mlp.mlir"));
  analyse(text, kEditing);
  int resumed = 0;
  for (const char *place :
       {"%m7 =", "%m4 =", "%m4 =", "%kloop2 =", "%kloop2 =", "%buf =", "%m6 ="}) {
    SCOPED_TRACE(place);
    text.insert(text.find(place) + std::string_view(place).size(), " ");
    Analysed incremental = analyse(text, kEditing);
    Analysed fresh = analyseAfresh(*incremental.project);
    resumed += incremental.sections[0].resumed;
    ASSERT_TRUE(withoutTimes(incremental.sections[0].steps) ==
                withoutTimes(fresh.sections[0].steps));
    StepId last = fresh.sections[0].steps.back().id;
    ASSERT_TRUE(renderedAfter(incremental, last, false) == renderedAfter(fresh, last, false));
  }
  jobs().forget("test.mlir");
  EXPECT_GT(resumed, 0);
}

TEST(Checkpoints, AreNotLeftOnceAStepHasPrintedTheScript) {
  auto printing = [](const std::string &mark) {
    return readFile(sourcePath("examples/mlp.mlir"))
        .insert(readFile(sourcePath("examples/mlp.mlir")).rfind("transform.yield"),
                "transform.print\n    transform.annotate %m7 \"" + mark +
                    "\" : !transform.any_op\n    ");
  };
  analyse(printing("old"), kEditing);
  Analysed edited = analyse(printing("new"), kEditing);
  jobs().forget("test.mlir");
  const std::vector<Step> &steps = edited.sections[0].steps;
  EXPECT_THAT(steps.at(steps.size() - 2).output, testing::HasSubstr("\"new\""));
}

TEST(Checkpoints, RandomEditsGiveWhatAFreshStartGives) {
  const std::string start = R"(
    %fn = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %none = transform.structured.match ops{["linalg.add"]} in %root : (!op) -> !op
    %t, %i, %j = transform.structured.tile_using_for %mm tile_sizes [1, 64] : (!op) -> (!op, !op, !op)
    %fill = transform.structured.match ops{["linalg.fill"]} in %root : (!op) -> !op
    %f, %k = transform.structured.tile_using_for %fill tile_sizes [1] : (!op) -> (!op, !op)
    transform.loop.unroll %k {factor = 64} : !op
    transform.print %t {name = "early"} : !op
    transform.apply_patterns to %fn { transform.apply_patterns.canonicalization } : !op)";
  const std::vector<std::string> statements{
      "transform.annotate %t \"a\" : !op",
      "transform.annotate %j \"b\" : !op",
      "transform.annotate %mm \"c\" : !op",
      "transform.apply_cse to %fn : !op",
      "transform.apply_registered_pass \"lower-affine\" to %fn : (!op) -> !op",
      "transform.print %i : !op",
      "transform.loop.unroll %i {factor = 2} : !op",
      "transform.structured.vectorize %t : !op",
      "transform.match.operation_empty %none : !op",
      "transform.match.operation_name %t [\"scf.for\"] : !op",
      "transform.acme.unknown %fn : !op",
      "transform.annotate %t \"half",
      "transform.foreach %i : !op { ^bb0(%e: !op): transform.print %e : !op }",
      "transform.include @helper failures(propagate) (%fn) : (!op) -> ()"};
  const std::string helper = R"(  transform.named_sequence @helper(%fn: !op {transform.readonly}) {
    transform.apply_dce to %fn : !op
    transform.yield
  }
)";
  std::mt19937 random(2); // NOLINT(bugprone-random-generator-seed): failures must repeat.
  std::vector<std::string> tail{statements[0], statements[3]};
  int resumed = 0;
  for (int round = 0; round < 60; ++round) {
    auto place = tail.begin() + static_cast<std::ptrdiff_t>(random() % tail.size());
    const std::string &statement = statements[random() % statements.size()];
    if (unsigned kind = random() % 4; kind == 0 && tail.size() < 4)
      tail.insert(place + 1, statement);
    else if (kind == 1 && tail.size() > 1)
      tail.erase(place);
    else
      *place = statement;
    std::string body;
    for (const std::string &line : tail)
      body += "\n    " + line;
    SCOPED_TRACE("round " + std::to_string(round) + body);
    std::string text = kMatmulPayload + script(start + body, "", helper);

    Analysed incremental = analyse(text, kEditing);
    Analysed fresh = analyseAfresh(*incremental.project);
    resumed += incremental.sections[0].resumed;
    ASSERT_NO_FATAL_FAILURE(expectSame(incremental, fresh));
    for (StepId step : {fresh.sections[0].steps.back().id, kNoStep})
      ASSERT_EQ(renderedAfter(incremental, step, round % 2), renderedAfter(fresh, step, round % 2));
  }
  jobs().forget("test.mlir");
  EXPECT_GT(resumed, 15);
}

enum class PayloadPlace : std::uint8_t { Above, Below, Beside };
class HelperEdits : public testing::TestWithParam<PayloadPlace> {};

TEST_P(HelperEdits, GiveWhatAFreshStartGives) {
  // Above the entry point, below it, and in a library.
  std::map<std::string, std::string> bodies{{"first", kBodies[4]}, {"second", kBodies[3]},
                                            {"third", ""},         {"fourth", ""},
                                            {"fifth", kBodies[5]}, {"last", ""}};
  auto define = [&](const std::string &name) { return sequence(name, bodies.at(name)); };
  auto declare = [](const std::string &name) {
    return "  transform.named_sequence private @" + name + "(!op {transform.readonly})\n";
  };
  auto project = [&] {
    std::string scripts = moduleOf(
        define("last") + define("first") + declare("second") + declare("fifth") +
        sequence("__transform_main", include("first") + include("second") + include("third") +
                                         include("fourth") + include("fifth") + include("last")) +
        define("fourth") + define("third"));
    std::shared_ptr<Project> made =
        projectOf((GetParam() == PayloadPlace::Above ? kMatmulPayload : "") + scripts +
                  (GetParam() == PayloadPlace::Below ? kMatmulPayload : ""));
    made->inputs.files.emplace_back("library.mlir", moduleOf(define("fifth") + define("second")));
    made->inputs.libraries = {1};
    if (GetParam() == PayloadPlace::Beside) {
      made->inputs.files.emplace_back("payload.mlir", kMatmulPayload);
      made->inputs.payload = 2;
    }
    return made;
  };

  std::mt19937 random(4); // NOLINT(bugprone-random-generator-seed): failures must repeat.
  int resumed = 0;
  int printedOnTheWay = 0;
  AnalyseOptions options = kEditing;
  auto edited = bodies.begin();
  for (int round = 0; round < 90; ++round) {
    if (round % 3 == 0) {
      // The last few bodies end the run, and later helpers should get their turn.
      edited->second = kBodies[random() % (round % 2 ? 4 : 8)];
      edited = std::next(bodies.begin(), static_cast<std::ptrdiff_t>(random() % bodies.size()));
    }
    edited->second = kBodies[random() % kBodies.size()];
    SCOPED_TRACE("round " + std::to_string(round) + ", @" + edited->first + "\n" + edited->second);

    Analysed incremental = analyse(project(), options);
    Analysed fresh = analyseAfresh(*incremental.project);
    resumed += incremental.sections[0].resumed;
    ASSERT_NO_FATAL_FAILURE(expectSame(incremental, fresh));
    for (const auto &rendering : incremental.renderings) {
      ++printedOnTheWay;
      ASSERT_TRUE(withoutTime(rendering->result) ==
                  renderedAfter(fresh, rendering->request.step, rendering->request.withOriginal));
    }
    const std::vector<Step> &steps = fresh.sections[0].steps;
    StepId step = steps.empty() || round % 5 == 0
                      ? kNoStep
                      : steps[steps.size() - 1 - random() % steps.size() / 3].id;
    ASSERT_TRUE(renderedAfter(incremental, step, false) == renderedAfter(fresh, step, false));
    options.renderings = {previewOf(step, round % 4 == 0)};
  }
  jobs().forget("test.mlir");
  EXPECT_GT(resumed, 25);
  EXPECT_GT(printedOnTheWay, 25);
}

INSTANTIATE_TEST_SUITE_P(Checkpoints, HelperEdits,
                         testing::Values(PayloadPlace::Above, PayloadPlace::Below,
                                         PayloadPlace::Beside));

TEST(Checkpoints, SpareTheStepsBeforeAnEditedHelper) {
  auto text = [](const std::string &body) {
    return kMatmulPayload +
           moduleOf(sequence("late", body) + sequence("early", kBodies[4]) +
                    sequence("__transform_main", include("early") + include("late")));
  };
  Analysed before = analyse(text(""), kEditing);
  Analysed after = analyse(text(kBodies[3]), kEditing);
  jobs().forget("test.mlir");
  auto tilingOf = [](const Analysed &result) { return result.sections[0].steps.at(3); };
  ASSERT_EQ(tilingOf(after).opName, "transform.structured.tile_using_for");
  // A step that ran again would not take the very same time, nor would all three around it.
  for (std::size_t index : {1, 2, 3})
    EXPECT_EQ(after.sections[0].steps[index].microseconds,
              before.sections[0].steps[index].microseconds);
  EXPECT_EQ(tilingOf(after).invalidated.at(0).reason(),
            "tile_using_for consumed it on line " +
                std::to_string(after.line(tilingOf(after).span)));
}

TEST(Reuse, AnEditAndItsPreviewTakeOneJob) {
  AnalyseOptions options = kEditing;
  options.renderings = {previewOf(kNoStep, true)};
  std::uint64_t started = jobs().countFinishedJobs().value();
  Analysed result =
      analyse(kMatmulPayload + moduleOf(sequence("__transform_main", kBodies[4])), options);
  jobs().forget("test.mlir");
  EXPECT_EQ(jobs().countFinishedJobs(), started + 1);
  ASSERT_EQ(result.renderings.size(), 1U);
  EXPECT_THAT(result.renderings[0]->result.after.text, testing::HasSubstr("scf.for"));
  EXPECT_THAT(result.renderings[0]->result.original.text,
              testing::Not(testing::HasSubstr("scf.for")));
}

std::string sectionsOf(const std::vector<std::string> &bodies) {
  std::string text;
  for (const std::string &body : bodies)
    text += (text.empty() ? "" : "// -----\n") + kMatmulPayload +
            moduleOf(sequence("__transform_main", body));
  return text;
}

TEST(Reuse, AnEditOfOneSectionTakesOneJob) {
  std::vector<std::string> bodies(8, kBodies[4]);
  const AnalyseOptions options{.checkpoints = true, .leastCheckpointMilliseconds = 1000};
  analyse(sectionsOf(bodies), options);
  bodies[2] += "\n\n";
  std::uint64_t started = jobs().countFinishedJobs().value();
  analyse(sectionsOf(bodies), options);
  jobs().forget("test.mlir");
  EXPECT_EQ(jobs().countFinishedJobs(), started + 1);
}

TEST(Reuse, RandomEditsOfSectionsGiveWhatAFreshStartGives) {
  std::mt19937 random(5); // NOLINT(bugprone-random-generator-seed): failures must repeat.
  std::vector<std::string> bodies(kBodies.begin() + 3, kBodies.begin() + 8);
  for (int round = 0; round < 40; ++round) {
    auto place = bodies.begin() + static_cast<std::ptrdiff_t>(random() % bodies.size());
    const std::string &body = kBodies[random() % kBodies.size()];
    if (round % 10 == 3)
      bodies.insert(place, body);
    else if (round % 10 == 7)
      bodies.erase(place);
    else
      *place = round % 2 ? body : " " + *place;
    SCOPED_TRACE("round " + std::to_string(round));
    Analysed incremental = analyse(sectionsOf(bodies), kEditing);
    ASSERT_NO_FATAL_FAILURE(expectSame(incremental, analyseAfresh(*incremental.project)));
  }
  jobs().forget("test.mlir");
}

} // namespace
} // namespace tlsp::test
