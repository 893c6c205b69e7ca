#include "core/project/Files.h"
#include "test/cli/Tool.h"

#include <array>
#include <csignal>
#include <fcntl.h>
#include <pty.h>
#include <regex>
#include <unistd.h>

namespace tlsp::test {
namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;
using Check = Tool;

const std::string kEmptyMatch = R"(
    %c = transform.structured.match ops{["linalg.copy"]} in %root : (!op) -> !op
    transform.annotate %c "seen" : !op)";

/// Each finding as "path:line rule", and a file without any as its path.
std::vector<std::string> listed(const Outcome &outcome) {
  std::vector<std::string> lines;
  for (json report = outcome.json(); const json &file : report["files"]) {
    std::string path = file["path"];
    if (file["diagnostics"].empty())
      lines.push_back(path);
    for (const json &found : file["diagnostics"])
      lines.push_back(path + ":" + found["range"]["start"]["line"].dump() + " " +
                      found["rule"].get<std::string>());
  }
  return lines;
}

TEST_F(Check, ACleanFileGetsASummary) {
  folder.write("a.mlir", script(kTile));
  Outcome outcome = run({"--check", "a.mlir"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.out, "1 script: 1 ran, 0 stopped early, 0 not run.\n"
                         "Checked 1 file: 0 errors, 0 warnings.\n");
  EXPECT_EQ(outcome.err, "");
}

TEST_F(Check, TextUnderlinesTheCulprit) {
  Outcome outcome = run({"--check", "-"}, script(kStale));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out, StartsWith("<stdin>:5:24: error: %mm "));
  EXPECT_THAT(outcome.out,
              HasSubstr(" [use-after-consume]\n"
                        "    5 |     transform.annotate %mm \"late\" : !transform.any_op\n"
                        "      |                        ^~~\n"));
  EXPECT_THAT(outcome.out, HasSubstr("\nChecked 1 file: 1 error, 0 warnings."));
  EXPECT_THAT(outcome.out, Not(HasSubstr("\x1b")));
  EXPECT_THAT(run({"--check", "-", "--color=always"}, script(kStale)).out, HasSubstr("\x1b[1;31m"));
}

TEST_F(Check, TextFromTheFileCannotDriveTheTerminal) {
  std::string text = "\t// transform-lsp: é\x1b[2J\xE9=1\n";
  EXPECT_THAT(run({"--check", "-"}, text).out,
              HasSubstr("    1 |     // transform-lsp: é\uFFFD[2J\uFFFD=1\n"
                        "      |                       ^~~~~~\n"));
  json found = run({"--check", "-", "--format=json"}, text).json()["files"][0]["diagnostics"][0];
  EXPECT_THAT(found["message"].get<std::string>(), HasSubstr("é\x1b[2J\uFFFD"));
  EXPECT_EQ(found["range"], json::parse(R"({"start": {"line": 1, "column": 20},
                                            "end": {"line": 1, "column": 26}})"));
}

TEST_F(Check, ALongLineIsCut) {
  std::string blanks(5000, ' ');
  Outcome outcome = run({"--check", "-"}, "// transform-lsp:" + blanks + "run=no" + blanks);
  EXPECT_THAT(outcome.out, HasSubstr("    1 | ..." + blanks.substr(0, 56) + "run=no"));
  EXPECT_LT(outcome.out.size(), 500U);
}

TEST_F(Check, FoldersAreWalkedInOrder) {
  folder.write("d/z.mlir", script(kTile));
  folder.write("d/sub dir/é.mlir", script(kStale));
  folder.write("d/a.mlir", "");
  folder.write("d/.hidden/b.mlir", script(kStale));
  folder.write("d/notes.txt", "?");
  std::filesystem::create_directory_symlink("..", folder.path() / "d/loop");
  for (const char *jobs : {"-j1", "-j8"})
    EXPECT_THAT(listed(run({"--check", "--format", "json", jobs, "./d/z.mlir", "d"})),
                ElementsAre("./d/z.mlir", "d/a.mlir", "d/sub dir/é.mlir:5 use-after-consume"));
}

