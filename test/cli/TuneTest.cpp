// --bench and --tune. No test depends on which of two times is the smaller.

#include "test/cli/Tool.h"

#include <csignal>
#include <fcntl.h>
#include <regex>
#include <set>

namespace tlsp::test {
namespace {

using nlohmann::json;
using testing::Contains;
using testing::HasSubstr;
using testing::UnorderedElementsAre;

const std::string kSoftmax = R"(func.func @scores(%x: tensor<4x8xf32>) -> tensor<4x8xf32> {
  %empty = tensor.empty() : tensor<4x8xf32>
  %y = linalg.softmax dimension(1) ins(%x : tensor<4x8xf32>) outs(%empty : tensor<4x8xf32>) -> tensor<4x8xf32>
  return %y : tensor<4x8xf32>
}
)";

/// Tiles the softmax by `%rows` and `%columns`. Only 8 columns are right.
std::string tilingSoftmax(const std::string &knobs) {
  return script(
      knobs + "%op = transform.structured.match ops{[\"linalg.softmax\"]} in %root : (!op) -> !op\n"
              "%tile, %loops:2 = transform.structured.tile_using_for %op tile_sizes [%rows, "
              "%columns] : (!op, !param, !param) -> (!op, !op, !op)\n",
      kSoftmax);
}

std::string knob(const std::string &name, const std::string &rest) {
  return "%" + name + " = transform.tune.knob<\"" + name + "\">" + rest + " -> !param\n";
}

using Bench = Tool;

TEST_F(Bench, TimesWhatItHasVerified) {
  Outcome outcome = run({"--bench", "--format=json", sourcePath("examples/mlp.mlir")});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  json functions = outcome.json()["functions"];
  const json &mlp = functions.at(0);
  EXPECT_EQ(mlp["name"], "mlp");
  EXPECT_EQ(mlp["verified"], "same");
  double before = mlp["before"]["milliseconds"];
  double after = mlp["after"]["milliseconds"];
  EXPECT_DOUBLE_EQ(mlp["speedup"], before / after);
  EXPECT_GE(mlp["after"]["samples"], 5);
  // A product and a sum for each point of the matmul, then the bias and the maximum.
  EXPECT_NEAR(mlp["after"]["gflops"].get<double>() * after * 1e6, 250 * 512 * (2 * 500 + 2), 1);
  EXPECT_THAT(mlp["notes"].dump(), testing::Not(HasSubstr("part of the lowering")));
  EXPECT_EQ(functions.at(1)["verified"], "skipped");
  EXPECT_TRUE(functions.at(1)["after"].is_null());
}

TEST_F(Bench, SaysWhatTheTimesRestOn) {
  folder.write("a.mlir", std::regex_replace(script(kTile), std::regex("64x32x"), "?x32x"));
  Outcome outcome = run({"--bench", "a.mlir", "--sizes=64"});
  EXPECT_THAT(outcome.out, HasSubstr(", same numbers\n  before  "));
  EXPECT_THAT(outcome.out,
              HasSubstr("note: part of the lowering is transform-lsp's, not the script's: "
                        "it leaves ops of "));
  EXPECT_THAT(outcome.out, testing::Not(HasSubstr("guesses")));
  EXPECT_THAT(run({"--bench", "a.mlir"}).out, HasSubstr("note: the sizes 64 are guesses"));
}

TEST_F(Bench, DoesNotTimeWhatDiffersOrFails) {
  Outcome wrong = run({"--bench", sourcePath("test/numbers/wrong-tile-softmax-axis.mlir")});
  EXPECT_EQ(wrong.status, 1);
  EXPECT_THAT(wrong.err, HasSubstr("[changed-result]"));
  EXPECT_THAT(wrong.out, testing::StartsWith("@scores differs: result 0"));

  folder.write("stale.mlir", script(kStale));
  Outcome failed = run({"--bench", "stale.mlir"});
  EXPECT_EQ(failed.status, 1);
  EXPECT_THAT(failed.err, HasSubstr("nothing was timed: %mm is stale"));
}

class Tune : public Tool {
protected:
  json tune(const std::string &text, std::vector<std::string> flags = {}) {
    folder.write("a.mlir", text);
    flags.insert(flags.begin(), {"--tune", "--format=json", "a.mlir"});
    outcome = run(flags);
    return outcome.json();
  }

  static std::vector<std::string> brief(const json &report) {
    std::vector<std::string> trials;
    for (const json &trial : report["trials"])
      trials.push_back(trial["choices"].dump() + " " + trial["status"].get<std::string>());
    return trials;
  }

  Outcome outcome;
};

TEST_F(Tune, ACandidateThatFailsOrDiffersNeverWins) {
  std::string knobs = knob("rows", " = 2 from options = [2, -1]") +
                      knob("columns", " options = [2, // too few\n 8]");
  std::string text = std::regex_replace(tilingSoftmax(knobs), std::regex("\n"), "\r\n");
  json report = tune(text, {"--fix"});
  EXPECT_THAT(brief(report), UnorderedElementsAre(R"({"columns":2,"rows":2} differs)",
                                                  R"({"columns":8,"rows":2} same)",
                                                  R"({"columns":2,"rows":-1} failed)",
                                                  R"({"columns":8,"rows":-1} failed)"));
  EXPECT_THAT(report["trials"][0]["reason"].get<std::string>(), HasSubstr("@scores: result 0 at"));
  EXPECT_EQ(report["best"]["choices"], json({{"rows", 2}, {"columns", 8}}));
  EXPECT_EQ(report["best"]["finalist"], true);

  EXPECT_EQ(contents("a.mlir"), std::regex_replace(text, std::regex(R"("columns"> options)"),
                                                   R"("columns"> = 8 from options)"));
  EXPECT_EQ(runMlirOpt({"a.mlir", "--transform-interpreter"}).status, 0);
}

