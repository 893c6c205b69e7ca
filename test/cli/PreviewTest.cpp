#include "test/cli/Tool.h"

namespace tlsp::test {
namespace {

using nlohmann::json;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;
using Preview = Tool;
using Trace = Tool;

const std::string kGeneralize = "\n    %g = transform.structured.generalize %tile : (!op) -> !op";

TEST_F(Preview, PrintsWhatMlirOptPrints) {
  folder.write("a.mlir", script(kTile + "\n    transform.print %tile {name = \"tile\"} : !op"));
  Outcome outcome = run({"--preview", "a.mlir"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out, HasSubstr("scf.for"));
  EXPECT_EQ(outcome.out, runMlirOpt({"a.mlir", "--transform-interpreter"}).out);
}

TEST_F(Preview, JoinsSectionsAsMlirOptDoes) {
  folder.write("a.mlir",
               script(kTile) + "// -----\n" + script(kStale) + "// -----\n" + script("", ""));
  Outcome outcome = run({"--preview", "a.mlir"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(outcome.out, runMlirOpt({"a.mlir", "-transform-interpreter", "-split-input-file"}).out);
  EXPECT_THAT(outcome.err, HasSubstr("[use-after-consume]"));
}

/// See server/ZeroedArenas.h.
TEST_F(Preview, GivesMlirOptsResultWhereMlirReadsPadding) {
  folder.write("a.mlir", script(R"(
    %g = transform.structured.match ops{["linalg.generic"]} in %root : (!op) -> !op
    %r:4 = transform.structured.tile_reduction_using_forall %g by num_threads = [0, 4]
      : (!op) -> (!op, !op, !op, !op))",
                                R"(
func.func @sum(%x: tensor<1x64xf32>, %acc: tensor<1x1xf32>) -> tensor<1x1xf32> {
  %y = linalg.generic {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (i, 0)>],
                       iterator_types = ["parallel", "reduction"]}
      ins(%x : tensor<1x64xf32>) outs(%acc : tensor<1x1xf32>) {
  ^bb0(%a: f32, %b: f32):
    %s = arith.addf %a, %b : f32
    linalg.yield %s : f32
  } -> tensor<1x1xf32>
  return %y : tensor<1x1xf32>
})"));
  // The C library fills what it allocates with the complement of this value. mlir-opt crashes
  // unless that is zero.
  setenv("MALLOC_PERTURB_", "255", 1);
  const std::string expected = runMlirOpt({"a.mlir", "--transform-interpreter"}).out;
  unsetenv("MALLOC_PERTURB_");
  ASSERT_THAT(expected, HasSubstr("scf.forall"));
  for (const char *program : {"bin/transform-lsp", "bin/acme-lsp"})
    EXPECT_EQ(
        capture({"/usr/bin/env", "MALLOC_PERTURB_=165", builtPath(program), "--preview", "a.mlir"},
                "")
            .out,
        expected)
        << program;
}

TEST_F(Preview, StopsAfterALine) {
  folder.write("a.mlir", script(kTile + kGeneralize));
  Outcome outcome = run({"--preview", "a.mlir", "--line", "4"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out, HasSubstr("scf.for"));
  EXPECT_THAT(outcome.out, Not(HasSubstr("linalg.generic")));
  EXPECT_THAT(run({"--preview", "a.mlir", "--line", "5"}).out, HasSubstr("linalg.generic"));
}

TEST_F(Preview, WorksAboveAMistakeAndExplainsBelowIt) {
  folder.write("a.mlir", script(kStale + kGeneralize));
  EXPECT_EQ(run({"--preview", "a.mlir", "--line=4"}).status, 0);
  for (const char *line : {"--line=5", "--line=6"}) {
    Outcome outcome = run({"--preview", "a.mlir", line});
    EXPECT_EQ(outcome.status, 1);
    EXPECT_EQ(outcome.out, "");
    EXPECT_THAT(outcome.err, StartsWith("a.mlir:5:24: error: "));
  }
}

TEST_F(Preview, DiffShowsOnlyWhatTheStepChanged) {
  folder.write("a.mlir", script(kTile + kGeneralize));
  std::string step = run({"--preview", "a.mlir", "--diff", "--line=5"}).out;
  EXPECT_THAT(step, StartsWith("--- before a.mlir:5\n+++ after a.mlir:5\n@@ "));
  EXPECT_THAT(step, ContainsRegex("\n-[^\n]*linalg.matmul"));
  EXPECT_THAT(step, ContainsRegex("\n\\+[^\n]*linalg.generic"));
  EXPECT_THAT(step, Not(ContainsRegex("\n\\+[^\n]*scf.for ")));
  EXPECT_THAT(run({"--preview", "a.mlir", "--diff"}).out, ContainsRegex("\n\\+[^\n]*scf.for "));
  EXPECT_EQ(run({"--preview", "a.mlir", "--diff", "--line=3"}).out, "");
}

TEST_F(Preview, DiffKeepsLargeConstants) {
  std::string digits;
  for (int element = 0; element < 150; ++element)
    digits += "0102";
  folder.write("a.mlir",
               script(R"(
    %w = transform.structured.match ops{["arith.constant"]} in %root : (!op) -> !op
    transform.annotate %w "seen" : !op)",
                      "%w = arith.constant dense<\"0x" + digits + "\"> : tensor<300xi8>"));
  EXPECT_THAT(run({"--preview", "a.mlir", "--diff"}).out,
              HasSubstr("{seen} dense<\"0x" + digits + "\">"));
}

TEST_F(Preview, TakesABytecodePayloadALibraryAndAnEntryPoint) {
  folder.write("model.mlir", kMatmulPayload);
  ASSERT_EQ(runMlirOpt({"model.mlir", "--emit-bytecode", "-o", "model.mlirbc"}).status, 0);
  folder.write("lib/tile.mlir",
               script(kTile, "").replace(script("").find("__transform_main"), 16, "tile"));
  folder.write("a.mlir", expandTypes(R"(module attributes {transform.with_named_sequence} {
    transform.named_sequence private @tile(!op {transform.readonly})
    transform.named_sequence @go(%root: !op {transform.readonly}) {
      transform.include @tile failures(propagate) (%root) : (!op) -> ()
      transform.yield
    }
  })"));
  Outcome outcome =
      run({"--preview", "a.mlir", "--payload=model.mlirbc", "--library=lib", "--entry-point=go"});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, HasSubstr("scf.for"));
}

TEST_F(Preview, FollowsTheRunLine) {
  folder.write("script.mlir", script(kTile, ""));
  folder.write("a.mlir",
               "// RUN: mlir-opt %s -linalg-fold-unit-extent-dims -buffer-loop-hoisting \\\n"
               "// RUN: -transform-preload-library=transform-library-paths=%p/script.mlir"
               " -transform-interpreter\n" +
                   kMatmulPayload);
  Outcome outcome = run({"--preview", "a.mlir"});
  EXPECT_THAT(outcome.out, HasSubstr("scf.for")) << outcome.err;
  EXPECT_EQ(outcome.out,
            runMlirOpt({"a.mlir", "-linalg-fold-unit-extent-dims", "-buffer-loop-hoisting",
                        "-transform-preload-library=transform-library-paths=script.mlir",
                        "-transform-interpreter"})
                .out);
}

TEST_F(Trace, TextShowsHandlesAndDeaths) {
  Outcome outcome = run({"--trace", "-"}, script(kTile));
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out, HasSubstr("\n  tile_using_for  line 4, "));
  EXPECT_THAT(outcome.out, HasSubstr("    | consumes %mm = 1 op: linalg.matmul\n"
                                     "    | makes    %tile = 1 op: linalg.matmul\n"
                                     "    | makes    %loop = 1 op: scf.for\n"));
  EXPECT_THAT(outcome.out, HasSubstr("| kills    %mm\n"));
  EXPECT_THAT(outcome.out, HasSubstr("\nApplied: 3 steps"));
}

TEST_F(Trace, MarksAStepThatChangesNothing) {
  const std::string text = script(kTile + "transform.apply_cse to %loop : !op\n");
  EXPECT_THAT(run({"--trace", "-"}, text).out,
              HasSubstr("| reads    %loop = 1 op: scf.for\n    | changes  nothing\n"));
  json steps = run({"--trace", "-", "--format=json"}, text).json()["runs"][0]["steps"];
  EXPECT_EQ(steps[2]["changedPayload"], true);
  EXPECT_EQ(steps[3]["changedPayload"], false);
}

TEST_F(Trace, JsonKeepsTheStepsBeforeAFailure) {
  Outcome outcome = run({"--trace", "-", "--format=json"}, script(kStale));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("[use-after-consume]"));
  json trace = outcome.json()["runs"][0];
  EXPECT_EQ(trace["status"], "failed");
  json tile = trace["steps"][2];
  EXPECT_EQ(tile["opName"], "transform.structured.tile_using_for");
  EXPECT_EQ(tile["parent"], trace["steps"][0]["id"]);
  EXPECT_EQ(tile["location"]["range"]["start"]["line"], 4);
  EXPECT_EQ(tile["holdings"][0]["items"][0]["opName"], "linalg.matmul");
  EXPECT_EQ(tile["killed"][0]["name"], "%mm");
}

} // namespace
} // namespace tlsp::test
