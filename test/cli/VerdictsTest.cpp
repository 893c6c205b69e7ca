// test/verdicts: each file shows one way in which a verdict can be wrong, and says what is right.
//
//   // want: LEVEL [RULE] [says REGEX]   this line has a finding at least that grave; no other has
//   an error
//   // want-none: error                  no error; without any mark, no warning either
//   // want-somewhere: error
//   // want-run: STATUS                  of every run
//   // check: FLAG

#include "test/cli/Tool.h"

#include <regex>
#include <sstream>

namespace tlsp::test {
namespace {

using nlohmann::json;

std::vector<std::string> cases() {
  std::vector<std::string> names;
  for (const auto &entry : std::filesystem::directory_iterator(sourcePath("test/verdicts")))
    if (!entry.path().stem().has_extension())
      names.push_back(entry.path().stem());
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
  const std::string path = sourcePath("test/verdicts/" + GetParam() + ".mlir");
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
  if (!headerOf(text, "want-somewhere").empty()) {
    EXPECT_EQ(outcome.status, 1);
    return;
  }
  bool mayWarn = !marked.empty() || !headerOf(text, "want-none").empty();
  for (const json &diagnostic : file["diagnostics"])
    if (diagnostic["severity"] == "error" || (diagnostic["severity"] == "warning" && !mayWarn))
      EXPECT_THAT(marked, testing::Contains(diagnostic["range"]["start"]["line"].get<int>()));
}

INSTANTIATE_TEST_SUITE_P(, Verdicts, testing::ValuesIn(cases()), [](const auto &info) {
  return std::regex_replace(info.param, std::regex("-"), "_");
});

} // namespace
} // namespace tlsp::test
