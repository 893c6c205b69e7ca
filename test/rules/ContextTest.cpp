// Findings that depend on the settings, on other files or on the payload, more than on the script.

#include "test/rules/Check.h"
#include "test/support/Paths.h"

#include <gmock/gmock.h>

namespace tlsp::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

TEST(Timeout, NamesTheStepThatBlewThePayloadUp) {
  auto withFactor = [](const std::string &factor) {
    return check(
        script(R"(%loop = transform.structured.match ops{["scf.for"]} in %root : (!op) -> !op
      transform.loop.unroll %loop {factor = )" +
                   factor + R"(} : !op
      %fn = transform.structured.match attributes {sym_name = "flat"} in %root : (!op) -> !op
      transform.apply_patterns to %fn {
        transform.apply_patterns.vector.lower_shape_cast
        transform.apply_patterns.vector.lower_transpose
        transform.apply_patterns.canonicalization
      } : !op)",
               R"(
      func.func @flat(%a: vector<1x4xf32>) -> vector<4x1xf32> {
        %r = vector.transpose %a, [1, 0] : vector<1x4xf32> to vector<4x1xf32>
        return %r : vector<4x1xf32>
      }
      func.func @loop(%m: memref<?xindex>, %n: index, %one: index) {
        scf.for %i = %one to %n step %one {
          memref.store %i, %m[%i] : memref<?xindex>
        }
        return
      })"),
        {}, {.timeoutSeconds = 1});
  };
  Analysed large = withFactor("500");
  ASSERT_THAT(large.brief(), ElementsAre("4: warning timeout transform.loop.unroll",
                                         "6: error timeout transform.apply_patterns"));
  for (const Finding &finding : large.findings)
    EXPECT_THAT(finding.message, HasSubstr("loop.unroll grew the payload from 10 to "));
  EXPECT_THAT(withFactor("4").brief(), ElementsAre("6: error timeout transform.apply_patterns"));
}

/// A `foreach_match` whose first matcher takes every linalg op, and whose second has `lines`.
Analysed checkSecondMatcher(const std::string &lines) {
  return check(
      script("%fn = transform.structured.match ops{[\"func.func\"]} in %root : (!op) -> !op\n"
             "%r = transform.foreach_match in %fn @any -> @act, @second -> @act"
             " : (!op) -> !op",
             kMatmulPayload, R"(
    transform.named_sequence @any(%op: !op {transform.readonly}) -> !op {
      transform.match.operation_name %op ["linalg.fill", "linalg.matmul"] : !op
      transform.yield %op : !op
    }
    transform.named_sequence @act(%op: !op {transform.readonly}) { transform.yield }
    transform.named_sequence @second(%op: !op {transform.readonly}) -> !op {
    )" + lines + "\n transform.yield %op : !op\n }\n"));
}

TEST(UnmatchedMatcher, IsShadowedOnlyIfItWouldAccept) {
  auto messageFor = [](const std::string &name) {
    return checkSecondMatcher("transform.match.operation_name %op [\"" + name + "\"] : !op")
        .only(rule::kUnmatchedMatcher)
        .message;
  };
  EXPECT_THAT(messageFor("linalg.matmul"),
              HasSubstr("accept a linalg.matmul, but @any comes first"));
  EXPECT_THAT(messageFor("linalg.generic"), HasSubstr("matches none"));
}

TEST(UnmatchedMatcher, TryingOneLeavesNoOutput) {
  const std::string isMatmul = "transform.match.operation_name %op [\"linalg.matmul\"] : !op\n";
  for (const char *speaks :
       {"transform.print %op : !op", "transform.debug.emit_remark_at %op, \"seen\" : !op"}) {
    Analysed result = checkSecondMatcher(isMatmul + speaks);
    EXPECT_THAT(result.findings,
                ElementsAre(testing::Field(&Finding::rule, rule::kUnmatchedMatcher)))
        << speaks;
  }
}

TEST(WorkgroupMemory, TakesItsBudgetFromTheProjectFile) {
  std::string text(findRule(rule::kWorkgroupMemory)->repaired);
  ScratchFolder folder;
  folder.write(".transform-lsp.json", R"({"version": 1, "workgroupMemory": 8})");
  EXPECT_THAT(check(text, folder.write("a.mlir", text)).only(rule::kWorkgroupMemory).message,
              HasSubstr("16 KB of workgroup memory, over the budget of 8 KB"));
  text += "// transform-lsp: workgroup-memory=lots\n";
  EXPECT_THAT(check(text).only(rule::kBadSettings).message, HasSubstr("number of kilobytes"));
}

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
