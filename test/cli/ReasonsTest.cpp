// test/reasons: small scripts, each with the finding that it must get.
//
//   // payload: TITLE                    the payload of the cases that follow
//   // case: TITLE                       the body of an entry point that has %root
//   // want: LEVEL RULE says REGEX       the line above has this finding; no other line has any
//
// The expression is searched in the message and its notes. `mlir-opt` must fail on a case exactly
// if it is marked with an error.

#include "core/catalog/Catalog.h"
#include "test/cli/Tool.h"

#include <regex>
#include <sstream>

namespace tlsp::test {
namespace {

using nlohmann::json;

struct Want {
  /// In the whole file of the case.
  int line;
  std::string level;
  std::string rule;
  std::string says;
  /// The op of the marked line, without `transform.`.
  std::string op;
};

struct Case {
  std::string title;
  std::string payload;
  std::string body;
  std::vector<Want> wants;

  bool fails() const { return std::ranges::count(wants, "error", &Want::level) != 0; }
};

std::vector<Case> casesIn(const std::string &topic) {
  constexpr int kLinesBeforeBody = 2;
  const std::regex mark(R"(// want: (\w+) (\S+) says (.*))");
  const std::regex opName(R"(transform\.([\w.]+))");
  std::vector<Case> cases;
  std::string payload;
  std::string previous;
  bool inPayload = true;
  std::istringstream lines(readFile(sourcePath("test/reasons/" + topic + ".txt")));
  for (std::string line; std::getline(lines, line);) {
    std::smatch parts;
    std::smatch op;
    if (line.starts_with("// payload: ")) {
      inPayload = true;
      payload.clear();
    } else if (line.starts_with("// case: ")) {
      inPayload = false;
      cases.push_back({line, payload});
    } else if (inPayload) {
      payload += line + "\n";
    } else if (std::regex_match(line, parts, mark) && std::regex_search(previous, op, opName)) {
      int above = kLinesBeforeBody + std::ranges::count(cases.back().body, '\n');
      cases.back().wants.push_back({above, parts[1], parts[2], parts[3], op[1]});
    } else {
      cases.back().body += line + "\n";
      previous = line;
    }
  }
  return cases;
}

std::vector<std::string> topics() {
  std::vector<std::string> names;
  for (const auto &entry : std::filesystem::directory_iterator(sourcePath("test/reasons")))
    names.push_back(entry.path().stem());
  std::ranges::sort(names);
  return names;
}

void expectAsMarked(const Case &one, const json &diagnostics) {
  ASSERT_EQ(diagnostics.size(), one.wants.size());
  for (std::size_t index = 0; index < one.wants.size(); ++index) {
    const json &found = diagnostics[index];
    const Want &want = one.wants[index];
    EXPECT_EQ(found["range"]["start"]["line"], want.line);
    EXPECT_EQ(found["severity"], want.level);
    EXPECT_EQ(found["rule"], want.rule);
    std::string words = found["message"];
    for (const json &note : found["related"])
      words += " " + note["message"].get<std::string>();
    EXPECT_TRUE(std::regex_search(words, std::regex(want.says))) << want.says;
  }
}

class Reasons : public Tool, public testing::WithParamInterface<std::string> {};

TEST_P(Reasons, AreAsMarked) {
  const std::vector<Case> cases = casesIn(GetParam());
  ASSERT_FALSE(cases.empty());
  std::vector<std::string> arguments{"--check", "--format=json"};
  for (const Case &one : cases) {
    arguments.push_back(std::to_string(arguments.size()) + ".mlir");
    folder.write(arguments.back(), script(one.body, one.payload));
  }
  const json files = run(arguments).json()["files"];
  ASSERT_EQ(files.size(), cases.size());
  for (const json &file : files) {
    const std::string path = file["path"];
    const Case &one = cases.at(std::stoul(path) - 2);
    SCOPED_TRACE(one.title + "\n" + file["diagnostics"].dump(1));
    expectAsMarked(one, file["diagnostics"]);
    EXPECT_EQ(runMlirOpt({path, "--transform-interpreter"}).status != 0, one.fails());
  }
}

INSTANTIATE_TEST_SUITE_P(, Reasons, testing::ValuesIn(topics()),
                         [](const auto &info) { return info.param; });

using Numbers = Tool;

TEST_F(Numbers, AreWarnedOfExactlyIfExecutingShowsADifference) {
  for (const Case &one : casesIn("numbers")) {
    const json file =
        run({"--check", "--verify", "--format=json", "-"}, script(one.body, one.payload))
            .json()["files"][0];
    EXPECT_EQ(file["runs"][0]["verified"][0]["status"], one.wants.empty() ? "same" : "differs")
        << one.title;
  }
}

// Each op of these extensions has a case in which it fails, or is in one of the two lists.

constexpr auto kExtensions = std::to_array<std::string_view>(
    {"structured.", "loop.", "scf.", "memref.", "tensor.", "bufferization.", "gpu."});

/// They have no way to fail on an op of the right kind, and `wrong-target` or the type of their
/// operand covers any other.
const std::set<std::string> kCannotFail{
    "bufferization.buffer_loop_hoisting",
    "bufferization.empty_tensor_to_alloc_tensor",
    "memref.erase_dead_alloc_and_stores",
    "structured.generalize",
    "structured.hoist_redundant_vector_broadcasts",
    "structured.hoist_redundant_vector_transfers",
    "structured.scalarize",
};

/// They can fail, and then have no reason but what MLIR says.
const std::set<std::string> kCanFailWithoutReason{
    "structured.lower_unpack",
    "structured.rewrite_in_destination_passing_style",
    "structured.vectorize_children_and_apply_patterns",
};

TEST(ReasonsCover, EveryOpThatCanFail) {
  std::set<std::string> explained;
  for (const std::string &topic : topics())
    for (const Case &one : casesIn(topic))
      for (const Want &want : one.wants)
        if (want.level == "error")
          explained.insert(want.op);
  std::set<std::string> unexplained;
  for (const OpInfo &op : builtinCatalog().ops) {
    const std::string name = op.name.substr(op.name.find('.') + 1);
    if (op.role == OpRole::Transform && !explained.contains(name) && !kCannotFail.contains(name) &&
        std::ranges::any_of(kExtensions, [&](auto prefix) { return name.starts_with(prefix); }))
      unexplained.insert(name);
  }
  EXPECT_EQ(unexplained, kCanFailWithoutReason);
}

} // namespace
} // namespace tlsp::test
