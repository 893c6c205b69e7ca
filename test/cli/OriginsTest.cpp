#include "test/cli/Tool.h"

#include <sys/stat.h>

namespace tlsp::test {
namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::MatchesRegex;
using testing::Not;

const std::string kGenerator = R"(def build(root):
    mm = match(root)
    tile(mm)
    annotate(mm)
build(root)
)";

/// A stale use on line 5, with these locations for it, the consumer and the match.
std::string generated(const std::string &use, const std::string &tile = "unknown",
                      const std::string &match = "unknown") {
  std::string body = kStale + " loc(" + use + ")";
  body.insert(body.rfind('\n'), " loc(" + tile + ")");
  body.insert(body.find('\n', 1), " loc(" + match + ")");
  return script(body);
}

class Origins : public Tool {
protected:
  /// The notes of the only finding that lie outside the script, as "s.py:4:4 message".
  std::vector<std::string> originsIn(const std::string &text, const std::string &name = "a.mlir",
                                     const std::string &flag = "--werror") const {
    folder.write(name, text);
    json findings = run({"--check", "--format=json", flag, name}).json()["files"][0]["diagnostics"];
    EXPECT_EQ(findings.size(), 1U) << findings;
    std::vector<std::string> notes;
    for (const json &note : findings.at(0)["related"])
      if (const json &start = note["range"]["start"]; note["path"] != name)
        notes.push_back(note["path"].get<std::string>() + ":" + start["line"].dump() + ":" +
                        start["column"].dump() + " " + note["message"].get<std::string>());
    return notes;
  }
  Outcome check(const std::string &text, const std::string &format = "text") const {
    folder.write("a.mlir", text);
    return run({"--check", "--format", format, "a.mlir"});
  }
};

TEST_F(Origins, EachLinkOfAChainHasOneWithAndWithoutARun) {
  for (const char *flag : {"--static", "--werror"})
    EXPECT_THAT(
        originsIn(generated(R"("s.py":31:4)", R"("s.py":20:4)", R"("s.py":12:4)"), "a.mlir", flag),
        ElementsAre("s.py:31:4 generated from here", "s.py:20:4 %mm is consumed here",
                    "s.py:12:4 %mm is defined here"));
}

TEST_F(Origins, ACallerIsShownOnce) {
  auto called = [](const std::string &line) {
    return R"(callsite("build"("s.py":)" + line + R"(:4) at "<module>"("s.py":5:0)))";
  };
  EXPECT_THAT(originsIn(generated(called("4"), called("3"))),
              ElementsAre("s.py:4:4 generated from here, in build",
                          "s.py:5:1 called from here, in <module>",
                          "s.py:3:4 %mm is consumed here, in build"));
}

TEST_F(Origins, SurviveEachWayThatMlirPrintsThem) {
  folder.write("in.mlir", generated(R"(fused<"m">["n"("s.py":4:4 to :16), unknown])",
                                    R"(callsite("s.py":3:4 at "s.py":5:0))"));
  for (const char *style :
       {"--mlir-print-op-generic", "--mlir-print-local-scope", "--verify-each"}) {
    Outcome printed = runMlirOpt({"in.mlir", "--mlir-print-debuginfo", style});
    EXPECT_THAT(originsIn(printed.out),
                ElementsAre("s.py:4:4 generated from here, in n",
                            MatchesRegex("s.py:3:4 %[0-9] is consumed here"),
                            "s.py:5:1 called from here"))
        << style;
  }
}

TEST_F(Origins, AFailedStepAndAnOpThatDoesNotParseHaveOne) {
  for (const char *op : {"%a, %b = transform.split_handle %tile : (!op) -> (!op, !op)",
                         "transform.annotate %nothing \"a\" : !op"})
    EXPECT_THAT(originsIn(script(kTile + "\n    " + op + " loc(#l)") + "#l = loc(\"s.py\":7:1)\n"),
                ElementsAre("s.py:7:1 generated from here"));
}

TEST_F(Origins, ALibraryHasItsOwn) {
  folder.write("lib/s.py", kGenerator);
  folder.write("lib/lib.mlir", expandTypes(R"(module attributes {transform.with_named_sequence} {
  transform.named_sequence @split(%one: !op {transform.readonly}) {
    %a, %b = transform.split_handle %one : (!op) -> (!op, !op) loc("s.py":4:4)
    transform.yield
  }
})"));
  folder.write("a.mlir",
               script("transform.include @split failures(propagate) (%root) : (!op) -> ()",
                      kMatmulPayload,
                      "transform.named_sequence private @split(!op {transform.readonly})\n"));
  EXPECT_THAT(run({"--check", "a.mlir", "--library=lib"}).out,
              HasSubstr("\nlib/s.py:4:4: note: generated from here\n    4 |     annotate(mm)\n"));
}

