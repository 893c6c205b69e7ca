// Real drivers: this MLIR's `mlir-opt`, which has test ops that we do not link, and MLIR 19's.

#include "core/project/Files.h"
#include "test/cli/Tool.h"
#include "test/support/Processes.h"

#include <csignal>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace tlsp::test {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

constexpr const char *kOwnOps = TLSP_MLIR_OPT;
constexpr const char *kOlder = "mlir-opt-19";

const std::string kFindMatmul =
    R"(    %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
)";

class Driver : public Tool {
protected:
  json report(const std::string &driver, const std::string &text,
              std::vector<std::string> options = {}) {
    folder.write("a.mlir", text);
    options.insert(options.end(), {"--check", "--format=json", "--driver", driver, "a.mlir"});
    Outcome outcome = run(std::move(options));
    EXPECT_THAT(outcome.err, IsEmpty());
    return outcome.json()["files"][0];
  }

  /// Each as "3 error rule: message".
  static std::vector<std::string> findings(const json &file) {
    std::vector<std::string> found;
    for (const json &one : file["diagnostics"])
      found.push_back(one["range"]["start"]["line"].dump() + " " +
                      one["severity"].get<std::string>() + " " + one["rule"].get<std::string>() +
                      ": " + one["message"].get<std::string>());
    return found;
  }

  /// Each step with its place in the tree, and all that both engines know of its definitions.
  json steps(std::vector<std::string> options) {
    options.insert(options.end(), {"--trace", "--format=json", "a.mlir"});
    json found = json::array();
    std::map<json, std::size_t> numbers;
    for (const json trace = run(std::move(options)).json();
         const json &step : trace["runs"][0]["steps"]) {
      numbers[step["id"]] = found.size() + 1;
      json &entry = found.emplace_back(
          json{step["opName"], step["location"], numbers[step["parent"]], step["iteration"]});
      for (const json &held : step["holdings"]) {
        if (held["role"] != "result" && held["role"] != "argument")
          continue;
        entry.push_back({held["name"], held["count"]});
        for (const json &item : held["items"])
          entry.push_back(held["kind"] == "op" ? json{item["opName"], item["types"], item["source"]}
                          : held["kind"] == "value" ? item["types"]
                                                    : item["text"]);
      }
    }
    return found;
  }

  std::string program(const std::string &name, const std::string &commands) {
    std::string path = folder.write(name, "#!/bin/sh\n" + commands + "\n");
    std::filesystem::permissions(path, std::filesystem::perms::owner_all);
    return path;
  }
};

class EachDriver : public Driver, public testing::WithParamInterface<const char *> {
  void SetUp() override {
    if (findProgram(GetParam()).path.empty())
      GTEST_SKIP() << GetParam() << " is not installed";
  }
};

TEST_P(EachDriver, TracesRegionsCallsMatchersValuesAndParametersAsWeDo) {
  std::string payload = kMatmulPayload + "func.func @many() {\n";
  for (int index = 0; index < 30; ++index)
    payload += "  arith.constant " + std::to_string(index) + " : i32\n";
  folder.write("a.mlir", script(kFindMatmul + R"(
    %constants = transform.structured.match ops{["arith.constant"]} in %root : (!op) -> !op
    %count = transform.num_associations %constants : (!op) -> !param
    %result = transform.get_result %mm[0] : (!op) -> !value
    %all = transform.structured.match interface{LinalgOp} in %root : (!op) -> !op
    transform.foreach %all : !op {
    ^bb0(%each: !op):
      transform.include @mark failures(propagate) (%each) : (!op) -> ()
    }
    %fn = transform.get_parent_op %mm {isolated_from_above} : (!op) -> !op
    %again = transform.foreach_match in %fn @is_fill -> @mark : (!op) -> !op
)",
                                payload + "  return\n}\n", R"(
  transform.named_sequence @mark(%op: !op {transform.readonly}) {
    transform.annotate %op "seen" : !op
    transform.yield
  }
  transform.named_sequence @is_fill(%op: !op {transform.readonly}) -> !op {
    %fn = transform.get_parent_op %op {isolated_from_above} : (!op) -> !op
    transform.match.operation_name %op ["linalg.fill"] : !op
    transform.yield %op : !op
  }
)"));
  json ours = steps({});
  ASSERT_GT(ours.size(), 14U);
  EXPECT_EQ(json::diff(ours, steps({"--driver", GetParam()})), json::array());
}

