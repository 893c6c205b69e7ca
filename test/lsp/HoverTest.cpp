#include "test/lsp/Fixture.h"

namespace tlsp::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

using Hover = ServerTest;

const std::string kLinalgOps =
    "    %all = transform.structured.match interface{LinalgOp} in %root : (!op) -> !op\n";

TEST_F(Hover, ShowsWhatAHandleHoldsAndWhereItDies) {
  std::string uri = openAndWait(script(kMatches + kTile));
  EXPECT_THAT(hover(uri, "%mm ="),
              AllOf(HasSubstr("%mm : !transform.any_op"), HasSubstr("**1 op**"),
                    HasSubstr("**linalg.matmul** : `tensor<64x64xf32>`"),
                    HasSubstr("[line 15](" + uri + "#L15)"),
                    HasSubstr("**Live**; consumed on [line 5]"), HasSubstr("by tile_using_for")));
  EXPECT_THAT(hover(uri, "%mm tile_sizes"), HasSubstr("until this op consumes it"));
  EXPECT_THAT(hover(uri, "%tiled"),
              AllOf(HasSubstr("tensor<8x16xf32>"), HasSubstr("made by tile_using_for")));
  EXPECT_THAT(hover(uri, "%fn"), HasSubstr("nothing consumes it"));
  EXPECT_EQ(
      client.slice(uri, client.request("textDocument/hover", client.at(uri, "%ti|led"))["range"]),
      "%tiled");
}

TEST_F(Hover, WaitsForTheFirstRun) {
  EXPECT_THAT(hover(openOnly(script(kMatches)), "%mm"), HasSubstr("**linalg.matmul**"));
}

TEST_F(Hover, DoesNotShowThePayloadOfAnEarlierVersionOfTheLine) {
  std::string uri = openAndWait(script(kMatches));
  client.replace(uri, "\"linalg.matmul\"", "\"linalg.fill\"");
  EXPECT_THAT(hover(uri, "%mm"), AllOf(HasSubstr("**linalg.fill**"), Not(HasSubstr("matmul"))));
}

TEST_F(Hover, KeepsTheLastPayloadWhileThePayloadIsBroken) {
  std::string uri = openAndWait(script(kMatches));
  client.replace(uri, "return %y", "return %");
  client.waitUntilIdle(uri);
  EXPECT_THAT(hover(uri, "%mm"),
              AllOf(HasSubstr("**linalg.matmul**"), HasSubstr("earlier version")));
}

TEST_F(Hover, TellsTheResultsOfAGroupApart) {
  std::string uri =
      openAndWait(script(kMatches + kTile + "    transform.annotate %loops#1 \"inner\" : !op"));
  EXPECT_THAT(hover(uri, "%loops:2"), AllOf(HasSubstr("%loops#0"), HasSubstr("%loops#1")));
  EXPECT_THAT(hover(uri, "%loops#|1"),
              AllOf(HasSubstr("%loops#1 :"), HasSubstr("scf.for"), Not(HasSubstr("%loops#0 :"))));
}

TEST_F(Hover, SaysWhoKilledADeadHandle) {
  std::string uri = openAndWait(script(kMatches + R"(
    %new = transform.apply_registered_pass "cse" to %fn : (!op) -> !op
    transform.annotate %mm "late" : !op)"));
  EXPECT_THAT(hover(uri, "%mm \"late"), AllOf(HasSubstr("**Dead**: invalidated on [line 6]"),
                                              HasSubstr("%fn"), HasSubstr("linalg.matmul")));
}

TEST_F(Hover, NamesAliases) {
  std::string uri = openAndWait(script(
      kMatches + "    %typed = transform.cast %mm : !op to !transform.op<\"linalg.matmul\">"));
  EXPECT_THAT(hover(uri, "%typed"), HasSubstr("Shares payload with `%mm`"));
}

TEST_F(Hover, GoesByIterationAndByCallSite) {
  std::string uri =
      openAndWait(script(kMatches + kLinalgOps + R"(
    transform.foreach %all : !op {
    ^bb0(%each: !op):
      transform.annotate %each "seen" : !op
    }
    transform.include @mark failures(propagate) (%mm) : (!op) -> ()
    transform.include @mark failures(propagate) (%fn) : (!op) -> ())",
                         kMatmulPayload,
                         R"(  transform.named_sequence @mark(%any: !op {transform.readonly}) {
    transform.annotate %any "marked" : !op
    transform.yield
  }
)"));
  for (const char *place : {"%each:", "%each \""})
    EXPECT_THAT(hover(uri, place),
                testing::ContainsRegex("Iteration 1.*linalg.fill.*Iteration 2.*linalg.matmul"));
  for (const char *place : {"%any:", "%any \""})
    EXPECT_THAT(hover(uri, place),
                testing::ContainsRegex(
                    "Called from .line 15.*linalg.matmul.*Called from .line 16.*func.func"));
}

