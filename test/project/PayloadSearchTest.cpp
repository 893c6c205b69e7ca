#include "core/project/PayloadSearch.h"
#include "core/findings/RuleIds.h"
#include "test/project/Open.h"

namespace tlsp::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

const std::string kBareScript = R"(module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    transform.yield
  }
  transform.named_sequence @other(%root: !transform.any_op) {
    transform.yield
  }
})";

class PayloadSearch : public ProjectTest {
protected:
  void writePayload(const std::string &name, const std::string &line,
                    const std::string &rest = "") const {
    folder.write(name, "// RUN: " + line + "\nfunc.func private @f()\n" + rest);
  }
  static std::string loading(const std::string &paths, const std::string &options = "") {
    return "mlir-opt %s -cse -transform-preload-library=transform-library-paths=" + paths +
           " -transform-interpreter" + options;
  }
};

TEST_F(PayloadSearch, TheLineThatNamesTheScriptGivesItsSettings) {
  folder.write("lib.mlir", "");
  writePayload("a.mlir", loading("%S/lib.mlir"));
  writePayload("b.mlir", loading("%S/main.mlir,%S/lib.mlir", "=entry-point=other"));
  Project project = open("// RUN: mlir-opt %s | FileCheck %s\n" + kBareScript);
  EXPECT_EQ(payloadOf(project), "b.mlir");
  EXPECT_THAT(names(project, project.inputs.libraries), ElementsAre("lib.mlir"));
  EXPECT_EQ(project.inputs.settings, (Settings{.entryPoint = "other", .passesBefore = {"cse"}}));
  EXPECT_THAT(problems(project), IsEmpty());
  EXPECT_TRUE(project.dependsOn(at("new.mlir")));
}

TEST_F(PayloadSearch, TheFolderAboveMayNameTheScriptOrItsFolder) {
  for (const char *paths : {"%p/td/s.mlir", "%p/td"}) {
    writePayload("a.mlir", loading(paths));
    EXPECT_EQ(payloadOf(openAt("td/s.mlir", kBareScript)), "a.mlir") << paths;
  }
}

TEST_F(PayloadSearch, AnotherProgramsLineIsNoObstacle) {
  for (const char *line :
       {"air-opt -air-transform='filename=%S/main.mlir' %s",
        "disc-opt %s --disc-transform-dialect-interpreter=transform-file-name=%p/main.mlir",
        "iree-compile %s --iree-x=y --iree-preprocessing-transform-spec-filename=%p/main.mlir"}) {
    writePayload("a.mlir", line);
    Project project = open(kBareScript);
    EXPECT_EQ(payloadOf(project), "a.mlir") << line;
    EXPECT_EQ(project.inputs.settings, Settings{}) << line;
  }
}

TEST_F(PayloadSearch, ARunThatWouldFailForOtherReasonsIsNotTaken) {
  writePayload("a.mlir", "air-opt -air-prepare -air-transform=filename=%S/main.mlir %s");
  EXPECT_THAT(open(kBareScript).inputs.settings.noRunReason,
              HasSubstr("the RUN line of a.mlir uses air-prepare"));
  EXPECT_THAT(open(kBareScript, {.driver = "air-opt"}).inputs.settings.noRunReason, IsEmpty());
  writePayload("a.mlir", loading("%S/main.mlir"), "// expected-error @below {{x}}");
  EXPECT_THAT(open(kBareScript).inputs.settings.noRunReason, HasSubstr("expects errors"));
  writePayload("a.mlir", loading("%S/main.mlir", "=entry-point=elsewhere"));
  EXPECT_EQ(payloadOf(open(kBareScript)), "");
}

TEST_F(PayloadSearch, OnlyAFailureInAnotherProgramsPlaceIsDoubted) {
  auto severityUnder = [&](const std::string &line, const Overrides &overrides) {
    writePayload("a.mlir", line);
    Finding failure{rule::kStepFailed, Severity::Error, {}, "it failed"};
    doubtBorrowedRun(failure, open(kBareScript, overrides).inputs);
    return failure.severity;
  };
  std::string air = "air-opt %s -air-transform=filename=%S/main.mlir";
  EXPECT_EQ(severityUnder(air, {}), Severity::Warning);
  EXPECT_EQ(severityUnder(air, {.driver = "air-opt"}), Severity::Error);
  EXPECT_EQ(severityUnder(air, {.payload = at("a.mlir")}), Severity::Error);
  EXPECT_EQ(severityUnder(loading("%S/main.mlir"), {}), Severity::Error);
}

TEST_F(PayloadSearch, AScriptWithAPayloadKeepsIt) {
  writePayload("a.mlir", loading("%S/main.mlir"));
  EXPECT_EQ(payloadOf(open("func.func @g() { return }\n" + kBareScript)), "");
  EXPECT_EQ(payloadOf(open("func.func private @helper()\n" + kBareScript)), "a.mlir");
}

TEST_F(PayloadSearch, OfSeveralTheFirstIsTakenAndTheOthersAreOffered) {
  writePayload("a.mlir", "not " + loading("%S/main.mlir"));
  writePayload("b.mlir", loading("%S/main.mlir"));
  writePayload("c d.mlir", loading("%S/main.mlir", "=entry-point=other"));
  Project project = open(kBareScript);
  EXPECT_EQ(payloadOf(project), "b.mlir");
  ASSERT_THAT(problems(project), ElementsAre(HasSubstr("runs on b.mlir")));
  EXPECT_EQ(project.findings[0].severity, Severity::Info);

  Project chosen = open(project.findings[0].fixes.at(0).edits.at(0).text + kBareScript);
  EXPECT_EQ(payloadOf(chosen), "c d.mlir");
  EXPECT_EQ(chosen.inputs.settings.entryPoint, "other");
  EXPECT_THAT(problems(chosen), IsEmpty());
}

} // namespace
} // namespace tlsp::test
