#include "test/support/Analyse.h"
#include "test/support/Paths.h"

#include <gmock/gmock.h>

namespace tlsp::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// The example, with a line added at the end of its sequence.
std::shared_ptr<Project> example(const std::string &added = "") {
  std::string path = sourcePath("examples/tablegen/offload.mlir");
  std::string text = readFile(path);
  text.insert(text.find("    transform.yield"), expandTypes(added));
  return std::make_shared<Project>(openProject(std::make_shared<Outline>(SourceFile(path, text))));
}

std::string complaintAbout(const std::string &tablegen) {
  ScratchFolder folder;
  Analysed result = analyse(projectOf(script("") + "// -----\n" + script(""),
                                      {.tablegenFiles = {folder.write("Ops.td", tablegen)}}));
  EXPECT_EQ(result.sections.at(0).run.status, RunStatus::Applied);
  return result.only("bad-settings").message;
}

TEST(TableGen, TheExampleHasNoFinding) {
  EXPECT_THAT(example()->findings, IsEmpty());
  EXPECT_THAT(analyse(example()).findings, IsEmpty());
}

TEST(TableGen, EffectsComeFromTraitsAndFromSettings) {
  EXPECT_THAT(analyse(example("transform.print %matmul : !op\n")).brief(),
              ElementsAre("12: error use-after-consume %matmul"));
  EXPECT_THAT(analyse(example("transform.print %fill_launch : !op\n")).brief(),
              ElementsAre("12: error use-after-consume %fill_launch"));
  EXPECT_THAT(analyse(example("transform.print %launch : !op\n")).brief(), IsEmpty());
}

TEST(TableGen, EffectsComeFromDecoratedOperands) {
  ScratchFolder folder;
  std::string path = folder.write("Ops.td", R"(
include "mlir/Dialect/Transform/IR/TransformDialect.td"
include "mlir/Dialect/Transform/Interfaces/TransformInterfaces.td"
include "mlir/Interfaces/SideEffectInterfaces.td"
def Mapping : Resource<"::mlir::transform::TransformMappingResource">;
def Eat : Op<Transform_Dialect, "my.eat"> {
  let arguments = (ins Arg<TransformHandleTypeInterface, "", [MemRead<Mapping>]>:$kept,
                       Arg<TransformHandleTypeInterface, "", [MemFree<Mapping>]>:$eaten);
})");
  auto project = projectOf(script(R"(
    %m = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    transform.my.eat %root, %m : !op, !op
    transform.print %root : !op
    transform.print %m : !op)"),
                           {.tablegenFiles = {path}});
  EXPECT_THAT(analyse(project).brief(), ElementsAre("6: error use-after-consume %m"));
}

TEST(TableGen, StatedEffectsWin) {
  std::shared_ptr<Project> project = example("transform.print %matmul : !op\n");
  project->inputs.settings.consumedOperands["transform.npu.offload"] = {};
  EXPECT_THAT(analyse(project).brief(), IsEmpty());
}

TEST(TableGen, TheCatalogHasTheProjectsOps) {
  auto catalog = std::get<Catalog>(ask(example(), CatalogQuery()));
  const OpInfo *offload = catalog.findOp("transform.npu.offload");
  ASSERT_TRUE(offload);
  EXPECT_EQ(offload->summary, "Moves each target op into a kernel of its own");
  EXPECT_TRUE(offload->appliesToEach);
  EXPECT_FALSE(offload->registered);
  EXPECT_EQ(offload->operands.at(0).effect, OperandEffect::Consumes);
  const OpInfo *merge = catalog.findOp("transform.npu.merge_launch");
  ASSERT_TRUE(merge);
  EXPECT_EQ(merge->operands.at(0).effect, OperandEffect::Consumes);
  EXPECT_EQ(merge->operands.at(1).effect, OperandEffect::Reads);
}

TEST(TableGen, AFileThatCannotBeReadIsOneFinding) {
  EXPECT_THAT(complaintAbout("\ndef A : Missing;"), HasSubstr("Ops.td:2: Couldn't find class"));
  EXPECT_THAT(complaintAbout("include \"Absent.td\""), HasSubstr("Absent.td"));
  EXPECT_THAT(complaintAbout("include \"Ops.td\"\n"), HasSubstr("includes do not end"));
  EXPECT_THAT(complaintAbout("def A { int x = !div(1, 0); }"), HasSubstr("division by zero"));
  EXPECT_THAT(complaintAbout("class C<int n> { int v = C<!add(n, 1)>.v; }\ndef A : C<0>;"),
              HasSubstr("cannot read the TableGen file"));
  EXPECT_THAT(complaintAbout(std::string("\xff\0\x01", 3)), HasSubstr("Ops.td:1"));
}

TEST(TableGen, RecordsOfAnotherShapeAreNoCrash) {
  ScratchFolder folder;
  auto project = projectOf(
      script(""),
      {.tablegenFiles = {folder.write("Ops.td", "class Op { int summary = 1; } def A : Op;")}});
  EXPECT_THAT(analyse(project).findings, IsEmpty());
}

} // namespace
} // namespace tlsp::test