TEST_P(EachDriver, PreviewsTheWholeAsItPrintsItAndAStepWithoutOurProbes) {
  folder.write("a.mlir", script(kTile + "\n    transform.print %tile : !op\n"));
  Outcome direct = capture({"/usr/bin/env", GetParam(), "a.mlir", "--transform-interpreter"}, "");
  ASSERT_THAT(direct.out, HasSubstr("scf.for"));
  EXPECT_EQ(run({"--preview", "a.mlir", "--driver", GetParam()}).out, direct.out);
  EXPECT_THAT(run({"--preview", "a.mlir", "--driver", GetParam(), "--line=3"}).out,
              AllOf(HasSubstr("linalg.matmul"), Not(HasSubstr("scf.for")),
                    Not(HasSubstr("transform.")), Not(HasSubstr("loc("))));
  EXPECT_THAT(run({"--preview", "a.mlir", "--driver", GetParam(), "--line=4", "--diff"}).out,
              testing::ContainsRegex("\n\\+ +%[0-9]+ = scf.for"));
}

TEST_P(EachDriver, BlamesTheStepThatFailsCrashesOrHangs) {
  auto first = [&](const std::string &text) {
    return findings(report(GetParam(), text, {"--timeout=1"})).at(0);
  };
  EXPECT_THAT(
      first(script(kFindMatmul + "    transform.split_handle %mm : (!op) -> (!op, !op)\n")),
      HasSubstr("4 error split-count: split_handle has 2 results, but %mm holds 1 linalg.matmul"));
  EXPECT_THAT(
      first(script(kFindMatmul + "    transform.match.operation_name %mm [\"func.func\"] : !op\n")),
      AllOf(HasSubstr("4 error step-failed"), HasSubstr("wrong operation name")));
  EXPECT_THAT(
      first(script(kFindMatmul + "    transform.split_handle %mm {overflow_result = 0, "
                                 "fail_on_payload_too_small = false} : (!op) -> (!op, !op)\n")),
      AllOf(HasSubstr("4 error crash: split_handle, in mlir-opt"), HasSubstr("crashed (Aborted)")));
  EXPECT_THAT(first(script(
                  R"(    %loop = transform.structured.match ops{["scf.for"]} in %root : (!op) -> !op
    transform.loop.unroll %loop {factor = 1000000000} : !op
)",
                  R"(func.func @f(%zero: index, %n: index, %one: index) {
  scf.for %i = %zero to %n step %one {
    vector.print %i : index
  }
  return
})")),
              testing::ContainsRegex("4 error timeout: loop.unroll, in .*limit of 1 s"));
}

INSTANTIATE_TEST_SUITE_P(, EachDriver, testing::Values(kOwnOps, kOlder),
                         [](const auto &info) { return info.index == 0 ? "OwnOps" : "Older"; });

TEST_F(Driver, WordsAFailureOnALoopOfWhichItKnowsOnlyTheName) {
  const json file =
      report(kOwnOps, script(kTile + "transform.loop.unroll_and_jam %loop {factor = 2} : !op"));
  EXPECT_EQ(file["diagnostics"][0]["message"],
            "loop.unroll_and_jam failed on the scf.for: failed to unroll and jam");
}

