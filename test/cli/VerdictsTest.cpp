// Each file of test/verdicts shows one way in which a verdict can be wrong, and says what is right.
// Those of test/numbers do so for --verify.
//
//   // want: LEVEL [RULE] [says REGEX]   this line has a finding at least that grave; no other has
//   an error
//   // want-none: error                  no error; without any mark, no warning either
//   // want-somewhere: error
//   // want-run: STATUS                  of every run
//   // want-verified: STATUS             of every changed function
//   // check: FLAG

#include "test/cli/Tool.h"

#include <regex>
#include <sstream>

namespace tlsp::test {
namespace {

using nlohmann::json;

std::vector<std::string> casesIn(const std::string &folder) {
  std::vector<std::string> names;
  for (const auto &entry : std::filesystem::directory_iterator(sourcePath("test/" + folder)))
    if (!entry.path().stem().has_extension())
      names.push_back(folder / entry.path().stem());
  std::ranges::sort(names);
  return names;
}

std::string headerOf(const std::string &text, const std::string &key) {
  std::smatch found;
  return std::regex_search(text, found, std::regex("// " + key + ": (.*)")) ? found[1].str() : "";
}

bool meets(const json &diagnostic, const std::smatch &mark) {
  return parseSeverity(diagnostic["severity"].get<std::string>()) <= parseSeverity(mark[1].str()) &&
         (!mark[2].matched || diagnostic["rule"] == mark[2].str()) &&
         std::regex_search(diagnostic["message"].dump() + diagnostic["related"].dump(),
                           std::regex(mark[3].str()));
}

class Verdicts : public Tool, public testing::WithParamInterface<std::string> {};

TEST_P(Verdicts, AreAsMarked) {
  const std::string path = sourcePath("test/" + GetParam() + ".mlir");
  const std::string text = readFile(path);
  std::vector<std::string> arguments{"--check", "--format=json", path};
  if (std::string flag = headerOf(text, "check"); !flag.empty())
    arguments.push_back(flag);
  const Outcome outcome = run(arguments);
  const json file = outcome.json()["files"][0];
  SCOPED_TRACE(file.dump(1));

  const std::regex want(R"(// want: (\w+)(?: (?!says)([\w-]+))?(?: says (.*))?)");
  std::set<int> marked;
  std::istringstream lines(text);
  int number = 1;
  for (std::string line; std::getline(lines, line); ++number) {
    std::smatch mark;
    if (!std::regex_search(line, mark, want))
      continue;
    marked.insert(number);
    EXPECT_TRUE(std::ranges::any_of(file["diagnostics"], [&](const json &diagnostic) {
      return diagnostic["range"]["start"]["line"] == number && meets(diagnostic, mark);
    })) << line;
  }
  if (std::string status = headerOf(text, "want-run"); !status.empty()) {
    EXPECT_FALSE(file["runs"].empty());
    for (const json &one : file["runs"])
      EXPECT_EQ(one["status"], status);
  }
  if (std::string status = headerOf(text, "want-verified"); !status.empty()) {
    EXPECT_FALSE(file["runs"][0]["verified"].empty());
    for (const json &function : file["runs"][0]["verified"])
      EXPECT_EQ(function["status"], status) << function["function"];
  }
  if (!headerOf(text, "want-somewhere").empty()) {
    EXPECT_EQ(outcome.status, 1);
    return;
  }
  bool mayWarn = !marked.empty() || !headerOf(text, "want-none").empty();
  for (const json &diagnostic : file["diagnostics"])
    if (diagnostic["severity"] == "error" || (diagnostic["severity"] == "warning" && !mayWarn))
      EXPECT_THAT(marked, testing::Contains(diagnostic["range"]["start"]["line"].get<int>()));
}

std::string nameOfCase(const testing::TestParamInfo<std::string> &info) {
  return std::regex_replace(info.param, std::regex("[-/]"), "_");
}
INSTANTIATE_TEST_SUITE_P(, Verdicts, testing::ValuesIn(casesIn("verdicts")), nameOfCase);
INSTANTIATE_TEST_SUITE_P(Executed, Verdicts, testing::ValuesIn(casesIn("numbers")), nameOfCase);

} // namespace
} // namespace tlsp::test
