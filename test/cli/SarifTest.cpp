#include "test/cli/Tool.h"

#include <cstdlib>

namespace tlsp::test {
namespace {

using nlohmann::json;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

class Sarif : public Tool {
protected:
  json runOn(std::vector<std::string> paths) const {
    paths.insert(paths.begin(), {"--check", "--format=sarif"});
    return run(std::move(paths)).json()["runs"][0];
  }
  /// How the log words a text of the user's: here the name of a location, as MLIR spells it.
  std::string escaped(const std::string &name) const {
    folder.write("a.mlir", script(kStale + " loc(\"" + name + R"("("s.py":1:1)))"));
    std::string text = runOn({"a.mlir"})["results"][0]["relatedLocations"][0]["message"]["text"];
    return text.substr(text.find(", in ") + 5);
  }
};

TEST_F(Sarif, EscapesOnlyWhatWouldNotStayText) {
  EXPECT_EQ(escaped("sizes [4, [8]] (two) a[0"), "sizes [4, [8]] (two) a[0");
  EXPECT_EQ(escaped("{0} ops{[x]}"), "{{0}} ops{{[x]}}");
  EXPECT_EQ(escaped("[a] [b[0]](1) c](2)"), R"([a] \[b[0]\](1) c\](2))");
  EXPECT_EQ(escaped(R"(a\\b \\[c\\](d))"), R"(a\\b \\\[c\\\](d))");
}

TEST_F(Sarif, DescribesEachRule) {
  json log = runOn({"-"});
  ASSERT_FALSE(log["tool"]["driver"]["rules"].empty());
  for (const json &rule : log["tool"]["driver"]["rules"]) {
    std::string full = rule["fullDescription"]["text"];
    EXPECT_THAT(full, StartsWith(rule["shortDescription"]["text"].get<std::string>() + " "));
    EXPECT_THAT(full, Not(EndsWith(" ")));
    EXPECT_THAT(rule["help"].dump(), Not(HasSubstr(".md)")));
    std::string markdown = rule["help"]["markdown"];
    for (std::size_t at = 0; (at = markdown.find_first_of("{}", at)) != std::string::npos; at += 2)
      EXPECT_EQ(markdown[at + 1], markdown[at]) << markdown;
  }
}

TEST_F(Sarif, ExecutionFailsOnAnUnreadableFileButNotOnAFinding) {
  folder.write("a.mlir", script(kStale));
  EXPECT_EQ(runOn({"a.mlir"})["invocations"], json::parse(R"([{"executionSuccessful": true}])"));
  EXPECT_EQ(runOn({"a.mlir", "b.mlir"})["invocations"], json::parse(R"([{
    "executionSuccessful": false,
    "toolExecutionNotifications": [{
      "level": "error", "message": {"text": "cannot read b.mlir: No such file or directory"}}]}])"));
}

TEST_F(Sarif, FollowsTheSchema) {
  const char *schema = std::getenv("TLSP_SARIF_SCHEMA");
  if (!schema)
    GTEST_SKIP() << "TLSP_SARIF_SCHEMA is not set; scripts/test installs the schema";
  auto validate = [&](const json &log) {
    return capture({"/usr/bin/env", "jsonschema", schema}, log.dump());
  };
  folder.write("s.py", "tile()\n");
  folder.write("a b.mlir", script(kStale + R"( loc(callsite("s.py":1:0 at "gone.py":9)))"));
  json full = run({"--check", "--format=sarif", "a b.mlir", "missing.mlir",
                   sourcePath("test/rules/golden")})
                  .json();
  ASSERT_GT(full["runs"][0]["results"].size(), 20U);
  for (const json &log : {full, run({"--check", "--format=sarif", "-"}).json()}) {
    Outcome outcome = validate(log);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
  }

  full["runs"][0]["invocations"][0].erase("executionSuccessful");
  EXPECT_THAT(validate(full).err, HasSubstr("'executionSuccessful' is a required property"));
}

} // namespace
} // namespace tlsp::test
