// Each file is a lit test. `--check` must pass it exactly if lit does.

#include "test/cli/Tool.h"

namespace tlsp::test {
namespace {

const std::string kOpt = "mlir-opt %s --transform-interpreter";
const std::string kVerify = kOpt + " --verify-diagnostics";
const std::string kMatch =
    R"(    %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
)";
const std::string kSplitInTwo = "    transform.split_handle %mm : (!op) -> (!op, !op)\n";
const std::string kRemark = R"(    %n = transform.num_associations %mm : (!op) -> !param
    transform.debug.emit_param_as_remark %n : !param
)";

/// The second entry point fails.
std::string twoEntries() {
  return script(kMatch, kMatmulPayload,
                "transform.named_sequence @failing(%root: !op {transform.readonly}) {\n" + kMatch +
                    kSplitInTwo + "    transform.yield\n  }\n");
}
const std::string kFailing = "--transform-interpreter=entry-point=failing";

std::string inOneModule(const std::string &text) { return "module {\n" + text + "}\n"; }

std::string runLine(const std::string &command) { return "// RUN: " + command + "\n"; }

std::string expecting(const std::string &comments, const std::string &statements) {
  std::size_t last = statements.rfind('\n', statements.size() - 2) + 1;
  return script(kMatch + statements.substr(0, last) + comments + "\n" + statements.substr(last));
}

class Lit : public Tool {
protected:
  using Files = std::vector<std::string>;

  void expectSameVerdicts(const Files &passing, const Files &failing) {
    folder.write("lit.cfg", "import lit.formats\n"
                            "config.name = 'verdicts'\n"
                            "config.suffixes = ['.mlir']\n"
                            "config.test_format = lit.formats.ShTest()\n"
                            "config.environment['PATH'] = '" TLSP_LLVM_TOOLS ":/usr/bin:/bin'\n");
    std::map<std::string, bool> passes;
    for (const Files *files : {&passing, &failing})
      for (std::size_t index = 0; index < files->size(); ++index) {
        std::string name = (files == &passing ? "pass" : "fail") + std::to_string(index) + ".mlir";
        folder.write("tests/" + name, (*files)[index]);
        passes[name] = files == &passing;
      }
    const std::string verdicts = capture({TLSP_LIT, "tests", "--verbose", "-j1"}, "").out;
    for (const auto &[name, shouldPass] : passes) {
      SCOPED_TRACE(contents("tests/" + name));
      EXPECT_THAT(verdicts, testing::HasSubstr((shouldPass ? "PASS" : "FAIL") +
                                               (": verdicts :: tests/" + name)));
      Outcome outcome = run({"--check", "tests/" + name});
      EXPECT_EQ(outcome.status, shouldPass ? 0 : 1) << outcome.out;
      if (shouldPass)
        EXPECT_THAT(outcome.out, testing::HasSubstr(" 0 stopped early, 0 not run."));
    }
  }
};

TEST_F(Lit, ReadsItsLinesAsLitDoes) {
  auto with = [](const std::string &lines) { return lines + "\n" + twoEntries(); };
  expectSameVerdicts(
      {with("// RUN: mlir-opt %{s:real} --transform-interpreter"),
       with("// RUN: mlir-opt %{/S:real}%{fs-sep}%{s:basename} --transform-interpreter"),
       with("// RUN: mlir-opt %s %if gpu %{ " + kFailing +
            " %} %else %{ --transform-interpreter %}"),
       with("// RUN: mlir-opt %s %if !gpu && (a || !b) %{ --transform-interpreter %} %else %{ " +
            kFailing + " %}"),
       with(runLine(kOpt) + "// END.\n// RUN: mlir-opt %s " + kFailing),
       with("// RUN: mlir-opt %s --transform-\\\n// RUN:interpreter")},
      {with("// Checked by RUN: mlir-opt %s " + kFailing),
       with("// RUN: mlir-opt %s %if !gpu %{ %if x %{ --cse %} " + kFailing + " %}"),
       with("// END. is not the end here\n// RUN: mlir-opt %/s " + kFailing),
       with("// DEFINE: %{opt} = mlir-opt %{s:real}\n// RUN: %{opt} " + kFailing)});
}

TEST_F(Lit, TellsOptionsFromPassesAndInputs) {
  Files passing;
  Files failing;
  for (const char *options :
       {"--mlir-elide-elementsattrs-if-larger 8", "--mlir-timing-display list", "--threads 1",
        "--stats --color", "--print-pipeline-passes --verify-each",
        "-o %t --emit-bytecode-version 5 --emit-bytecode"}) {
    passing.push_back(runLine("mlir-opt " + std::string(options) + " %s --transform-interpreter") +
                      twoEntries());
    failing.push_back(runLine("mlir-opt " + std::string(options) + " %s " + kFailing) +
                      twoEntries());
  }
  expectSameVerdicts(passing, failing);
}

