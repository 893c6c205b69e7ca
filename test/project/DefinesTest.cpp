#include "core/project/Placeholders.h"
#include "test/project/Open.h"

#include "llvm/ADT/STLExtras.h"

namespace tlsp::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string filled(std::string text) {
  SourceFile file("", text);
  std::vector<TextEdit> edits =
      fillPlaceholders(file, {0, file.size()}, {{"M", "4"}, {"T", "f32"}, {"size", "8"}});
  for (const TextEdit &edit : llvm::reverse(edits))
    text.replace(edit.range.begin, edit.range.size(), edit.text);
  return text;
}

TEST(Filling, TakesEverySpelling) {
  EXPECT_EQ(filled("[${M}, $M, @M@, {{M}}, {{ size }}, ${M:-2}, M, size]"),
            "[4, 4, 4, 4, 8, 4, 4, 8]");
  EXPECT_EQ(filled("tensor<Mx2x?x${M}xT> vector<sizex@T@>"), "tensor<4x2x?x4xf32> vector<8xf32>");
  EXPECT_EQ(filled(R"("a.${T}" "T" @f_${M})"), R"("a.f32" "f32" @f_4)");
}

TEST(Filling, LeavesOtherTextAlone) {
  for (const char *text : {"// ${M} M", "%M ^M MM M_2 tile_size", "${N} {{ M + 1 }} {% if M %}",
                           "\"size\" a.size @size"})
    EXPECT_EQ(filled(text), text);
}

using Defining = ProjectTest;

TEST_F(Defining, SourcesAreMergedNameByName) {
  folder.write(".transform-lsp.json", R"({"version": 1, "defines": {"A": 1, "B": "x", "C": 1}})");
  Project project =
      open("// transform-lsp: define='B=2, 2' define=C=2\n[$A, $B, $C]", {.defines = {{"C", "3"}}});
  EXPECT_EQ(project.inputs.settings,
            (Settings{.defines = {{"A", "1"}, {"B", "2, 2"}, {"C", "3"}}}));
}

TEST_F(Defining, AMissingValueStopsTheRun) {
  EXPECT_THAT(open("// transform-lsp: define=A=1\n[$A, @B@]").inputs.settings.noRunReason,
              HasSubstr("holds @B@"));
}

TEST_F(Defining, MistakesAreReported) {
  folder.write(".transform-lsp.json", R"({"version": 1, "defines": {"1 A": 1, "B": []}})");
  EXPECT_THAT(problems(open("// transform-lsp: define=A")),
              ElementsAre(HasSubstr("placeholder's name"), HasSubstr("a string or a number"),
                          HasSubstr("<A> 'define' is NAME=VALUE")));
}

} // namespace
} // namespace tlsp::test
