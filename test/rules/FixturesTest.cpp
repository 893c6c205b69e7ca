#include "test/rules/Check.h"
#include "test/support/Paths.h"

#include <gmock/gmock.h>

#include <sstream>

namespace tlsp::test {
namespace {

// test/cases: each `// want: SEVERITY [RULE]` marks a line that must be flagged, and no other is.

class Cases : public testing::TestWithParam<std::string> {};

TEST_P(Cases, FlagsTheMarkedLinesOnly) {
  std::filesystem::path path = sourcePath("test/cases/" + GetParam() + ".mlir");
  Overrides overrides;
  if (GetParam().starts_with("hang-"))
    overrides.timeoutSeconds = 1;
  Analysed result = check(readFile(path), path, overrides);

  std::vector<testing::Matcher<std::string>> wanted;
  const SourceFile &file = result.project->inputs.main();
  constexpr std::string_view kMark = "// want: ";
  for (std::uint32_t line = 0; line < file.lineCount(); ++line) {
    std::string_view text = file.slice(file.lineRange(line));
    if (std::size_t mark = text.find(kMark); mark != std::string_view::npos)
      wanted.emplace_back(testing::StartsWith(std::to_string(line + 1) + ": " +
                                              std::string(text.substr(mark + kMark.size()))));
  }
  EXPECT_EQ(wanted.empty(), GetParam().starts_with("clean-"));
  EXPECT_THAT(result.brief(), testing::ElementsAreArray(wanted));
  expectFixesWork(result, overrides);
}

INSTANTIATE_TEST_SUITE_P(, Cases, testing::ValuesIn(fixturesIn("test/cases")), testNameOf);

// test/rules/golden: each file ends in all that is reported for it. `!op` and the like are short
// for the handle types. Only a file named `fail_*` may have errors, so that an update cannot bless
// one unseen.

constexpr std::string_view kTrailer = "// FINDINGS\n";

std::string oneLine(std::string_view text) {
  std::string line;
  for (char character : text)
    line += character == '\n' ? std::string("\\n") : std::string(1, character);
  constexpr std::string_view kHandle = "!transform.any_op";
  for (std::size_t at = 0; (at = line.find(kHandle, at)) != std::string::npos;)
    line.replace(at, kHandle.size(), "!op");
  return line;
}

std::string render(const Analysed &result) {
  auto place = [&](Span span) {
    std::filesystem::path file = result.project->inputs.files[span.file].path();
    return (span.file == kMainFile ? "" : file.filename().string() + ":") +
           std::to_string(result.line(span)) + " `" + oneLine(result.text(span)) + "`";
  };
  std::ostringstream text;
  for (const Finding &finding : result.findings) {
    text << "// " << place(finding.span) << " " << severityName(finding.severity) << " "
         << finding.rule << ": " << oneLine(finding.message) << "\n";
    for (const Related &related : finding.related)
      text << "//     see " << place(related.span) << ": " << oneLine(related.message) << "\n";
    for (const Fix &fix : finding.fixes) {
      text << (fix.safe ? "//     safe fix: " : "//     fix: ") << fix.title << "\n";
      for (const TextEdit &edit : fix.edits)
        text << "//         " << place({finding.span.file, edit.range}) << " -> `"
             << oneLine(edit.text) << "`\n";
    }
  }
  return text.str();
}

class Golden : public testing::TestWithParam<std::string> {};

TEST_P(Golden, ReportsWhatTheFileSays) {
  std::filesystem::path path = sourcePath("test/rules/golden/" + GetParam() + ".mlir");
  std::string input = readFile(path);
  input = input.substr(0, input.find(kTrailer));
  Analysed result = check(expandTypes(input), path);
  bool hasError = std::ranges::count(result.findings, Severity::Error, &Finding::severity) != 0;
  ASSERT_EQ(hasError, GetParam().starts_with("fail_")) << render(result);
  expectFileHolds(path, input + std::string(kTrailer) + render(result));
  expectFixesWork(result);
}

INSTANTIATE_TEST_SUITE_P(, Golden, testing::ValuesIn(fixturesIn("test/rules/golden")), testNameOf);

} // namespace
} // namespace tlsp::test