TEST_F(Lit, SplitsWhereMlirOptDoes) {
  const std::string split = runLine(kOpt + " --split-input-file");
  const std::string whole = script(kMatch);
  const std::string unmatched = script(kMatch + kSplitInTwo, "");
  expectSameVerdicts(
      {split + whole + "// -----\n" + whole, split + whole + "  // ----- // titled\n" + whole,
       split + whole + "// Next: // -----\n" + whole,
       split + kMatmulPayload + "// ----\n" + script(kMatch, ""),
       runLine(kOpt + " --split-input-file=\"// =\"\"===\"") + whole + "// -----\n// ====\n" +
           whole},
      {runLine(kOpt) + whole + "// -----\n" + whole,
       runLine(kOpt) + kMatmulPayload + "// -----\n" + unmatched,
       split + whole + "// ------\n" + whole, split + whole + "// ----- title\n" + whole,
       split + script("// -----\n" + kMatch), split + "// -----\n" + whole,
       split + whole + "// -----\n" + kMatmulPayload});
}

TEST_F(Lit, RunsTheScriptOnEachSectionOfAPayloadFile) {
  const std::string fill = "func.func private @other()\n";
  folder.write("tests/two.in", kMatmulPayload + "// -----\n" + kMatmulPayload);
  folder.write("tests/second-differs.in", kMatmulPayload + "// -----\n" + fill);
  auto on = [](const std::string &payload) {
    return runLine(
               "mlir-opt %S/" + payload +
               " --transform-preload-library=transform-library-paths=%s --transform-interpreter") +
           script(kMatch + "    transform.split_handle %mm {pass_through_empty_handle = false} : "
                           "(!op) -> !op\n",
                  "");
  };
  expectSameVerdicts({on("two.in --split-input-file"), on("second-differs.in")},
                     {on("second-differs.in --split-input-file"), on("two.in")});
}

TEST_F(Lit, FindsTheScriptAsItsToolDoes) {
  folder.write("tests/good.in", script(kMatch, ""));
  folder.write("tests/bad.in", script(kMatch + kSplitInTwo, ""));
  const std::string onRoot = script("    transform.apply_cse to %root : !op\n");
  const std::string sequence =
      expandTypes("transform.sequence failures(propagate) {\n^bb0(%root: !op):\n}\n");
  expectSameVerdicts(
      {runLine("mlir-transform-opt %s") + inOneModule(onRoot),
       runLine("mlir-transform-opt %s --transform %S/good.in") +
           inOneModule(script(kMatch + kSplitInTwo)),
       runLine(kOpt) + script(kMatch, "")},
      {runLine(kOpt) + onRoot,
       runLine("mlir-transform-opt %s --transform=%S/bad.in") + inOneModule(script(kMatch)),
       runLine("mlir-transform-opt %s") + script(kMatch), runLine(kOpt) + kMatmulPayload + sequence,
       runLine(kOpt) + kMatmulPayload, runLine(kOpt + "=entry-point=none") + script(kMatch, ""),
       runLine(kOpt + "=debug-payload-root-tag=none") + script(kMatch),
       runLine(kOpt + "=entry-point=two") +
           script("", kMatmulPayload,
                  "transform.named_sequence @two(%a: !op {transform.readonly}, %b: !op "
                  "{transform.readonly}) { transform.yield }\n")});
}

TEST_F(Lit, FollowsDisableExpensiveChecks) {
  const std::string alias = script(R"(
    %f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    %mm = transform.structured.match ops{["linalg.matmul"]} in %f : (!op) -> !op
    transform.apply_registered_pass "cse" to %f : (!op) -> !op
    transform.annotate %mm "late" : !op
)");
  expectSameVerdicts(
      {runLine(kOpt + "=disable-expensive-checks") + alias,
       runLine("mlir-transform-opt %s --disable-expensive-checks") + inOneModule(alias)},
      {runLine(kOpt) + alias, runLine(kOpt + "=disable-expensive-checks=false") + alias});
}

TEST_F(Lit, ChecksExpectationsAsMlirOptDoes) {
  const std::string remark = "    // expected-remark @below {{1 : i64}}";
  const std::string onlyExpected = runLine(kVerify + "=only-expected");
  const std::string onName =
      script(kMatch + "    transform.debug.emit_remark_at %mm, \"hi\" : !op\n",
             "func.func @f(%t: tensor<2x2xf32>) {\n linalg.matmul ins(%t, %t : tensor<2x2xf32>, "
             "tensor<2x2xf32>) "
             "outs(%t : tensor<2x2xf32>) -> tensor<2x2xf32> loc(\"name\")\n return\n}\n");
  expectSameVerdicts(
      {runLine(kVerify) + expecting(remark, kRemark),
       onlyExpected + script(kMatch + kRemark + kSplitInTwo),
       runLine(kVerify) + "// expected-remark @unknown {{hi}}\n" + onName,
       runLine(kVerify + "=all") +
           expecting("    // expected-error @below {{expected to contain 2}}", kSplitInTwo)},
      {runLine(kVerify) + script(kMatch + kRemark), runLine(kVerify) + onName,
       runLine(kVerify) + expecting(remark + "\n" + remark, kRemark),
       runLine(kVerify) + "// expected-remark @unknown {{1 : i64}}\n" + script(kMatch + kRemark),
       onlyExpected + expecting("    // expected-remark @below {{2 : i64}}", kRemark)});
}

} // namespace
} // namespace tlsp::test
