// What test/numbers cannot show with marks: the report, the settings, the limits and the sandbox.

#include "test/cli/Tool.h"

#include <regex>
#include <sys/syscall.h>

namespace tlsp::test {
namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

/// `@f`, from an `f32` `%x` to `%y`.
std::string scalarFunction(const std::string &body) {
  return "func.func @f(%x: f32) -> f32 {\n" + body + "\nfunc.return %y : f32\n}\n";
}

std::string scaledBy(const std::string &factor) {
  return scalarFunction("%c = arith.constant " + factor + " : f32\n%y = arith.mulf %x, %c : f32");
}

/// A payload that is `forms[0]`, and a script with one step for each later form. The step that
/// makes `forms[n]` ends in the comment `// step n`.
std::string becoming(const std::vector<std::string> &forms) {
  auto moduleOf = [](const std::string &text, const std::string &attributes = "") {
    return "builtin.module " + attributes + "{\n" + text + "}\n";
  };
  std::string body = "%m0 = transform.structured.match attributes {test.payload} in %root : (!op) "
                     "-> !op\n";
  for (std::size_t index = 1; index < forms.size(); ++index)
    body += "%m" + std::to_string(index) + " = transform.structured.replace %m" +
            std::to_string(index - 1) + " { // step " + std::to_string(index) + "\n" +
            moduleOf(forms[index]) + "} : (!op) -> !op\n";
  return script(body, moduleOf(forms.front(), "attributes {test.payload} "));
}

class Verify : public Tool {
protected:
  json verify(const std::string &text, std::vector<std::string> flags = {}) {
    folder.write("a.mlir", text);
    flags.insert(flags.begin(), {"--check", "--verify", "--format=json", "a.mlir"});
    file = run(flags).json()["files"][0];
    const json &verified = file["runs"][0]["verified"];
    EXPECT_EQ(verified.size(), 1U) << file.dump(1);
    return verified.at(0);
  }

  /// "same", or the status with its reason.
  std::string verdict(const std::string &text, std::vector<std::string> flags = {}) {
    json function = verify(text, std::move(flags));
    std::string reason = function["reason"];
    return function["status"].get<std::string>() + (reason.empty() ? "" : ": " + reason);
  }

  /// The lines that `changed-result` is on.
  std::vector<std::string> blamed() const {
    SourceFile source("", contents("a.mlir"));
    std::vector<std::string> lines;
    for (const json &diagnostic : file["diagnostics"])
      if (diagnostic["rule"] == "changed-result")
        lines.emplace_back(
            source.slice(source.lineRange(diagnostic["range"]["start"]["line"].get<int>() - 1)));
    return lines;
  }

  json file;
};

TEST_F(Verify, NothingIsExecutedUnlessTheCommandLineAsks) {
  folder.write(".transform-lsp.json", R"({"version": 1, "verify": true})");
  folder.write("a.mlir", "// transform-lsp: verify=true seed=2\n"
                         "// RUN: mlir-opt %s --transform-interpreter --verify\n" +
                             becoming({scaledBy("2.0"), scaledBy("3.0")}));
  Outcome outcome = run({"--check", "--format=json", "a.mlir"});
  EXPECT_THAT(outcome.out, Not(HasSubstr("changed-result")));
  EXPECT_FALSE(outcome.json()["files"][0]["runs"][0].contains("verified"));
  EXPECT_THAT(run({"--check", "--verify", "a.mlir"}).out, HasSubstr("[changed-result]"));
}

TEST_F(Verify, OptionsNeedIt) {
  folder.write("a.mlir", script(kTile));
  EXPECT_THAT(run({"--check", "--seed=2", "a.mlir"}).err, HasSubstr("--seed goes with --verify"));
  EXPECT_THAT(run({"--verify", "--static", "a.mlir"}).err, HasSubstr("not both"));
  EXPECT_THAT(run({"--verify", "--sizes=4x4", "a.mlir"}).err,
              HasSubstr("--sizes needs whole numbers"));
  EXPECT_THAT(run({"--verify", "--rtol=-1", "a.mlir"}).err, HasSubstr("--rtol needs a number"));
}

TEST_F(Verify, TheSummaryNamesWhatWasSkipped) {
  Outcome outcome = run({"--check", "--verify", sourcePath("examples/mlp.mlir")});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out, HasSubstr("2 changed functions: 1 same, 0 different, 1 skipped.\n"));
  EXPECT_THAT(outcome.out, HasSubstr(": @main is skipped: it prints, with vector.print\n"));
  folder.write("a.mlir", script(""));
  EXPECT_THAT(run({"--verify", "a.mlir"}).out, HasSubstr("Nothing was executed"));
}

