// What the reports say of scripts that were run, and of those that were not.

#include "test/cli/Tool.h"
#include "test/support/Misbehaviour.h"

namespace tlsp::test {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

const std::string kOtherDriver = "// RUN: acme-opt %s --transform-interpreter\n";
const std::string kUnknownOp = "    transform.acme.prefetch %root : !op\n";
const std::string kBreakPayload =
    R"(    %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    transform.structured.tile_using_for %mm tile_sizes [-8] : (!op) -> (!op, !op)
)";

std::string renamed(std::string text, const std::string &entry) {
  constexpr std::string_view kMain = "__transform_main";
  return text.replace(text.find(kMain), kMain.size(), entry);
}

class Runs : public Tool {
protected:
  json report(const std::string &text, std::vector<std::string> options = {}) {
    folder.write("a.mlir", text);
    options.insert(options.end(), {"--check", "--format=json", "a.mlir"});
    return run(std::move(options)).json()["files"][0];
  }

  /// Each as "3 error rule".
  static std::vector<std::string> problems(const json &file) {
    std::vector<std::string> found;
    for (const json &one : file["diagnostics"])
      if (one["severity"] == "error" || one["severity"] == "warning")
        found.push_back(one["range"]["start"]["line"].dump() + " " +
                        one["severity"].get<std::string>() + " " + one["rule"].get<std::string>());
    return found;
  }
};

TEST_F(Runs, TheSummaryCountsThemAndGivesTheReasons) {
  folder.write("a.mlir",
               script(kTile) + "// -----\n" + script(kStale) + "// -----\n" + kMatmulPayload);
  folder.write("b.mlir", script(kUnknownOp));
  folder.write("c.mlir", script("", ""));
  EXPECT_THAT(run({"--check", "a.mlir", "b.mlir", "c.mlir"}).out,
              AllOf(HasSubstr("\n4 scripts: 2 ran, 1 stopped early, 1 not run.\n"),
                    HasSubstr("\n  b.mlir:3: line 3 uses transform.acme.prefetch, which we do not "
                              "know; to run past"),
                    HasSubstr("\n  c.mlir:2: there is no payload; to run the script, add `// "
                              "transform-lsp: payload=FILE`\n")));
  EXPECT_THAT(run({"--check", "--static", "a.mlir"}).out,
              HasSubstr("2 scripts, not run because of --static"));
}

TEST_F(Runs, OneStandsForManyWithTheSameObstacle) {
  for (int index = 0; index < 12; ++index)
    folder.write("many/" + std::to_string(index) + ".mlir", script("", ""));
  EXPECT_THAT(run({"--check", "many"}).out, AllOf(HasSubstr("`\n    and 11 more with no payload\n"),
                                                  Not(HasSubstr("many/1.mlir"))));
}

TEST_F(Runs, JsonAndSarifListThem) {
  json runs =
      report(script(kTile) + "// -----\n" + kMatmulPayload + "// -----\n" + script("", ""))["runs"];
  ASSERT_EQ(runs.size(), 2U);
  EXPECT_EQ(runs[0]["status"], "applied");
  EXPECT_EQ(runs[0]["engine"], "built-in");
  EXPECT_EQ(runs[0]["range"]["start"]["line"], 1);
  EXPECT_EQ(runs[1]["status"], "unavailable");
  EXPECT_THAT(runs[1]["reason"].get<std::string>(), HasSubstr("no payload"));
  json artifact = run({"--check", "--format=sarif", "a.mlir"}).json()["runs"][0]["artifacts"][0];
  EXPECT_EQ(artifact["location"]["uri"], "a.mlir");
  EXPECT_EQ(artifact["properties"]["runs"], runs);
}

TEST_F(Runs, RequireRunFailsAScriptThatDidNotRunToItsEnd) {
  for (const auto &[text, status] : std::vector<std::pair<std::string, int>>{
           {script(kTile), 0},
           {kMatmulPayload, 0},
           {script("", ""), 1},
           {script(kUnknownOp), 1},
           {"// transform-lsp: ignore-file=not-run\n" + script("", ""), 0}}) {
    folder.write("a.mlir", text);
    EXPECT_EQ(run({"--check", "a.mlir"}).status, 0) << text;
    EXPECT_EQ(run({"--check", "a.mlir", "--require-run"}).status, status) << text;
  }
}

