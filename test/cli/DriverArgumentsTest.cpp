#include "core/project/Files.h"
#include "core/project/Project.h"
#include "test/cli/Tool.h"

namespace tlsp::test {
namespace {

using testing::HasSubstr;

using DriverOptions = Tool;

TEST_F(DriverOptions, WrongUsageNamesItsCause) {
  folder.write("plain", "");
  for (const auto &[arguments, message] :
       std::vector<std::pair<std::vector<std::string>, std::string>>{
           {{"--driver", "no-such-opt"}, "no-such-opt: there is no such program on PATH"},
           {{"--driver", "./gone"}, "./gone: No such file"},
           {{"--driver", "./plain"}, "it is not executable"},
           {{"--driver", "./"}, "it is a folder"},
           {{"--driver-args", "--cse"}, "--driver-args goes with --driver"},
           {{"--define", "A"}, "--define needs NAME=VALUE"}}) {
    std::vector<std::string> all{"--check", "plain"};
    all.insert(all.end(), arguments.begin(), arguments.end());
    Outcome outcome = run(all);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
}

class DriverSettings : public Tool, public testing::WithParamInterface<const char *> {};

TEST_P(DriverSettings, AllReachARealDriver) {
  if (findProgram(GetParam()).path.empty())
    GTEST_SKIP() << GetParam() << " is not installed";
  folder.write("model.mlir", R"(func.func @f() {
  %dead = arith.constant 0 : i32
  "my.op"() : () -> ()
  return
}
func.func @g() attributes {transform.target_tag = "a b"} {
  return
})");
  folder.write("lib.mlir", R"(module attributes {transform.with_named_sequence} {
  transform.named_sequence @mark(%op: !transform.any_op {transform.readonly}) {
    transform.annotate %op "marked" : !transform.any_op
    transform.yield
  }
})");
  const std::string script = R"(
!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @mark(%op: !op {transform.readonly})
  transform.named_sequence @go(%root: !op {transform.readonly}, %end: !op {transform.readonly},
                               %n: !transform.param<i64> {transform.readonly}) {
    transform.include @mark failures(propagate) (%root) : (!op) -> ()
    transform.annotate %end "n" = %n : !op, !transform.param<i64>
    transform.yield
  }
})";
  for (std::string passes : {"cse", "func.func(cse)"}) {
    std::string text = "// transform-lsp: payload=model.mlir library=lib.mlir entry-point=go "
                       "root-tag='a b' bind=func.return bind=#7 allow-unregistered-dialects=true "
                       "passes-before=" +
                       passes + script;
    Inputs inputs =
        openProject(std::make_shared<Outline>(SourceFile(folder.write("main.mlir", text), text)),
                    {.driver = GetParam()})
            .inputs;
    std::vector<std::string> command{inputs.driver->path};
    for (std::string argument : inputs.driver->arguments) {
      for (FileId id = 0; id < inputs.files.size(); ++id)
        if (std::size_t at = argument.find(fileSlot(id)); at != std::string::npos)
          argument.replace(at, fileSlot(id).size(), inputs.files[id].path());
      command.push_back(argument);
    }
    Outcome outcome = capture(command, "");
    EXPECT_THAT(outcome.out, HasSubstr("@g() attributes {marked")) << outcome.err;
    EXPECT_THAT(outcome.out, HasSubstr("return {n = 7"));
    EXPECT_THAT(outcome.out, testing::Not(HasSubstr("arith.constant")));
  }
}

INSTANTIATE_TEST_SUITE_P(, DriverSettings, testing::Values("mlir-opt-19", "mlir-opt-22"));

} // namespace
} // namespace tlsp::test
