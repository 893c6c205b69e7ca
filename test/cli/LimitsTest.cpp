#include "core/jobs/Sanitizer.h"
#include "core/project/Policy.h"
#include "test/cli/Tool.h"
#include "test/support/Misbehaviour.h"

#include <fcntl.h>

namespace tlsp::test {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// A limit that did not hold would run into these caps, and end the tool by a signal.
class Limit : public Tool {
protected:
  void SetUp() override {
    limits[RLIMIT_CPU] = 60;
    if (!kUnderAddressSanitizer)
      limits[RLIMIT_AS] = bytesIn(2000);
  }

  /// Each error and warning, as "rule: message".
  std::vector<std::string> check(const std::string &text, std::vector<std::string> options = {}) {
    folder.write("a.mlir", text);
    options.insert(options.end(), {"--check", "--format=json", "a.mlir"});
    last = run(options);
    std::vector<std::string> found;
    json report = last.json();
    for (const json &finding : report["files"][0]["diagnostics"])
      if (finding["severity"] == "error" || finding["severity"] == "warning")
        found.push_back(finding["rule"].get<std::string>() + ": " +
                        finding["message"].get<std::string>());
    return found;
  }

  static std::string repeated(const std::string &text, int times) {
    std::string all;
    for (int count = 0; count < times; ++count)
      all += text;
    return all;
  }

  Outcome last;
};

TEST_F(Limit, FileSize) {
  std::filesystem::resize_file(folder.write("huge.mlir", ""), bytesIn(100000));
  Outcome outcome = run({"--check", "huge.mlir"});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("larger than the limit of 1024 MB (--max-file-size)"));
  EXPECT_THAT(
      check("// transform-lsp: payload=huge.mlir\n" + script(kTile, "")),
      ElementsAre(AllOf(HasSubstr("bad-settings"), HasSubstr("1024 MB (--max-file-size)"))));

  std::string megabyte = "//" + std::string(bytesIn(1) - 2, 'x');
  EXPECT_THAT(check(megabyte, {"--max-file-size=1"}), IsEmpty());
  EXPECT_THAT(run({"--check", "-", "--max-file-size=1"}, megabyte + "x").err,
              HasSubstr("limit of 1 MB"));
}

TEST_F(Limit, InputThatNeverEnds) {
  int endless = open("/dev/zero", O_RDONLY | O_CLOEXEC);
  int out = open(folder.write("out", "").c_str(), O_WRONLY | O_CLOEXEC);
  EXPECT_EQ(waitFor(start({"--check", "-", "--max-file-size=256"}, endless, out, out)), 2);
  EXPECT_THAT(contents("out"), HasSubstr("limit of 256 MB (--max-file-size)"));
  close(endless);
  close(out);
}

TEST_F(Limit, Nesting) {
  auto modules = [](int depth) { return repeated("module {\n", depth) + repeated("}\n", depth); };
  auto refusal = ElementsAre(AllOf(HasSubstr("limit-exceeded"), HasSubstr("1000 (--max-nesting)")));
  EXPECT_THAT(check(modules(1001)), refusal);
  if (!kUnderAddressSanitizer) {
    EXPECT_THAT(check(modules(1000)), IsEmpty());
    EXPECT_THAT(check(modules(1001), {"--max-nesting=1001"}), IsEmpty());
  }

  EXPECT_THAT(check("#s = affine_set<(d0) : (d0 <= 1" + repeated(", d0 <= 1", 2000) + ")>"),
              IsEmpty());

  constexpr int kDeep = 100000;
  EXPECT_THAT(check(modules(kDeep)), refusal);
  EXPECT_THAT(check("#a = " + repeated("[", kDeep) + repeated("]", kDeep)), refusal);
  EXPECT_THAT(check("!t = " + repeated("tuple<", kDeep) + repeated(">", kDeep)), refusal);
  EXPECT_THAT(check("#a = loc" + repeated("(", kDeep)), refusal);
}