TEST_F(Runs, TheFixOfEachReasonMakesTheScriptRun) {
  folder.write("my lib.mlir", renamed(script("", ""), "helper"));
  const std::string unregistered = kMatmulPayload + "\"acme.op\"() : () -> ()\n";
  for (const std::string &text :
       {kOtherDriver + script(kTile), renamed(script(kTile), "schedule"),
        script(kTile, unregistered),
        kOtherDriver + renamed(script(kTile, unregistered), "schedule"),
        script("    transform.include @helper failures(propagate) (%root) : (!op) -> ()\n")}) {
    ASSERT_EQ(report(text)["runs"][0]["status"], "unavailable") << text;
    run({"--fix", "--unsafe-fixes", "--require-run", "a.mlir"});
    EXPECT_EQ(report(contents("a.mlir"))["runs"][0]["status"], "applied") << contents("a.mlir");
  }
}

TEST_F(Runs, TheNextStepTakesInEveryObstacle) {
  auto reason = [&](const std::string &text) {
    return report(text)["runs"][0]["reason"].get<std::string>();
  };
  EXPECT_THAT(reason(kOtherDriver + script("", "")),
              AllOf(HasSubstr("payload=FILE`"), Not(HasSubstr("run=true"))));
  EXPECT_THAT(reason(renamed(script(kTile + "\n" + kUnknownOp, ""), "go")),
              HasSubstr("up to line 5, add `// transform-lsp: entry-point=go payload=FILE`"));
  EXPECT_THAT(reason("// transform-lsp: run=false\n" + script("", "")),
              HasSubstr("remove the setting"));
  EXPECT_THAT(reason(script("", "acme.op\n")), HasSubstr("--driver"));
}

TEST_F(Runs, SettingsThatAskForARunThatCannotHappenAreErrors) {
  folder.write("model.mlir", kMatmulPayload);
  for (const auto &[settings, text] : std::vector<std::pair<std::string, std::string>>{
           {"run=true", script("", "")},
           {"payload=model.mlir", renamed(script("", ""), "other")},
           {"root-tag=none", script("")},
           {"passes-before=no-such-pass", script("")}})
    EXPECT_THAT(problems(report("// transform-lsp: " + settings + "\n" + text)),
                testing::ElementsAre(testing::EndsWith("error bad-settings")))
        << settings;
}