TEST_F(Verify, WhatCannotBeExecutedIsSkipped) {
  auto after = [&](const std::string &form) { return verdict(becoming({scaledBy("2.0"), form})); };
  EXPECT_EQ(after(scalarFunction("gpu.barrier\n%y = arith.addf %x, %x : f32")),
            "skipped: once transformed, it holds gpu.barrier, which needs a GPU");
  EXPECT_EQ(after("func.func private @system(f32) -> f32\n" +
                  scalarFunction("%y = func.call @system(%x) : (f32) -> f32")),
            "skipped: once transformed, it calls the external function @system");
  EXPECT_EQ(after("func.func @f(%x: f32, %more: f32) -> f32 {\nfunc.return %x : f32\n}\n"),
            "skipped: the script has changed its arguments or results");
  EXPECT_EQ(after("func.func @f(%x: i32) -> i32 {\nfunc.return %x : i32\n}\n"),
            "skipped: the script has changed the types of its arguments");
  EXPECT_EQ(after(""), "skipped: once transformed, it is gone, or has another name");

  EXPECT_EQ(verdict(script(kTile)), "same");
  EXPECT_THAT(verdict(std::regex_replace(script(kTile), std::regex("(64|32)x"), "8192x")),
              HasSubstr("skipped: it is too large: 1.1e+12 operations"));
}

TEST_F(Verify, ResultsWithoutAValueAreNotCompared) {
  auto reading = [](const std::string &fill) {
    return "func.func @f(%x: f32) -> tensor<2xf32> {\n%c0 = arith.constant 0 : index\n"
           "%rest = " +
           fill +
           " : tensor<2xf32>\n"
           "%y = tensor.insert %x into %rest[%c0] : tensor<2xf32>\n"
           "func.return %y : tensor<2xf32>\n}\n";
  };
  std::string uninitialised = reading("tensor.empty()");
  std::string filled = reading("arith.constant dense<7.0>");
  EXPECT_EQ(verdict(becoming({uninitialised, filled})), "same");
  EXPECT_THAT(verdict(becoming({filled, uninitialised})),
              HasSubstr("differs: result 0 at [1] is nan, and was 7; 1 of 2 elements differs"));
  EXPECT_EQ(verdict(becoming({scaledBy("0x7FC00000"), scaledBy("2.0")})),
            "skipped: all that it gives is empty, uninitialised or NaN");

  std::string fromStack = scalarFunction(
      "%buffer = memref.alloca() : memref<f32>\n%y = memref.load %buffer[] : memref<f32>");
  EXPECT_THAT(verdict(becoming({fromStack, scaledBy("2.0")})), HasSubstr("skipped: all that"));
}

TEST_F(Verify, TolerancesAreSettings) {
  std::string close = becoming({scaledBy("1.0e3"), scaledBy("1.00001e3")});
  std::string far = becoming({scaledBy("1.0e3"), scaledBy("1.01e3")});
  EXPECT_EQ(verdict(close), "same");
  EXPECT_THAT(verdict(close, {"--rtol=0"}), HasSubstr("differs"));
  EXPECT_THAT(verdict(far), HasSubstr("differs"));
  EXPECT_EQ(verdict(far + "// transform-lsp: rtol=0.02\n"), "same");
  folder.write(".transform-lsp.json", R"({"version": 1, "atol": 25})");
  EXPECT_EQ(verdict(far), "same");
  EXPECT_THAT(verdict(far, {"--atol=1"}), HasSubstr("differs"));
}

TEST_F(Verify, TheSizesAndSeedOfAReportShowItAgain) {
  std::string text =
      std::regex_replace(readFile(sourcePath("test/numbers/wrong-tile-softmax-axis.mlir")),
                         std::regex("2x4x"), "?x?x");
  text = std::regex_replace(text, std::regex(R"(%empty = .*)"), "");
  text = std::regex_replace(text, std::regex(R"(\(%x: (tensor<\?x\?xf32>))"), "$&, %empty: $1");
  std::string guessed = verdict(text, {"--seed=5"});
  EXPECT_THAT(guessed, HasSubstr("(mixed inputs, sizes 13,13,13,13, seed 5)"));
  EXPECT_EQ(verdict(text, {"--seed=5", "--sizes=scores:13,13,13,13"}), guessed);
  EXPECT_NE(verdict(text).substr(0, 60), guessed.substr(0, 60));
  // One tile holds a whole row of this.
  EXPECT_EQ(verdict(text, {"--sizes=9,2,9,2"}), "same");
  EXPECT_EQ(verdict(text, {"--sizes=9,2"}),
            "skipped: it takes 4 dynamic sizes, and the sizes setting gives 2");
  EXPECT_THAT(verdict(text, {"--sizes=9,2,8,2"}),
              HasSubstr("skipped: no valid inputs were found: before the script it has sizes"));
  EXPECT_THAT(verdict(text, {"--sizes=2000000000"}), HasSubstr("too large for the memory limit"));
}

