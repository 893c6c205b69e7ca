#include "core/findings/RuleIds.h"
#include "server/cli/Fixer.h"
#include "server/cli/Options.h"
#include "server/cli/ReplaceFile.h"
#include "test/cli/Tool.h"

#include <regex>

namespace tlsp::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using Fixing = Tool;

struct Rewrite {
  std::string from;
  std::string to;
  bool safe = true;
};

/// Fixes text in which each `from` is a finding, and each `!` a syntax error.
std::string fixAll(const std::string &text, const std::vector<Rewrite> &rewrites) {
  SourceFile file("f", text);
  cli::Fixer fixer(file, /*allowUnsafe=*/false);
  for (std::optional<SourceFile> next = file; next;) {
    std::vector<Finding> findings(std::ranges::count(next->text(), '!'), {rule::kSyntaxError});
    for (const Rewrite &rewrite : rewrites) {
      std::size_t at = next->text().find(rewrite.from);
      if (at == std::string::npos)
        continue;
      Range range{static_cast<Offset>(at), static_cast<Offset>(at + rewrite.from.size())};
      findings.push_back({.rule = rule::kOldSyntax,
                          .span = {kMainFile, range},
                          .fixes = {{"", rewrite.safe, {{range, rewrite.to}}}}});
    }
    next = fixer.advance(std::move(findings));
  }
  return std::string(fixer.text().text());
}

TEST(Fixer, RepeatsUntilNothingApplies) {
  EXPECT_EQ(fixAll("a a u", {{"a", "b"}, {"b", "c"}, {"u", "v", false}}), "c c u");
  EXPECT_EQ(fixAll("abc", {{"ab", "x"}, {"bc", "y"}}), "xc");
}

TEST(Fixer, UndoesOnlyTheFixThatBreaksTheSyntax) {
  EXPECT_EQ(fixAll("a b c", {{"a", "x"}, {"b", "!"}, {"c", "z"}}), "x b z");
}

TEST(Fixer, EndsWhenFixesUndoEachOther) { EXPECT_EQ(fixAll("a", {{"a", "b"}, {"b", "a"}}), "b"); }

TEST(Fixer, InsertsTheFilesLineEnding) {
  EXPECT_EQ(fixAll("a\r\n", {{"a", "x\ny\r\nz"}}), "x\r\ny\r\nz\r\n");
}

TEST_F(Fixing, AnUnsafeFixNeedsConsent) {
  std::string text = "// transform-lsp: timeuot=5\n";
  folder.write("a.mlir", text);
  EXPECT_THAT(run({"--check", "--fix", "a.mlir"}).out,
              HasSubstr("--fix --unsafe-fixes can repair 1."));
  EXPECT_EQ(contents("a.mlir"), text);
  Outcome outcome = run({"--fix", "--unsafe-fixes", "a.mlir"});
  EXPECT_EQ(contents("a.mlir"), "// transform-lsp: timeout=5\n");
  EXPECT_EQ(outcome.err, "Fixed 1 finding in a.mlir.\n");
  EXPECT_EQ(outcome.out, "No script was found.\nChecked 1 file: 0 errors, 0 warnings.\n");
}

TEST_F(Fixing, SaysWhenAFixWouldBreakTheFile) {
  // The misspelled attribute's fix repeats a key.
  std::string text = script("transform.print %root {skip_regions, skip_region} : !op");
  folder.write("a.mlir", text);
  Outcome outcome = run({"--fix", "--unsafe-fixes", "--static", "a.mlir"});
  EXPECT_THAT(outcome.err, HasSubstr("Left 1 finding in a.mlir"));
  EXPECT_EQ(contents("a.mlir"), text);
}

TEST_F(Fixing, KeepsEncodingLineEndsPermissionsAndLinks) {
  auto stored = [](const std::string &body) {
    return encodeText(std::regex_replace(script(body), std::regex("\n"), "\r\n"),
                      Encoding::Utf16Be);
  };
  fs::path real = folder.write("real/a.mlir", stored(kStale));
  auto permissions = fs::perms::owner_all | fs::perms::group_read;
  fs::permissions(real, permissions);
  fs::create_symlink("real/a.mlir", folder.path() / "link.mlir");

  Outcome outcome = run({"--check", "--fix", "--unsafe-fixes", "link.mlir", "real"});
  EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
  EXPECT_EQ(readFile(real), stored(kTile + "\n    transform.annotate %tile \"late\" : !op"));
  EXPECT_TRUE(fs::is_symlink(folder.path() / "link.mlir"));
  EXPECT_EQ(fs::status(real).permissions(), permissions);
  EXPECT_EQ(std::distance(fs::directory_iterator(real.parent_path()), {}), 1);
}

TEST_F(Fixing, LeavesAReadOnlyFileAlone) {
  fs::permissions(folder.write("a.mlir", script(kStale)), fs::perms::owner_read);
  Outcome outcome = run({"--fix", "--unsafe-fixes", "a.mlir"});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("cannot fix a.mlir"));
  EXPECT_EQ(contents("a.mlir"), script(kStale));
}

TEST_F(Fixing, NeverOverwritesANewerVersion) {
  DecodedFile original{SourceFile(folder.write("a.mlir", "newer"), "older")};
  EXPECT_THROW(cli::replaceFile(original, "fixed"), cli::Failure);
  EXPECT_EQ(contents("a.mlir"), "newer");
}

} // namespace
} // namespace tlsp::test
