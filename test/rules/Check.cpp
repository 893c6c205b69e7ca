#include "test/rules/Check.h"

#include "core/project/Files.h"
#include "core/query/FinalFindings.h"
#include "test/support/Paths.h"

#include <algorithm>
#include <cstdlib>
#include <fstream>

namespace tlsp::test {

Analysed check(std::string text, const std::filesystem::path &path, const Overrides &overrides) {
  auto outline = std::make_shared<Outline>(SourceFile(path.string(), std::move(text)));
  auto project = std::make_shared<Project>(openProject(outline, overrides));
  Analysed analysed = analyse(project, {.trace = false});
  analysed.findings = finalFindings(*project, analysed);
  return analysed;
}

static std::ptrdiff_t countUnreadable(const Analysed &analysed) {
  return std::ranges::count_if(analysed.findings, [](const Finding &finding) {
    return finding.rule == rule::kSyntaxError || finding.rule == rule::kInvalidOp ||
           finding.rule == rule::kUnknownOp || finding.rule == rule::kResultCount;
  });
}

void expectFixesWork(const Analysed &before, const Overrides &overrides) {
  for (const Finding &finding : before.findings)
    for (const Fix &fix : finding.fixes) {
      if (finding.span.file != kMainFile)
        continue;
      SCOPED_TRACE(testing::Message() << "line " << before.line(finding.span) << ": " << fix.title);
      Analysed after = check(before.fixed(fix), before.project->inputs.main().path(), overrides);
      auto isSame = [&](const Finding &other) {
        return other.rule == finding.rule && other.message == finding.message;
      };
      EXPECT_LT(std::ranges::count_if(after.findings, isSame),
                std::ranges::count_if(before.findings, isSame));
      EXPECT_LE(countUnreadable(after), countUnreadable(before))
          << testing::PrintToString(after.brief());
    }
}

std::vector<std::string> fixturesIn(const std::string &folder) {
  std::vector<std::string> names;
  for (const std::string &path : mlirFilesIn(sourcePath(folder).string()))
    names.push_back(std::filesystem::path(path).stem().string());
  return names;
}

std::string testNameOf(const testing::TestParamInfo<std::string> &info) {
  std::string name = info.param;
  std::ranges::replace(name, '-', '_');
  return name;
}

void expectFileHolds(const std::filesystem::path &path, const std::string &text) {
  if (std::getenv("TLSP_UPDATE")) {
    std::ofstream(path, std::ios::binary) << text;
    return;
  }
  EXPECT_EQ(readFile(path), text) << "If the change is right, run this test with TLSP_UPDATE=1 to "
                                  << "rewrite " << path << ", and read the diff.";
}

} // namespace tlsp::test