TEST_F(Driver, IsTheAuthorityOnSyntax) {
  if (findProgram(kOlder).path.empty())
    GTEST_SKIP() << kOlder << " is not installed";

  const std::string old = script("", R"(func.func @f(%a: tensor<8xf32>, %b: tensor<2x4xf32>) {
  tensor.pack %a inner_dims_pos = [0] inner_tiles = [4] into %b : tensor<8xf32> -> tensor<2x4xf32>
  return
})");
  json accepted = report(kOlder, old);
  EXPECT_THAT(findings(accepted), IsEmpty());
  EXPECT_EQ(accepted["runs"][0]["status"], "applied");
  EXPECT_EQ(accepted["runs"][0]["engine"], kOlder);
  const std::string text = script(kTile) + "// -----\n" + old;
  const std::string line =
      std::to_string(SourceFile("", text).lineOf(text.find("tensor.pack")) + 1);
  for (const std::vector<std::string> &options : {std::vector<std::string>{}, {"--static"}})
    EXPECT_THAT(
        findings(report(kOwnOps, text, options)),
        ElementsAre(line + " error driver-error: mlir-opt: custom op 'tensor.pack' is unknown"));
}

TEST_F(Driver, TeachesWhatItsOpsConsumeWithoutAPayload) {
  auto after = [&](const std::string &statement) {
    return findings(report(
        kOwnOps,
        script(kFindMatmul + statement + "\n    transform.annotate %mm \"late\" : !op\n", "")));
  };
  EXPECT_THAT(after("    transform.test_consume_operand %mm : !op"),
              ElementsAre(HasSubstr("5 error use-after-consume")));
  EXPECT_THAT(
      after("    transform.test_consume_operand %mm, %root : !op, !op"),
      testing::Contains(HasSubstr("2 error driver-error: mlir-opt: argument #0 is consumed")));
  EXPECT_THAT(after("    %copy = transform.test_copy_payload %mm : (!op) -> !op"), IsEmpty());
}

TEST_F(Driver, RulesThatNeedOnlyTheTraceApply) {
  EXPECT_THAT(
      findings(report(
          kOwnOps,
          script(
              R"(    %none = transform.structured.match ops{["linalg.generic"]} in %root : (!op) -> !op
    %found = transform.collect_matching @never in %root : (!op) -> !op
    transform.test_produce_param (7) : !param
    transform.print %none {name = "[[[ IR printer: tlsp_0"} : !op
)",
              kMatmulPayload,
              R"(  transform.named_sequence @never(%op: !op {transform.readonly}) -> !op {
    transform.match.operation_name %op ["scf.while"] : !op
    transform.yield %op : !op
  }
)"))),
      ElementsAre(HasSubstr("7 warning empty-handle"), HasSubstr("8 warning unmatched-matcher"),
                  HasSubstr("10 info script-output: [[[ IR printer: [[[ IR printer: tlsp_0 ]]]")));
}