TEST_F(Tune, WithNoGoodCandidateTheFileIsLeftAlone) {
  std::string text = tilingSoftmax(knob("rows", " = 1 from options = [1]") +
                                   knob("columns", " = 4 from options = [2, 4]"));
  EXPECT_TRUE(tune(text, {"--fix"})["best"].is_null());
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(contents("a.mlir"), text);
}

TEST_F(Tune, SearchesAlternativesAndOutlastsAHang) {
  std::string hang = readFile(sourcePath("test/cases/hang-opposed-patterns.mlir"));
  std::size_t body = hang.find('\n', hang.find("@__transform_main")) + 1;
  hang.insert(hang.find("    transform.yield"), R"(transform.yield
    }, {
      %all = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
      transform.apply_patterns to %all { transform.apply_patterns.vector.lower_transpose } : !transform.any_op
      transform.yield
    }
)");
  hang.insert(body, "transform.tune.alternatives<\"how\"> selected_region = 0 {\n");
  json report = tune(hang, {"--timeout=1", "--fix"});
  EXPECT_THAT(brief(report), UnorderedElementsAre(R"({"how":0} timeout)", R"({"how":1} same)"))
      << report.dump(1);
  EXPECT_THAT(contents("a.mlir"), HasSubstr("selected_region = 1 {"));
}

TEST_F(Tune, SearchesATemplatesValues) {
  std::string text = script(
      "%op = transform.structured.match ops{[\"linalg.softmax\"]} in %root : (!op) -> !op\n"
      "%tile, %loops:2 = transform.structured.tile_using_for %op tile_sizes ${SIZES} : (!op) -> "
      "(!op, !op, !op)\n",
      kSoftmax);
  EXPECT_THAT(brief(tune(text, {"--define", "SIZES=[2, 4],[2, 8]", "--fix"})),
              UnorderedElementsAre(R"({"SIZES":"[2, 4]"} differs)", R"({"SIZES":"[2, 8]"} same)"));
  EXPECT_EQ(contents("a.mlir"), "// transform-lsp: define=\"SIZES=[2, 8]\"\n" + text);
  tune(contents("a.mlir"), {"--define", "SIZES=[1,2],[1,8]", "--fix"});
  EXPECT_EQ(contents("a.mlir"), "// transform-lsp: define=SIZES=[1,8]\n" + text);
  EXPECT_EQ(run({"--verify", "--require-run", "a.mlir"}).status, 0);
}

TEST_F(Tune, TriesNoMoreThanItMayAndNoneTwice) {
  json report = tune(readFile(sourcePath("examples/knobs.mlir")), {"--trials=7"});
  std::vector<std::string> trials = brief(report);
  EXPECT_EQ(std::set(trials.begin(), trials.end()).size(), 7U);
  EXPECT_EQ(trials.front(), R"({"columns":2,"depth":1,"rows":1} same)");
  EXPECT_THAT(report["trials"], Contains(report["best"]));
  EXPECT_EQ(std::ranges::count_if(report["trials"],
                                  [](const json &trial) { return trial["finalist"] == true; }),
            5);
}

TEST_F(Tune, AKnobWithNoSelectionStillFailsACheck) {
  folder.write("a.mlir", script(knob("size", " options = [4, 8]")));
  outcome = run({"--check", "a.mlir"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out, testing::ContainsRegex("a.mlir:3:.* error: .*\"size\".*step-failed"));
  EXPECT_NE(runMlirOpt({"a.mlir", "--transform-interpreter"}).status, 0);
}

TEST_F(Tune, SaysHowToAddAKnob) {
  folder.write("a.mlir", script(kTile));
  outcome = run({"--tune", "a.mlir"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("transform.tune.knob<\"size\"> = 8 from options"));
}

TEST_F(Tune, AnInterruptedSearchReportsWhatItHas) {
  std::string text = readFile(sourcePath("examples/knobs.mlir"));
  folder.write("a.mlir", text);
  // Progress, which a terminal gets, tells when a trial is done.
  int terminal = posix_openpt(O_RDWR | O_NOCTTY);
  ASSERT_EQ(unlockpt(terminal), 0);
  int err = open(ptsname(terminal), O_WRONLY | O_NOCTTY);
  int out = open(folder.write("out", "").c_str(), O_WRONLY);
  pid_t pid = start({"--tune", "--fix", "a.mlir"}, -1, out, err);
  close(err);
  close(out);
  std::string shown;
  for (char byte = 0; shown.find(", best ") == std::string::npos && read(terminal, &byte, 1) == 1;)
    shown += byte;
  kill(pid, SIGINT);
  EXPECT_EQ(waitFor(pid), 128 + SIGINT);
  close(terminal);
  EXPECT_THAT(contents("out"), HasSubstr("Best so far, not timed again: rows="));
  EXPECT_EQ(contents("a.mlir"), text);
}

} // namespace
} // namespace tlsp::test