TEST_F(Check, AnUnreadablePathDoesNotStopTheOthers) {
  folder.write("a.mlir", script(kStale));
  Outcome outcome = run({"--check", "--format=json", "gone.mlir", "a.mlir"});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_EQ(outcome.err, "transform-lsp: cannot read gone.mlir: No such file or directory\n");
  EXPECT_THAT(listed(outcome), ElementsAre("a.mlir:5 use-after-consume"));
}

TEST_F(Check, AFindingInAnotherFileIsListedThereOnce) {
  folder.write(".transform-lsp.json", "{\"version\": 1,\n\"payloud\": \"x\"}");
  folder.write("a.mlir", "");
  folder.write("b.mlir", "");
  EXPECT_THAT(listed(run({"--check", "--format=json", "a.mlir", "b.mlir"})),
              ElementsAre("a.mlir", "b.mlir", ".transform-lsp.json:2 bad-settings"));
}

TEST_F(Check, WarningsFailOnlyWithWerrorAndStaticDoesNotRun) {
  folder.write("a.mlir", script(kEmptyMatch));
  Outcome outcome = run({"--check", "--format=json", "a.mlir"});
  EXPECT_THAT(listed(outcome), ElementsAre("a.mlir:3 empty-handle"));
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(run({"--check", "--werror", "a.mlir"}).status, 1);
  EXPECT_EQ(run({"--check", "--werror", "--static", "a.mlir"}).status, 0);
}

TEST_F(Check, FilesAsPeopleSaveThemGiveTheSameReport) {
  std::string text = script(kStale + " // é");
  auto report = [&](const std::string &bytes) {
    folder.write("a b.mlir", bytes);
    json found = run({"--check", "--format=json", "a b.mlir"}).json()["files"][0]["diagnostics"];
    for (json &finding : found)
      finding.erase("fixes");
    return found;
  };
  json wanted = report(text);
  ASSERT_EQ(wanted.size(), 1U);
  EXPECT_EQ(report(std::regex_replace(text, std::regex("\n"), "\r\n")), wanted);
  EXPECT_EQ(report(std::regex_replace(text, std::regex("\n"), "\r")), wanted);
  EXPECT_EQ(report(std::regex_replace(text, std::regex("é"), "\xE9")), wanted);
  EXPECT_EQ(report(text.substr(0, text.size() - 1)), wanted);
  for (Encoding encoding : {Encoding::Utf8WithBom, Encoding::Utf16Le, Encoding::Utf16Be})
    EXPECT_EQ(report(encodeText(text, encoding)), wanted);
}

TEST_F(Check, ExpectedDiagnosticsAgreeWithMlirOpt) {
  for (const auto &[expected, status] : {std::pair{"found", 0}, {"lost", 1}}) {
    folder.write("a.mlir", "// RUN: mlir-opt %s -transform-interpreter -verify-diagnostics\n"
                           "// expected-remark @below {{" +
                               std::string(expected) + "}}\nmodule {\n" +
                               script("transform.debug.emit_remark_at %root, \"found\" : !op") +
                               "}\n");
    Outcome outcome = run({"--check", "--format=json", "a.mlir"});
    EXPECT_EQ(outcome.status, status) << outcome.out;
    EXPECT_EQ(runMlirOpt({"a.mlir", "-transform-interpreter", "-verify-diagnostics"}).status,
              status);
    EXPECT_THAT(listed(outcome),
                testing::Contains(status == 0 ? "a.mlir" : "a.mlir:2 missing-expected"));
    EXPECT_EQ(run({"--check", "--static", "a.mlir"}).status, 0);
  }
}

