#include "test/cli/Tool.h"

namespace tlsp::test {
namespace {

using testing::HasSubstr;

const std::string kTemplate = R"(!t = tensor<Mx8x${TYPE}>
func.func @f(%a: tensor<Mx8x${TYPE}>) -> !t {
  %0 = linalg.${OP} ins(%a : !t) outs(%a : !t) -> !t
  return %0 : !t
}
!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.${OP}"]} in %root : (!op) -> !op
    %tile, %i, %j = transform.structured.@TILING@ %op tile_sizes [{{ rows }}, COLUMNS] : (!op) -> (!op, !op, !op)
    transform.loop.unroll %j {factor = $FACTOR} : !op
    // MORE
    transform.yield
  }
}
)";

class Templates : public Tool {
protected:
  Outcome runFilled(std::vector<std::string> arguments, const std::string &text = kTemplate) {
    arguments.push_back(folder.write("template.mlir", text));
    for (const auto &[name, value] : values)
      arguments.push_back("--define=" + name + "=" + value);
    return run(arguments);
  }

  std::map<std::string, std::string> values{
      {"M", "16"},   {"TYPE", "f32"},  {"OP", "exp"},  {"TILING", "tile_using_for"},
      {"rows", "4"}, {"COLUMNS", "2"}, {"FACTOR", "2"}};
};

TEST_F(Templates, RunAsTheirInstanceDoes) {
  std::string text = kTemplate;
  for (const auto &[old, fresh] :
       std::map<std::string, std::string>{{"Mx8x${TYPE}", "16x8xf32"},
                                          {"${OP}", "exp"},
                                          {"@TILING@", "tile_using_for"},
                                          {"{{ rows }}, COLUMNS", "4, 2"},
                                          {"$FACTOR", "2"}})
    for (std::size_t at = 0; (at = text.find(old)) != std::string::npos;)
      text.replace(at, old.size(), fresh);
  Outcome wanted = run({"--preview", folder.write("instance.mlir", text)});
  ASSERT_THAT(wanted.out, HasSubstr("scf.for"));
  Outcome outcome = runFilled({"--preview"});
  EXPECT_EQ(outcome.out, wanted.out) << outcome.err;
}

TEST_F(Templates, FindingsLieOnTheAuthorsText) {
  for (std::string before : {"", "transform.my.unknown %root : !op\n"}) {
    std::string text = kTemplate;
    text.replace(text.find("// MORE"), 7,
                 before + "transform.loop.unroll %j {factor = ${M}} : !op");
    nlohmann::json found =
        runFilled({"--check", "--format=json"}, text).json()["files"][0]["diagnostics"];
    ASSERT_EQ(found.size(), before.empty() ? 1U : 2U) << found;
    EXPECT_EQ(found.back()["rule"], "use-after-consume");
    EXPECT_EQ(found.back()["range"]["start"]["line"], before.empty() ? 12 : 13);
  }
}

TEST_F(Templates, AWrongValueIsAnErrorOnItsLine) {
  values["FACTOR"] = "]";
  Outcome outcome = runFilled({"--check"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out, HasSubstr("template.mlir:11:"));
}

TEST_F(Templates, EachMissingValueIsNamed) {
  for (const auto &[name, value] : std::map(values)) {
    values.erase(name);
    Outcome outcome = runFilled({"--check"});
    EXPECT_EQ(outcome.status, 0) << name << outcome.out;
    EXPECT_THAT(outcome.out + outcome.err,
                HasSubstr("add `// transform-lsp: define=" + name + "=VALUE`"));
    values[name] = value;
  }
}

TEST_F(Templates, NoFixWritesOverAPlaceholder) {
  std::string text = kTemplate;
  text.replace(text.find("// MORE"), 7,
               R"(%f = transform.structured.match ops{["func.${KIND}"]} in %root : (!op) -> !op)");
  values["KIND"] = "fnuc";
  EXPECT_THAT(runFilled({"--check"}, text).out, HasSubstr("func.func"));
  runFilled({"--fix", "--unsafe-fixes"}, text);
  EXPECT_EQ(contents("template.mlir"), text);
}

} // namespace
} // namespace tlsp::test