TEST_F(Limit, RunTime) {
  EXPECT_THAT(
      check(readFile(sourcePath("test/cases/hang-opposed-patterns.mlir")), {"--timeout=0.2"}),
      ElementsAre(AllOf(HasSubstr("timeout: apply_patterns"),
                        HasSubstr("time limit of 0.2 s (--timeout"))));
}

TEST_F(Limit, JobMemory) {
  if (kUnderAddressSanitizer)
    GTEST_SKIP() << "the sanitizer's allocator cannot be limited";
  EXPECT_THAT(check(script(R"(
    %loop = transform.structured.match ops{["scf.for"]} in %root : (!op) -> !op
    transform.loop.unroll %loop {factor = 100000000} : !op)",
                           R"(
func.func @f(%m: memref<?xindex>, %from: index, %to: index, %step: index) {
  scf.for %i = %from to %to step %step {
    memref.store %i, %m[%i] : memref<?xindex>
  }
  return
})"),
                    {"--memory=64", "--timeout=50"}),
              ElementsAre(AllOf(HasSubstr("limit-exceeded: loop.unroll"),
                                HasSubstr("memory limit of 64 MB (--memory"))));
}

TEST_F(Limit, CapturedOutput) {
  std::string plugin = "--load-pass-plugin=" + misbehavingPlugin();
  auto refusal = [](const std::string &limit) {
    return ElementsAre(AllOf(HasSubstr("limit-exceeded: apply_registered_pass"),
                             HasSubstr("output limit of " + limit + " MB (--max-output)")));
  };
  EXPECT_THAT(check(script(misbehave("print", "2000000000")), {plugin, "--timeout=50"}),
              refusal("256"));

  // What the steps print adds up.
  std::string half = misbehave("print", "512", "first") + misbehave("print", "512", "second");
  EXPECT_THAT(check(script(half), {plugin, "--max-output=1"}), IsEmpty());
  EXPECT_THAT(check(script(half + misbehave("print", "1")), {plugin, "--max-output=1"}),
              refusal("1"));
  EXPECT_THAT(run({"--preview", "a.mlir", plugin, "--max-output=1"}).err,
              HasSubstr("(--max-output)"));
}

TEST_F(Limit, Findings) {
  std::vector<std::string> found = check(repeated("// transform-lsp: timeuot=1\n", 10005));
  EXPECT_EQ(found.size(), 10001U);
  EXPECT_THAT(found.back(), AllOf(HasSubstr("limit-exceeded: 5 more findings"),
                                  HasSubstr("10000 for one file (--max-findings)")));
}

TEST_F(Limit, FindingsThatAreLeftOutDoNotChangeTheVerdict) {
  std::string text = repeated("// transform-lsp: timeuot=1\n", 3) + script(kStale);
  EXPECT_THAT(check(text, {"--max-findings=2"}),
              ElementsAre(HasSubstr("bad-settings"), HasSubstr("limit-exceeded: 2 more findings"),
                          HasSubstr("use-after-consume")));
  EXPECT_EQ(last.status, 1);
  EXPECT_EQ(check(text, {"--max-findings=4"}).size(), 4U);
}

TEST(LimitsPage, StatesEachDefaultBesideItsOption) {
  std::string page = readFile(sourcePath("docs/safety.md"));
  auto inMegabytes = [](std::uint64_t count) { return std::to_string(count) + " MB"; };
  Policy policy;
  Limits run;
  for (const auto &[value, option] : std::vector<std::pair<std::string, std::string>>{
           {inMegabytes(policy.fileMegabytes), "--max-file-size"},
           {std::to_string(policy.nesting), "--max-nesting"},
           {inMegabytes(policy.messageMegabytes), "--max-message-size"},
           {std::to_string(policy.jsonDepth), "--max-json-depth"},
           {std::to_string(static_cast<int>(run.timeoutSeconds)) + " s", "--timeout"},
           {inMegabytes(run.memoryMegabytes), "--memory"},
           {inMegabytes(policy.outputMegabytes), "--max-output"},
           {std::to_string(policy.findings), "--max-findings"}})
    EXPECT_THAT(page, HasSubstr("| " + value + " | `" + option + "`"));
}

} // namespace
} // namespace tlsp::test
