// Findings that depend on the settings, on other files or on the payload, more than on the script.

#include "test/rules/Check.h"
#include "test/support/Paths.h"

#include <gmock/gmock.h>

namespace tlsp::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

TEST(EntryPoint, OneThatTheSettingsNameMustExist) {
  Analysed result = check(script(""), {}, {.entryPoint = "schedule"});
  EXPECT_THAT(result.brief(), ElementsAre("2: error entry-point transform.named_sequence"));
  EXPECT_THAT(result.only(rule::kEntryPoint).message, HasSubstr("only @__transform_main"));
}

TEST(EntryPoint, ALibraryNeedsNone) {
  std::string library = readFile(sourcePath("test/rules/golden/inputs/library.mlir"));
  EXPECT_THAT(check(library).findings, IsEmpty());
  EXPECT_THAT(check(library, {}, {.entryPoint = "schedule"}).findings, IsEmpty());
}

TEST(OpaqueOp, IsNotMentionedOnceItsEffectsAreStated) {
  std::string text = script("transform.acme.prefetch %root : !op");
  EXPECT_EQ(analyse(text).only(rule::kOpaqueOp).severity, Severity::Info);
  Settings settings;
  settings.consumedOperands["transform.acme.prefetch"] = {};
  EXPECT_THAT(analyse(projectOf(text, settings)).findings, IsEmpty());
}

TEST(UndefinedSequence, FixDeclaresAndLinksASequenceFromAFileBeside) {
  for (const char *name : {"tiling.mlir", "my tiling.mlir"}) {
    ScratchFolder folder;
    folder.write(name, readFile(sourcePath("test/rules/golden/inputs/library.mlir")));
    std::string text = script(R"(
    %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %tile = transform.include @tile failures(propagate) (%mm) : (!op) -> !op)");
    std::filesystem::path path = folder.write("main.mlir", text);
    Analysed before = check(text, path);
    ASSERT_THAT(before.brief(), ElementsAre("4: warning undefined-sequence @tile"));
    Analysed after = check(before.fixed(before.only(rule::kUndefinedSequence).fixes.at(0)), path);
    EXPECT_THAT(after.brief(), IsEmpty()) << name;
    EXPECT_EQ(after.sections.at(0).run.status, RunStatus::Applied) << name;
  }
}

TEST(TransformsItself, IsNoMistakeWithASeparatePayload) {
  ScratchFolder folder;
  std::string body = "transform.apply_cse to %root : !op";
  EXPECT_THAT(analyse(script(body), {.run = false}).brief(),
              ElementsAre("3: error transforms-itself %root"));
  Overrides overrides{.payload = folder.write("payload.mlir", kMatmulPayload).string()};
  EXPECT_THAT(check(script(body, ""), {}, overrides).brief(), IsEmpty());
}

TEST(HugeVector, LeavesAloneWhatFusionLeftUnused) {
  std::string payload = R"(
func.func @layer(%x: tensor<256x256xf32>) -> tensor<256x256xf32> {
  %y = linalg.matmul ins(%x, %x : tensor<256x256xf32>, tensor<256x256xf32>)
                     outs(%x : tensor<256x256xf32>) -> tensor<256x256xf32>
  return RESULT : tensor<256x256xf32>
})";
  auto returning = [&](const char *value) {
    return check(script(R"(
    %fn = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    %new = transform.structured.vectorize_children_and_apply_patterns %fn : (!op) -> !op)",
                        std::string(payload).replace(payload.find("RESULT"), 6, value)));
  };
  EXPECT_THAT(returning("%y").only(rule::kHugeVector).message, HasSubstr("256x256x256"));
  EXPECT_THAT(returning("%x").brief(), IsEmpty());
}

TEST(LimitExceeded, NamesTheDepthOfTextThatNestsTooDeeply) {
  Analysed result = check(
      script("transform.print {a = " + std::string(2000, '[') + std::string(2000, ']') + "}"));
  EXPECT_THAT(result.only(rule::kLimitExceeded).message, HasSubstr("nest"));
}

} // namespace
} // namespace tlsp::test