TEST_F(Hover, ShowsParametersValuesAndMemory) {
  std::string uri = openAndWait(script(R"(
    %size = transform.param.constant 32 : i64 -> !param
    %copy = transform.structured.match ops{["memref.copy"]} in %root : (!op) -> !op
    %to = transform.get_operand %copy[1] : (!op) -> !value)",
                                       R"(
func.func @f(%a: memref<4x?xf32>, %b: memref<4x?xf32, strided<[?, 1]>, 3>) {
  memref.copy %a, %b : memref<4x?xf32> to memref<4x?xf32, strided<[?, 1]>, 3>
  return
})"));
  EXPECT_THAT(hover(uri, "%size"), AllOf(HasSubstr("1 parameter"), HasSubstr("`32 : i64`")));
  EXPECT_THAT(hover(uri, "%copy"), HasSubstr("writes"));
  const std::string shape =
      "shape 4 × ?, element type `f32`, layout `strided<[?, 1]>`, memory space `3`";
  EXPECT_THAT(hover(uri, "%to"), AllOf(HasSubstr("1 value"), HasSubstr(shape)));
  EXPECT_THAT(hover(uri, "%a, |%b :"),
              AllOf(HasSubstr("Argument of `func.func`"), HasSubstr(shape)));
}

TEST_F(Hover, TakesShapedTypesApart) {
  std::string uri = openAndWait(R"(!alias = memref<*xf32, 1>
func.func @f(%t: tensor<4x?xcomplex<f32>, "enc">, %v: vector<[4]x8xindex>, %s: memref<f32>,
             %n: f32) {
  return
^next(%u: !alias):
  return
})");
  EXPECT_THAT(hover(uri, "%t"),
              HasSubstr("shape 4 × ?, element type `complex<f32>`, encoding `\"enc\"`"));
  EXPECT_THAT(hover(uri, "%v"), HasSubstr("shape \\[4\\] × 8, element type `index`"));
  EXPECT_THAT(hover(uri, "%s"),
              HasSubstr("shape scalar, element type `f32`, identity layout, default memory space"));
  EXPECT_THAT(hover(uri, "%u"), AllOf(HasSubstr("shape unranked"), HasSubstr("memory space `1`")));
  EXPECT_THAT(hover(uri, "%n"), AllOf(HasSubstr("f32"), testing::Not(HasSubstr("shape"))));
}

TEST_F(Hover, CutsALongListWithACountByName) {
  std::string payload = "func.func @f() {\n";
  for (int index = 0; index < 40; ++index)
    payload += "  %c" + std::to_string(index) + " = arith.constant 1 : index\n";
  std::string uri = openAndWait(script(
      R"(%many = transform.structured.match ops{["arith.constant"]} in %root : (!op) -> !op)",
      payload + "  return\n}"));
  EXPECT_THAT(hover(uri, "%many"), AllOf(HasSubstr("**40 ops**: 40 × arith.constant"),
                                         testing::ContainsRegex("and [0-9]+ more")));
  EXPECT_THAT(hover(uri, "%c39 = |arith"), HasSubstr("`%many`"));
  EXPECT_EQ(client.request("textDocument/implementation", client.at(uri, "%many")).size(), 40);
}

TEST_F(Hover, SaysWhyThereIsNoRun) {
  EXPECT_THAT(
      hover(openAndWait(script(kMatches, "")), "%mm"),
      AllOf(HasSubstr("Can hold `linalg.matmul`"), HasSubstr("Not run: "), HasSubstr("payload")));
  std::string uri =
      openAndWait(script("    transform.acme.prepare %root : !op\n" + kMatches), "foreign.mlir");
  EXPECT_THAT(hover(uri, "%mm"), HasSubstr("The run stopped at [line 3]"));
}