TEST_F(Verify, AFailureThatOnlyTheTransformedCodeHasIsADifference) {
  auto after = [&](const std::string &body) {
    return verdict(becoming({scaledBy("2.0"), body}), {"--timeout=1"});
  };
  EXPECT_THAT(after("func.func @f(%x: f32) -> f32 {\ncf.br ^again\n^again:\ncf.br ^again\n}\n"),
              HasSubstr("differs: it does not end within 1 s"));
  EXPECT_THAT(after(scalarFunction("%y = func.call @f(%x) : (f32) -> f32")),
              HasSubstr("differs: it overflows its stack"));
  EXPECT_THAT(after(scalarFunction("%c1 = arith.constant 1 : index\n"
                                   "%b = memref.alloc() : memref<4xf32>\n"
                                   "%v = vector.load %b[%c1] : memref<4xf32>, vector<4xf32>\n"
                                   "%y = vector.reduction <add>, %v : vector<4xf32> into f32")),
              HasSubstr("differs: it accesses memory out of bounds ("));
  EXPECT_THAT(after(scalarFunction("%b = memref.alloc() : memref<4xf32>\n"
                                   "memref.dealloc %b : memref<4xf32>\n"
                                   "memref.dealloc %b : memref<4xf32>\n"
                                   "%y = arith.addf %x, %x : f32")),
              HasSubstr("differs: it frees a buffer twice"));
  EXPECT_THAT(blamed(), ElementsAre(HasSubstr("// step 1")));
}

TEST_F(Verify, BisectingTakesFewExecutions) {
  for (unsigned culprit : {1, 23, 64}) {
    std::vector<std::string> forms;
    for (unsigned step = 0; step <= 64; ++step)
      forms.push_back(scalarFunction("%unused = arith.constant " + std::to_string(step) +
                                     " : i32\n%y = arith." + (step < culprit ? "addf" : "subf") +
                                     " %x, %x : f32"));
    json function = verify(becoming(forms));
    EXPECT_THAT(blamed(), ElementsAre(testing::EndsWith("// step " + std::to_string(culprit))));
    // The whole script, and 7 halvings of its steps.
    EXPECT_LE(function["executions"], 8);
  }
}

TEST_F(Verify, StepsThatCannotBeExecutedWidenTheAnswer) {
  auto onGpu = [](const std::string &factor) {
    return std::regex_replace(scaledBy(factor), std::regex("%c ="), "gpu.barrier\n$&");
  };
  std::string doubled = scalarFunction("%y = arith.addf %x, %x : f32");
  verify(becoming(
      {scaledBy("2.0"), doubled, onGpu("2.0"), onGpu("3.0"), scaledBy("3.0"), scaledBy("4.0")}));
  EXPECT_THAT(blamed(), ElementsAre(HasSubstr("// step 4")));
  const json &finding = file["diagnostics"][0];
  EXPECT_THAT(finding["message"].get<std::string>(),
              HasSubstr("replace or one of the 2 steps before it changes what @f computes"));
  EXPECT_THAT(finding["related"][0]["message"].get<std::string>(), HasSubstr("needs a GPU"));

  // Away from the culprit, they do not.
  verify(becoming(
      {scaledBy("2.0"), onGpu("2.0"), onGpu("2.5"), onGpu("2.0"), doubled, scaledBy("3.0")}));
  EXPECT_THAT(blamed(), ElementsAre(HasSubstr("// step 5")));
  EXPECT_THAT(file["diagnostics"][0]["message"].get<std::string>(), Not(HasSubstr("before it")));
}