TEST_F(Check, SarifNamesRulePlaceAndNotes) {
  folder.write("a b.mlir", script(kStale));
  Outcome outcome = run({"--check", "--format=sarif", "./a b.mlir"});
  EXPECT_EQ(outcome.status, 1);
  json log = outcome.json();
  EXPECT_EQ(log["version"], "2.1.0");
  json result = log["runs"][0]["results"][0];
  EXPECT_EQ(result["ruleId"], "use-after-consume");
  EXPECT_EQ(result["level"], "error");
  EXPECT_EQ(result["locations"][0]["physicalLocation"], json::parse(R"({
    "artifactLocation": {"uri": "a%20b.mlir"},
    "region": {"startLine": 5, "startColumn": 24, "endLine": 5, "endColumn": 27}})"));
  EXPECT_FALSE(result["relatedLocations"].empty());
  EXPECT_THAT(log["runs"][0]["tool"]["driver"]["rules"].dump(), HasSubstr("\"use-after-consume\""));
}

TEST_F(Check, GithubAnnotationsEscapeTheUsersText) {
  folder.write("a,b:c.mlir", script(kStale));
  Outcome outcome = run({"--check", "--format=github", "a,b:c.mlir"});
  EXPECT_THAT(outcome.out, StartsWith("::error file=a%2Cb%3Ac.mlir,line=5,endLine=5,col=24,"
                                      "endColumn=26,title=use-after-consume::%25mm "));
  EXPECT_THAT(outcome.out.substr(outcome.out.find('\n')), StartsWith("\n1 script: 1 ran"));
}

TEST_F(Check, AClosedPipeEndsItQuietly) {
  folder.write("a.mlir", script(kStale));
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe2(ends.data(), O_CLOEXEC), 0);
  close(ends[0]);
  int err = open(folder.write("err", "").c_str(), O_WRONLY | O_CLOEXEC);
  EXPECT_EQ(waitFor(start({"--check", "a.mlir"}, STDIN_FILENO, ends[1], err)), 128 + SIGPIPE);
  EXPECT_EQ(contents("err"), "");
  close(ends[1]);
  close(err);
}

TEST_F(Check, AClosedInputIsEmpty) {
  int out = open(folder.write("out", "").c_str(), O_WRONLY | O_CLOEXEC);
  EXPECT_EQ(waitFor(start({"--check", "-"}, -1, out, out)), 0);
  EXPECT_EQ(contents("out"), "No script was found.\nChecked 1 file: 0 errors, 0 warnings.\n");
  close(out);
}

TEST_F(Check, ATerminalShowsProgressUntilCtrlC) {
  // Five loops over a hundred ops each: it would run for hours.
  std::string payload = "func.func @f() {\n";
  for (int index = 0; index < 100; ++index)
    payload += "  %c" + std::to_string(index) + " = arith.constant 0 : i32\n";
  std::string body = "%all = transform.structured.match in %root : (!op) -> !op\n";
  for (int depth = 0; depth < 5; ++depth)
    body += "transform.foreach %all : !op {\n^bb0(%a" + std::to_string(depth) + ": !op):\n";
  folder.write("slow.mlir", script(body + "}\n}\n}\n}\n}", payload + "  return\n}\n"));

  int screen = -1;
  int terminal = -1;
  ASSERT_EQ(openpty(&screen, &terminal, nullptr, nullptr, nullptr), 0);
  pid_t pid = start({"--check", "slow.mlir", "--timeout=600"}, STDIN_FILENO, terminal, terminal);
  close(terminal);
  std::string shown;
  bool interrupted = false;
  // Reading ends when no process has the terminal any more.
  for (char c = 0; read(screen, &c, 1) == 1;) {
    shown += c;
    if (!interrupted && shown.ends_with("Checking 0/1: slow.mlir"))
      interrupted = kill(pid, SIGINT) == 0;
  }
  close(screen);
  EXPECT_EQ(waitFor(pid), 128 + SIGINT);
  EXPECT_THAT(shown, EndsWith("\r\x1b[K"));
}

} // namespace
} // namespace tlsp::test