TEST_F(Runs, BindGivesTheTrailingArguments) {
  folder.write("a.mlir", script("", kMatmulPayload, R"(
  transform.named_sequence @go(%root: !op {transform.readonly}, %mm: !op {transform.consumed},
                               %size: !param {transform.readonly}) {
    transform.structured.tile_using_for %mm tile_sizes [%size] : (!op, !param) -> (!op, !op)
    transform.yield
  }
)"));
  const std::string expected =
      runMlirOpt(
          {"a.mlir",
           "--transform-interpreter=entry-point=go debug-bind-trailing-args=linalg.matmul,#8"})
          .out;
  ASSERT_THAT(expected, HasSubstr("scf.for"));
  EXPECT_EQ(
      run({"--preview", "a.mlir", "--entry-point=go", "--bind", "linalg.matmul", "--bind=#8"}).out,
      expected);
  EXPECT_THAT(run({"--check", "a.mlir", "--entry-point=go", "--bind=linalg.matmul"}).out,
              HasSubstr("add `// transform-lsp: bind=WHAT`"));
}

TEST_F(Runs, GenericFormAndBytecodeGiveWhatTheTextGives) {
  for (const char *name :
       {"examples/mlp.mlir", "examples/stale-handle.mlir", "test/cases/stale-second-iteration.mlir",
        "test/cases/split-count.mlir", "test/cases/clean-matched-again.mlir"}) {
    SCOPED_TRACE(name);
    auto verdict = [&](const std::string &path) {
      json file = run({"--check", "--format=json", path}).json()["files"][0];
      std::vector<json> found{file["runs"].at(0)["status"]};
      for (const json &one : file["diagnostics"])
        found.push_back({one["severity"], one["rule"]});
      return found;
    };
    const std::string path = sourcePath(name);
    ASSERT_EQ(runMlirOpt({path, "--mlir-print-op-generic", "-o", "generic.mlir"}).status, 0);
    ASSERT_EQ(runMlirOpt({path, "--emit-bytecode", "-o", "script.mlirbc"}).status, 0);
    EXPECT_EQ(verdict("generic.mlir"), verdict(path));
    EXPECT_EQ(verdict("script.mlirbc"), verdict(path));
    EXPECT_EQ(run({"--preview", "script.mlirbc"}).out,
              runMlirOpt({"script.mlirbc", "--transform-interpreter"}).out);
  }
}

TEST_F(Runs, APreviewOfASplitPayloadIsMlirOpts) {
  folder.write("a.mlir", script(kTile, ""));
  folder.write("p.mlir", kMatmulPayload + "// -----\nfunc.func private @g()\n" + kMatmulPayload);
  const std::string expected =
      runMlirOpt({"p.mlir", "--split-input-file",
                  "--transform-preload-library=transform-library-paths=a.mlir",
                  "--transform-interpreter"})
          .out;
  ASSERT_THAT(expected, HasSubstr("// -----"));
  EXPECT_EQ(run({"--preview", "a.mlir", "--payload=p.mlir"}).out, expected);
}

TEST_F(Runs, APreviewGivesTheWarningsAndSaysIfItDoesNotVerify) {
  folder.write(
      "a.mlir",
      script(
          R"(    %none = transform.structured.match ops{["linalg.generic"]} in %root : (!op) -> !op
)"));
  Outcome warned = run({"--preview", "a.mlir"});
  EXPECT_EQ(warned.status, 0);
  EXPECT_THAT(warned.err, HasSubstr("[empty-handle]"));

  folder.write("a.mlir", script(kBreakPayload));
  EXPECT_EQ(run({"--preview", "a.mlir", "--line=3"}).err, "");
  Outcome invalid = run({"--preview", "a.mlir", "--line=4"});
  EXPECT_THAT(invalid.out, HasSubstr("scf.for"));
  EXPECT_THAT(invalid.err, HasSubstr("the payload after a.mlir:4 does not verify: expected sizes"));
}

TEST_F(Runs, TheStepThatLeftInvalidIrIsBlamedForWhatFollows) {
  const std::string pass =
      R"(    %f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_registered_pass "symbol-privatize" to %f : (!op) -> !op
)";
  const std::vector<std::string> options{"--load-pass-plugin", misbehavingPlugin(), "--timeout=1"};
  for (const auto &[later, rule] : std::vector<std::pair<std::string, std::string>>{
           {pass, "step-failed"}, {misbehave("crash"), "crash"}, {misbehave("spin"), "timeout"}}) {
    EXPECT_THAT(problems(report(script(kBreakPayload + later), options)),
                testing::ElementsAre("4 error invalid-payload", "6 warning " + rule));
  }
  EXPECT_THAT(problems(report(script(kTile + "\n" + misbehave("crash")), options)),
              testing::ElementsAre("6 error crash"));
}

TEST_F(Runs, NothingIsMissingWhereNothingRan) {
  const std::string text =
      "// RUN: mlir-opt %s --transform-interpreter --verify-diagnostics\n" + script(R"(
    %f = transform.get_parent_op %root <deduplicate> : (!op) -> !op
    // expected-remark @below {{never}}
    transform.print
)");
  json file = report(text);
  EXPECT_THAT(problems(file), testing::ElementsAre("4 error syntax-error"));
  EXPECT_THAT(file["diagnostics"][0]["message"].get<std::string>(), HasSubstr("newer MLIR"));
}

TEST_F(Runs, AFileThatIsCutShortAnywhereInItsLastOpFails) {
  for (const std::string &text :
       {kMatmulPayload, std::string("acme.func @f(%a: f32) {\n  acme.use %a [1, 2]\n}")})
    for (std::size_t size = text.find('(') + 1; size < text.rfind('}'); size += 23) {
      // A function's header is a whole declaration.
      if (size > text.find(')') && size <= text.find('{'))
        continue;
      folder.write("a.mlir", script("", "") + text.substr(0, size));
      EXPECT_EQ(run({"--check", "--static", "a.mlir"}).status, 1) << text.substr(0, size);
    }
}

} // namespace
} // namespace tlsp::test
