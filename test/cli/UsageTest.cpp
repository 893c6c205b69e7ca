#include "core/findings/RuleIds.h"
#include "test/cli/Tool.h"

#include <regex>

namespace tlsp::test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;
using Usage = Tool;

TEST_F(Usage, EachMistakeIsNamedAndExitsWithTwo) {
  folder.write("a.mlir", "");
  folder.write("empty/notes.txt", "");
  folder.write("a.mlirbc", "ML\xEFR");
  for (const auto &[arguments, message] :
       std::vector<std::pair<std::vector<std::string>, std::string>>{
           {{"--chek", "a.mlir"}, "unknown option --chek; did you mean --check?"},
           {{"a.mlir"}, "say what to do with a.mlir"},
           {{"--check"}, "--check needs a file"},
           {{"--check", "--trace", "a.mlir"}, "give --check or --trace, not both"},
           {{"--preview", "a.mlir", "a.mlir"}, "exactly one file"},
           {{"--check", "a.mlir", "--format", "xml"},
            "one of text, json, sarif, github, not 'xml'"},
           {{"--check", "a.mlir", "--payload", "--static"}, "--payload needs a value"},
           {{"--check", "a.mlir", "--timeout=-1"}, "--timeout needs a number of seconds"},
           {{"--check", "a.mlir", "-j0"}, "-j needs a whole number"},
           {{"--check", "a.mlir", "--static=yes"}, "--static takes no value"},
           {{"--check", "a.mlir", "--diff"}, "--diff goes with --preview"},
           {{"--check", "a.mlir", "--unsafe-fixes"}, "--unsafe-fixes goes with --fix"},
           {{"--fix", "-"}, "cannot read standard input"},
           {{"--trace", "a.mlir", "--format=sarif"}, "--trace prints text or json"},
           {{"--preview", "a.mlir", "--line", "9"}, "--line 9 is past the end of a.mlir"},
           {{"--preview", "empty"}, "cannot read empty: it is a folder"},
           {{"--check", "empty"}, "there is no .mlir file in empty"},
           {{"--check", "/dev/zero"}, "not a regular file"},
           {{"--check", "a.mlirbc"}, "cannot read the bytecode in a.mlirbc"},
           {{"--fix", "a.mlirbc"}, "--fix cannot rewrite"},
           {{"--check", "a.mlir", "--bind", "#x"}, "--bind needs op.name"},
           {{"--check", "a.mlir", "--static", "--require-run"}, "not both"},
           {{"--check", "a.mlir", "--payload", "no"}, "cannot read the payload no: No such file"},
           {{"--check", "a.mlir", "--library", "no"}, "cannot read the library no: No such file"},
           {{"--check", "a.mlir", "--load-pass-plugin", "./no.so"}, "no.so"},
           {{"--explain", "use-after-consum"}, "did you mean use-after-consume?"}}) {
    Outcome outcome = run(arguments);
    EXPECT_EQ(outcome.status, 2) << message;
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
}

TEST_F(Usage, VersionNamesMlir) {
  Outcome outcome = run({"--version"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out, testing::MatchesRegex("transform-lsp [0-9.]+ \\(MLIR 22\\..*\\)\n"));
}

TEST_F(Usage, TheManualHasEveryOptionOfTheHelp) {
  std::string help = run({"--help"}).out;
  std::string manual = readFile(sourcePath("docs/command-line.md"));
  std::regex option("\n  (-[-a-z]+)");
  std::size_t count = 0;
  for (std::sregex_iterator match(help.begin(), help.end(), option), end; match != end;
       ++match, ++count)
    EXPECT_THAT(manual, HasSubstr("`" + (*match)[1].str()));
  EXPECT_GT(count, 20U);
}

TEST_F(Usage, ExplainListsAndDescribesTheRules) {
  std::string list = "\n" + run({"--explain"}).out;
  for (std::string_view id : rule::kAll)
    EXPECT_THAT(list, HasSubstr("\n" + std::string(id) + " "));
  Outcome one = run({"--explain", "use-after-consume"});
  EXPECT_EQ(one.status, 0);
  EXPECT_THAT(one.out, StartsWith("use-after-consume (error)\n"));
  EXPECT_THAT(one.out, HasSubstr("Repaired:"));
}

} // namespace
} // namespace tlsp::test