TEST_F(Hover, DocumentsATransformOpAndWhatItDid) {
  std::string uri = openAndWait(script(kMatches + kTile + R"(
    transform.apply_cse to %fn : !op
    %new = transform.apply_registered_pass "canonicalize" to %fn : (!op) -> !op)"));
  EXPECT_THAT(hover(uri, "tile_using_for"),
              AllOf(HasSubstr("Consumes `%mm`"), HasSubstr("Ran in "), HasSubstr("2 × scf.for"),
                    testing::ContainsRegex("removed [^\n]*linalg.matmul"), HasSubstr("tile_sizes"),
                    HasSubstr("Return modes")));
  EXPECT_THAT(hover(uri, "apply_cse"),
              AllOf(HasSubstr("Reads `%fn`"), HasSubstr("each payload op in turn")));
  EXPECT_THAT(hover(uri, "canonicalize"), HasSubstr("max-iterations"));
  EXPECT_THAT(hover(uri, "\"func.func"), HasSubstr("**func.func**"));
  EXPECT_THAT(hover(uri, "!transform.any_op"), HasSubstr("handle"));
}

TEST_F(Hover, GivesTheGenericFormOfATransformOp) {
  std::string uri = openAndWait(
      script(kMatches + kTile) + "\n// -----\n" +
      expandTypes(
          "transform.sequence failures(propagate) {\n^bb0(%r: !op):\n  apply_cse to %r : !op\n}"));
  EXPECT_THAT(hover(uri, "tile_using_for"),
              AllOf(HasSubstr("\"transform.structured.tile_using_for\"(%0) <{"),
                    HasSubstr("static_sizes = array<i64: 8, 16>")));
  EXPECT_THAT(hover(uri, "apply_cse"), HasSubstr("\"transform.apply_cse\"(%0)"));
  EXPECT_THAT(hover(uri, "transform.named_sequence"), HasSubstr("sym_name = \"__transform_main\""));
}

TEST_F(Hover, DescribesPayloadCode) {
  std::string uri = openAndWait("#map = affine_map<(i) -> (i)>\n" + script(kMatches));
  EXPECT_THAT(hover(uri, "= |linalg.matmul ins"),
              AllOf(HasSubstr("Held by 1 handle"), HasSubstr("`%mm`"), HasSubstr("multiplication"),
                    HasSubstr("\"linalg.matmul\"(")));
  EXPECT_THAT(hover(uri, "return |%y"),
              AllOf(HasSubstr("%y : tensor<64x64xf32>"), HasSubstr("Result of `linalg.matmul`")));
  EXPECT_THAT(hover(uri, "#map"), HasSubstr("affine_map<(i) -> (i)>"));
  EXPECT_THAT(hover(uri, "@layer"), HasSubstr("func.func @layer(%x"));
  EXPECT_EQ(hover(uri, "0.0"), "");
}

TEST_F(Hover, ALibraryAndAPayloadShowTheRunOfTheScriptThatUsesThem) {
  for (const char *name : {"library.mlir", "payload.mlir"})
    folder.write(name, readFile(sourcePath("examples/library") / name));
  std::string library = openAndWait(readFile(pathOf("library.mlir")), "library.mlir");
  std::string payload = openAndWait(readFile(pathOf("payload.mlir")), "payload.mlir");
  openAndWait("// transform-lsp: payload=payload.mlir library=library.mlir\n" +
              readFile(sourcePath("examples/library/main.mlir")));
  EXPECT_THAT(hover(library, "%mm tile_sizes"),
              AllOf(HasSubstr("**linalg.matmul**"), HasSubstr("[main.mlir:"),
                    HasSubstr("[payload.mlir:9](" + payload + "#L9)")));
  EXPECT_THAT(hover(payload, "linalg.matmul"), HasSubstr("`%mm`, [library.mlir:"));
}

TEST_F(Hover, AnswersAboutTheTextAsItWasWhenAnEditFollowsAtOnce) {
  std::string uri = openOnly(script(kMatches));
  int handle = client.send("textDocument/hover", client.at(uri, "%mm"));
  int value = client.send("textDocument/hover", client.at(uri, "return |%y"));
  client.edit(uri, 0, client.text(uri).size(), "");
  EXPECT_THAT(client.response(handle)["result"].dump(), HasSubstr("%mm"));
  EXPECT_THAT(client.response(value)["result"].dump(), HasSubstr("%y : tensor<64x64xf32>"));
}

TEST_F(Hover, IsPlainTextForAClientWithoutMarkdown) {
  start(Json::parse(R"({"capabilities": {"textDocument": {"hover": null}}})"));
  std::string uri = openAndWait(script(kMatches));
  Json contents = client.request("textDocument/hover", client.at(uri, "%mm"))["contents"];
  EXPECT_EQ(contents["kind"], "plaintext");
  EXPECT_THAT(contents["value"].get<std::string>(),
              HasSubstr("- linalg.matmul : tensor<64x64xf32>, line 14\n"));
}

} // namespace
} // namespace tlsp::test