TEST_F(Verify, EachSectionOfASplitPayloadIsExecuted) {
  std::string text = readFile(sourcePath("test/numbers/wrong-tile-softmax-axis.mlir"));
  std::size_t scriptStart = text.find("module attributes");
  std::string payload = text.substr(0, scriptStart);
  folder.write("payload.mlir",
               std::regex_replace(payload, std::regex("2x4x"), "2x2x") + "// -----\n" + payload);
  folder.write("a.mlir", "// RUN: mlir-opt %S/payload.mlir --split-input-file "
                         "--transform-preload-library=transform-library-paths=%s "
                         "--transform-interpreter\n" +
                             text.substr(scriptStart));
  file = run({"--verify", "--format=json", "a.mlir"}).json()["files"][0];
  ASSERT_EQ(file["runs"][0]["verified"].size(), 2U) << file.dump(1);
  EXPECT_EQ(file["runs"][0]["verified"][0]["status"], "same");
  EXPECT_THAT(blamed(), ElementsAre(HasSubstr("tile_using_for")));
}

TEST_F(Verify, ADriversPayloadsAreExecutedIfWeHaveTheirDialects) {
  std::string wrong = readFile(sourcePath("test/numbers/wrong-in-a-callee-in-a-loop.mlir"));
  std::string builtIn = verdict(wrong);
  EXPECT_EQ(verdict(wrong, {"--driver", TLSP_MLIR_OPT}), builtIn);
  EXPECT_THAT(blamed(), ElementsAre(HasSubstr("// want: error changed-result")));

  std::string foreign = std::regex_replace(script(kTile), std::regex("\n *return"),
                                           "\ntest.format_optional_unit_attribute is_optional$&");
  EXPECT_THAT(
      verdict(foreign, {"--driver", TLSP_MLIR_OPT}),
      HasSubstr(
          "skipped: its payload cannot be read without the driver: Dialect `test' not found"));
  EXPECT_EQ(file["runs"][0]["verified"][0]["function"], "layer");
}

#if defined(__x86_64__)
TEST_F(Verify, ExecutedCodeCannotOpenAFile) {
  // It gives 1 if it could open the file for reading, and else 0.
  std::string opening =
      "llvm.mlir.global internal constant @path(\"" + folder.write("secret", "x").string() +
      "\\00\")\n" +
      scalarFunction("%path = llvm.mlir.addressof @path : !llvm.ptr\n"
                     "%zero = llvm.mlir.constant(0 : i64) : i64\n"
                     "%call = llvm.mlir.constant(" +
                     std::to_string(SYS_open) +
                     " : i64) : i64\n"
                     "%fd = llvm.inline_asm has_side_effects \"syscall\", "
                     "\"={rax},{rax},{rdi},{rsi},~{rcx},~{r11},~{memory}\" %call, %path, %zero "
                     ": (i64, !llvm.ptr, i64) -> i64\n"
                     "%opened = arith.cmpi sge, %fd, %zero : i64\n"
                     "%y = arith.uitofp %opened : i1 to f32");
  std::string text = becoming({scalarFunction("%y = arith.constant 0.0 : f32"), opening});
  EXPECT_EQ(verdict(text), "same");
  EXPECT_THAT(verdict(text, {"--no-sandbox"}), HasSubstr("result 0 is 1, and was 0"));
}
#endif

class Reproducers : public Verify, public testing::WithParamInterface<std::string> {};

TEST_P(Reproducers, ShowTheSameUnderMlirRunner) {
  std::string reason = verify(readFile(sourcePath("test/numbers/" + GetParam() + ".mlir")),
                              {"--reproducer=out"})["reason"];
  std::filesystem::directory_iterator written(folder.path() / "out");
  Outcome ran =
      capture({TLSP_MLIR_RUNNER, written->path(), "-e", "main", "-entry-point-result=void"}, "");
  std::smatch values;
  if (std::regex_search(reason, values, std::regex("is (\\S+), and was ([^; ]+)"))) {
    EXPECT_EQ(ran.out, "before: " + values[2].str() + "\nafter: " + values[1].str() + "\n")
        << ran.err;
  } else {
    EXPECT_THAT(ran.out,
                testing::MatchesRegex("before: returned\ncheck .* out of bounds in memref.load\n"))
        << ran.err;
    EXPECT_NE(ran.status, 0);
  }
}

INSTANTIATE_TEST_SUITE_P(, Reproducers,
                         testing::Values("wrong-before-lowering", "wrong-given-sizes-exceed-vector",
                                         "wrong-hoist-past-alias", "wrong-jam-skewed-dependence",
                                         "wrong-pad-zero-into-min", "wrong-race-in-forall",
                                         "wrong-reads-past-a-partial-tile",
                                         "wrong-split-reduction-index", "wrong-tile-floordiv-map"),
                         [](const auto &info) {
                           return std::regex_replace(info.param, std::regex("-"), "_");
                         });

} // namespace
} // namespace tlsp::test