TEST_F(Origins, TextUnderlinesWhatTheGeneratorMeans) {
  folder.write("s.py", kGenerator);
  folder.write("s.cpp", "é; tile(mm);\n");
  std::string out = check(generated(R"("s.py":4:4 to :16)", R"("s.cpp":1:5 to :9)")).out;
  EXPECT_THAT(out, HasSubstr("\ns.py:4:4: note: generated from here\n"
                             "    4 |     annotate(mm)\n"
                             "      |     ^~~~~~~~~~~~\n"));
  EXPECT_THAT(out, HasSubstr("\ns.cpp:1:4: note: %mm is consumed here\n"
                             "    1 | é; tile(mm);\n"
                             "      |    ^~~~\n"));
}

TEST_F(Origins, ARelativePathStartsAtTheNearestFolderThatHasIt) {
  const std::string text = generated(R"("gen/s.py":4:4)");
  folder.write("gen/s.py", kGenerator);
  EXPECT_THAT(originsIn(text, "x/out/a.mlir"), ElementsAre("gen/s.py:4:4 generated from here"));
  ScratchFolder elsewhere;
  EXPECT_THAT(run({"--check", elsewhere.write("a.mlir", text)}).out, HasSubstr("annotate(mm)"));
  EXPECT_THAT(run({"--check", "-"}, text).out, HasSubstr("annotate(mm)"));
  folder.write("x/gen/s.py", kGenerator);
  EXPECT_THAT(originsIn(text, "x/out/a.mlir"), ElementsAre("x/gen/s.py:4:4 generated from here"));
}

TEST_F(Origins, TheScriptItselfIsNone) {
  for (const std::string &path : {std::string("./a.mlir"), (folder.path() / "a.mlir").string(),
                                  std::string("/moved/since/a.mlir")}) {
    EXPECT_THAT(originsIn(generated('"' + path + "\":2:2")), IsEmpty());
    EXPECT_THAT(run({"--check", "a.mlir"}).out, Not(HasSubstr("generated from")));
  }
}

TEST_F(Origins, ALineThatCannotBeShownIsStillNamed) {
  ASSERT_EQ(mkfifo((folder.path() / "pipe").c_str(), 0600), 0);
  folder.write("folder/file", "");
  folder.write("short.py", "one\n");
  folder.write("wide.py", "one\n" + std::string(5000, 'x'));
  std::filesystem::resize_file(folder.write("huge.py", "one\ntwo\n"), 17U << 20U);
  for (std::string path : {"missing.py", "pipe", "folder", "short.py", "wide.py", "huge.py",
                           "/dev/zero", "/proc/self/status"}) {
    Outcome outcome = check(generated('"' + path + "\":2:7"));
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.out, HasSubstr("\n" + path + ":2:7: note: generated from here\na.mlir:"));
  }
}

TEST_F(Origins, OnlyTheTextFormatQuotesTheFile) {
  folder.write("s.py", "private \x1b[2J\n");
  const std::string text = generated(R"("s.py":1:0)");
  EXPECT_THAT(check(text).out, HasSubstr("private \uFFFD[2J"));
  for (const char *format : {"json", "sarif", "github"})
    EXPECT_THAT(check(text, format).out, Not(HasSubstr("[2J")));
}

TEST_F(Origins, CiAnnotatesTheFirstFrameInTheWorkingFolder) {
  ScratchFolder installed;
  folder.write("s.py", kGenerator);
  const std::string text = generated("callsite(\"" + installed.write("lib.py", "op()\n").string() +
                                     R"(":1:0 at "s.py":4:4))");
  std::string out = check(text, "github").out;
  EXPECT_THAT(out, testing::StartsWith("::error file=a.mlir,line=5,"));
  EXPECT_THAT(out, HasSubstr("\n::error file=s.py,line=4,endLine=4,col=4,endColumn=4,"
                             "title=use-after-consume::%25mm is used after tile_using_for "
                             "consumed it%0Aa.mlir:5:24: the generated op%0A"));

  json result = check(text, "sarif").json()["runs"][0]["results"][0];
  EXPECT_EQ(result["locations"], json::parse(R"([{"physicalLocation": {
    "artifactLocation": {"uri": "s.py"},
    "region": {"startLine": 4, "startColumn": 4, "endLine": 4, "endColumn": 4}}}])"));
  EXPECT_EQ(result["analysisTarget"]["uri"], "a.mlir");
  EXPECT_EQ(result["relatedLocations"][0]["physicalLocation"]["region"]["startLine"], 5);
}

TEST_F(Origins, SarifStaysInTheScriptIfTheGeneratorIsMissing) {
  json result = check(generated(R"("s.py":4:4)"), "sarif").json()["runs"][0]["results"][0];
  EXPECT_EQ(result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"], "a.mlir");
  EXPECT_EQ(result["relatedLocations"][0]["physicalLocation"]["artifactLocation"]["uri"], "s.py");
}

} // namespace
} // namespace tlsp::test