TEST_F(Driver, ExpectationsExcuseItsErrorsAndAreNotItsToCheck) {
  json file = report(kOwnOps, "// RUN: mlir-opt %s --transform-interpreter --verify-diagnostics\n" +
                                  script(kFindMatmul + R"(
    // expected-error @below {{wrong operation name}}
    transform.match.operation_name %mm ["func.func"] : !op
)") + "// expected-remark @below {{of a later pass}}\n");
  EXPECT_THAT(findings(file), IsEmpty());
  EXPECT_THAT(file["runs"][0]["reason"].get<std::string>(),
              testing::EndsWith(": wrong operation name"));
}

TEST_F(Driver, ALaterPassThatIsLeftOutTakesTheOthersAlong) {
  json file = report(kOwnOps, "// RUN: mlir-opt %s --transform-interpreter "
                              "--transform-preload-library=transform-library-paths=%S/more.mlir "
                              "--transform-interpreter=entry-point=more\n" +
                                  script(kTile));
  EXPECT_EQ(file["runs"][0]["status"], "applied");
}

TEST_F(Driver, AStaleUseIsFoundWhereItsOwnChecksAreOff) {
  json file = report(
      kOwnOps,
      script(kFindMatmul + R"(    %same = transform.cast %mm : !op to !transform.op<"linalg.matmul">
    transform.test_consume_operand %mm : !op
    transform.annotate %same "late" : !transform.op<"linalg.matmul">
)"),
      {"--driver-args=--transform-interpreter=disable-expensive-checks"});
  EXPECT_EQ(file["runs"][0]["status"], "applied");
  EXPECT_THAT(findings(file), ElementsAre(testing::ContainsRegex("^6 .* use-after-consume")));
}

TEST_F(Driver, RunsThePluginThatTheServerHasNotLoaded) {
  const std::string plugin = builtPath("examples/dialect/acme-plugin.so");
  const std::string example = sourcePath("examples/dialect/async-copy.mlir");
  const std::string expected =
      runMlirOpt({example, "--load-dialect-plugin=" + plugin, "--load-pass-plugin=" + plugin,
                  "--transform-interpreter"})
          .out;
  ASSERT_THAT(expected, HasSubstr("acme."));
  const std::string arguments = "--driver-args=--load-dialect-plugin=" + plugin +
                                " --load-pass-plugin=" + plugin +
                                " {payload} --transform-interpreter";
  EXPECT_EQ(run({"--preview", example, "--driver", kOwnOps, arguments}).out, expected);
  EXPECT_THAT(run({"--trace", example, "--driver", kOwnOps, arguments}).out,
              HasSubstr("op: acme."));
}

TEST_F(Driver, CannotWriteAFile) {
  const std::string text =
      script(R"(    %fn = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_registered_pass "snapshot-op-locations" with options = {"filename" = "written"} to %fn : (!op) -> !op
)");
  EXPECT_THAT(findings(report(kOwnOps, text)), ElementsAre(HasSubstr("4 error step-failed")));
  EXPECT_FALSE(std::filesystem::exists(folder.path() / "written"));
  EXPECT_THAT(findings(report(kOwnOps, text, {"--no-sandbox"})), IsEmpty());
  EXPECT_TRUE(std::filesystem::exists(folder.path() / "written"));
}

TEST_F(Driver, MayBeAWrapperThatClosesWhatItInherits) {
  std::string wrapper =
      program("acme-opt", std::string("exec 3<&- 4<&- 5<&- 6<&-\n") + kOwnOps + " \"$@\"\nexit $?");
  EXPECT_EQ(report(wrapper, script(kTile))["runs"][0]["status"], "applied");
}

TEST_F(Driver, AProgramThatIsNoneGetsItsCauseNamed) {
  for (const auto &[commands, cause] : std::vector<std::pair<std::string, std::string>>{
           {"printf 'garbage \\377'",
            "does not act as an *-opt: given an empty module, it prints 'garbage \\FF'"},
           {"echo 'usage: acme' >&2; exit 2", "it prints 'usage: acme'"},
           {"while :; do :; done", "did not finish within the time limit of 0.2 s"},
           {"exec tail -f /dev/null", "waited for something and did not end"},
           {"exec cat /dev/zero", "output limit of 1 MB"},
           {std::string("exec ") + kOwnOps + " \"$1\" \"$2\" --no-such-flag",
            "Unknown command line argument"}}) {
    json file =
        report(program("acme-opt", commands), script(kTile), {"--timeout=0.2", "--max-output=1"});
    EXPECT_THAT(findings(file), ElementsAre(AllOf(HasSubstr(" error "), HasSubstr(cause))));
    EXPECT_NE(file["runs"][0]["status"], "applied");
  }
}

TEST_F(Driver, EndsWithTheToolEvenIfThatIsKilled) {
  folder.write("a.mlir", script(kTile));
  // The driver's child blocks on this pipe, which the test can open only once the child has.
  const std::string gate = folder.path() / "gate";
  ASSERT_EQ(mkfifo(gate.c_str(), 0600), 0);
  const std::string reader = folder.path() / "reader";
  std::filesystem::copy_file("/bin/cat", reader);
  pid_t tool = start(
      {"--check", "a.mlir", "--driver", program("acme-opt", reader + " " + gate + "\nexit 1")}, -1,
      STDERR_FILENO, STDERR_FILENO);
  int held = open(gate.c_str(), O_WRONLY);
  EXPECT_EQ(processesOf(reader).size(), 1U);
  kill(tool, SIGKILL);
  waitFor(tool);
  EXPECT_TRUE(awaitExitOfAll(reader));
  close(held);
}

} // namespace
} // namespace tlsp::test
