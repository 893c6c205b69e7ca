#include "core/query/FinalFindings.h"
#include "core/syntax/ScriptLayout.h"
#include "test/support/Analyse.h"
#include "test/support/Paths.h"

#include <gmock/gmock.h>
#include <random>

namespace tlsp::test {
namespace {

std::vector<std::string> separatedOps(std::string text) {
  Outline outline(SourceFile("", std::move(text)));
  std::optional<SeparablePayload> payload = separatePayload(outline, outline.sections[0]);
  if (!payload)
    return {"entangled"};
  std::vector<std::string> ops;
  for (Range range : payload->ops)
    ops.emplace_back(outline.file.slice(range));
  return ops;
}

TEST(SoundPayload, LeavesOutOpsButNotModulesAliasesOrScripts) {
  EXPECT_THAT(
      separatedOps("#m = 1\nmodule {\n a.a @f\n a.b\n}\na.c\ntransform.named_sequence @s()\na.d"),
      testing::ElementsAre("a.a @f\n a.b", "a.c", "a.d"));
}

TEST(SoundPayload, IsNotSeparatedFromAScriptThatItHoldsOrThatNamesIt) {
  for (const char *text : {"a.a {\n module {\n  transform.named_sequence @s()\n }\n}",
                           "a.a @s\ntransform.named_sequence @s()"})
    EXPECT_THAT(separatedOps(text), testing::ElementsAre("entangled"));
}

/// Each edit starts from the original, so that most leave the remembered payload as it is.
TEST(SoundPayload, RandomEditsGiveWhatAFreshStartGives) {
  const std::string original = readFile(sourcePath("examples/mlp.mlir"));
  const std::vector<std::string> insertions{"", "}", "{", "\n", "\"", "%mm", "@mlp", " : ", "x"};
  std::size_t script = original.find("module attributes");
  analyse(original, {.run = false});
  std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): failures must repeat.
  for (int round = 0; round < 150; ++round) {
    std::size_t from = round % 5 == 0 ? 0 : script;
    std::size_t at = from + random() % (original.size() - from);
    std::string text = original;
    std::size_t length = random() % 12;
    text.replace(at, length, insertions[random() % insertions.size()]);
    SCOPED_TRACE("round " + std::to_string(round) + ": " +
                 text.substr(at - std::min<std::size_t>(at, 40), 80));

    Analysed incremental = analyse(text, {.run = false});
    // Settings are part of what is remembered, so a new limit makes a fresh start.
    Analysed fresh =
        analyse(projectOf(text, {.limits = {.timeoutSeconds = 11.0 + round}}), {.run = false});
    ASSERT_EQ(incremental.brief(), fresh.brief());
    ASSERT_EQ(incremental.findings, fresh.findings);
    ASSERT_EQ(incremental.sections[0].handles, fresh.sections[0].handles);
    ASSERT_EQ(incremental.sections[0].run, fresh.sections[0].run);
    ASSERT_THAT(fresh.brief(), testing::Not(testing::Contains(testing::HasSubstr("error crash"))));
  }
}

/// Edits pile up, so that most start from text whose braces do not balance.
TEST(EarlierOutline, RandomEditsGiveWhatAFreshStartGives) {
  const std::string example = readFile(sourcePath("examples/mlp.mlir"));
  const std::vector<std::string> insertions{"",
                                            "",
                                            "}",
                                            "{",
                                            "\n",
                                            "\r",
                                            "\"",
                                            "%a,\n%b = ",
                                            "  ",
                                            "(",
                                            ")",
                                            "//",
                                            "\n// -----\n",
                                            "{-#",
                                            "#-}",
                                            "a.b {\n c.d\n}\n",
                                            "transform.x -> !t",
                                            "^bb:",
                                            "x"};
  std::mt19937 random(3); // NOLINT(bugprone-random-generator-seed): failures must repeat.
  Outline outline(SourceFile("", ""));
  for (int round = 0; round < 4000; ++round) {
    if (round % 8 == 0)
      outline = Outline(SourceFile("", example + example));
    std::string text = outline.file.text();
    Offset at = random() % (text.size() + 1);
    if (round % 3 == 0)
      at = std::min(text.find_first_of("{}\n", at), text.size());
    Offset length = std::min<Offset>(random() % 2 ? 0 : random() % 40, text.size() - at);
    Unchanged unchanged{at, static_cast<Offset>(text.size()) - at - length};
    SourceFile edited("", text.replace(at, length, insertions[random() % insertions.size()]));
    SCOPED_TRACE("round " + std::to_string(round));

    outline = Outline(edited, outline, unchanged);
    Outline fresh(edited);
    ASSERT_TRUE(outline.tokens == fresh.tokens);
    ASSERT_TRUE(outline.comments == fresh.comments);
    ASSERT_TRUE(outline.statements == fresh.statements);
    ASSERT_TRUE(outline.regions == fresh.regions);
    ASSERT_TRUE(outline.sections == fresh.sections);
    ASSERT_EQ(outline.depth, fresh.depth);
    ASSERT_EQ(outline.deepestToken, fresh.deepestToken);
  }
}

/// With a checkpoint wherever one is due, however fast the machine is.
constexpr AnalyseOptions kEditing{.checkpoints = true, .leastCheckpointMilliseconds = 0};

std::vector<Step> withoutTimes(std::vector<Step> steps) {
  for (Step &step : steps)
    step.microseconds = 0;
  return steps;
}

/// Without the run's time too.
std::string renderedAfter(const Analysed &result, StepId step, bool withOriginal) {
  auto rendering = std::get<RunResult>(
      ask(result.project,
          RenderRequest{.step = step, .style = RenderStyle::Editor, .withOriginal = withOriginal}));
  rendering.run.microseconds = 0;
  return wire::encode(rendering);
}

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
    Analysed fresh = analyse(projectOf(text, {.limits = {.timeoutSeconds = 11}}));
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
    // No checkpoint fits other settings.
    Analysed fresh = analyse(projectOf(text, {.limits = {.timeoutSeconds = 11}}));
    resumed += incremental.sections[0].resumed;
    ASSERT_EQ(incremental.brief(), fresh.brief());
    // A resumed job sends new static findings after those of the steps already run. Users get them
    // sorted.
    ASSERT_THAT(incremental.findings, testing::UnorderedElementsAreArray(fresh.findings));
    ASSERT_EQ(finalFindings(*incremental.project, incremental),
              finalFindings(*fresh.project, fresh));
    ASSERT_EQ(incremental.sections[0].handles, fresh.sections[0].handles);
    ASSERT_EQ(incremental.sections[0].run.reason, fresh.sections[0].run.reason);
    ASSERT_EQ(incremental.sections[0].mlirDiagnostics, fresh.sections[0].mlirDiagnostics);
    ASSERT_EQ(withoutTimes(incremental.sections[0].steps), withoutTimes(fresh.sections[0].steps));
    for (StepId step : {fresh.sections[0].steps.back().id, kNoStep})
      ASSERT_EQ(renderedAfter(incremental, step, round % 2), renderedAfter(fresh, step, round % 2));
  }
  jobs().forget("test.mlir");
  EXPECT_GT(resumed, 15);
}

} // namespace
} // namespace tlsp::test
