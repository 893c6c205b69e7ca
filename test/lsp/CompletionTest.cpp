#include "test/support/Analyse.h"
#include "test/support/LspClient.h"
#include "test/support/Paths.h"

#include <gmock/gmock.h>

namespace tlsp::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::IsSupersetOf;
using testing::Not;

const std::string kMatch =
    "    %mm = transform.structured.match ops{[\"linalg.matmul\"]} in %root : (!op) -> !op\n";
const std::string kTile = "    %tile, %loops:2 = transform.structured.tile_using_for %mm "
                          "tile_sizes [8, 8] : (!op) -> (!op, !op, !op)\n";
const std::string kSize = "    %size = transform.param.constant 4 : i64 -> !param\n";
const std::string kHelper =
    "  // Tiles by a size.\n"
    "  transform.named_sequence @helper(%op: !op {transform.readonly},\n"
    "      %by: !param {transform.readonly}) -> !op {\n    transform.yield %op : !op\n  }\n";

/// In each text, `|` marks the cursor.
class Typing : public testing::Test {
protected:
  void SetUp() override { start(); }
  void start(const Json &capabilities = Json::object()) {
    client = std::make_unique<LspClient>();
    client->initialize({{"capabilities", capabilities}});
  }
  Json ask(const std::string &method, std::string text, const std::string &path = "") {
    std::size_t cursor = text.find('|');
    uri = client->open(path.empty() ? "untitled:" + std::to_string(++count) : path,
                       text.erase(cursor, 1));
    client->waitUntilIdle(uri);
    Json params = client->at(uri, cursor);
    params["context"] = context;
    return client->request("textDocument/" + method, params);
  }
  std::vector<std::string> labels(const std::string &text, const std::string &path = "") {
    items = ask("completion", text, path).at("items");
    std::ranges::sort(items.get_ref<Json::array_t &>(), {},
                      [](const Json &item) { return item["sortText"].get<std::string>(); });
    std::vector<std::string> found;
    for (const Json &item : items)
      found.push_back(item["label"]);
    return found;
  }
  /// Of the last list.
  const Json &item(const std::string &label) const {
    for (const Json &candidate : items)
      if (candidate["label"] == label)
        return candidate;
    throw std::runtime_error("no item " + label);
  }
  std::string accepted(const std::string &label) const {
    return client->applied(uri, Json::array({item(label)["textEdit"]}));
  }
  std::string activeParameter(const std::string &text) {
    Json help = ask("signatureHelp", text);
    return help.at("signatures")[0]["parameters"].at(help["activeParameter"].get<int>())["label"];
  }

  std::unique_ptr<LspClient> client;
  std::string uri;
  Json items;
  Json context = {{"triggerKind", 1}};
  int count = 0;
};

std::string inFunction(const std::string &lines) {
  return "!row = tensor<4xf32>\n#map = affine_map<(d0) -> (d0)>\n"
         "func.func @f(%n: index, %t: !row) {\n  %u = other.unknown %n [\n" +
         lines + "\n  return\n}\n";
}

TEST_F(Typing, OpNamesAtEveryDot) {
  for (std::string typed : {"", "tr", "transform.", "transform.structured.", "%a = transform.str"})
    EXPECT_THAT(labels(script(kMatch + "    " + typed + "|")),
                AllOf(Contains("transform.structured.tile_using_for"), Not(Contains("arith")),
                      Not(Contains("transform.apply_patterns.canonicalization"))))
        << typed;
  EXPECT_THAT(item("transform.loop.peel")["documentation"]["value"], HasSubstr("peel"));
}

TEST_F(Typing, PatternsInsideApplyPatterns) {
  EXPECT_THAT(labels(script("transform.apply_patterns to %root {\n  transform.|\n} : !op")),
              AllOf(Contains("transform.apply_patterns.canonicalization"),
                    Not(Contains("transform.print"))));
}

TEST_F(Typing, SnippetsHoldResultsHandlesAndTypes) {
  labels(script(kMatch + kSize + "    transform.structured.til|"));
  EXPECT_EQ(item("transform.structured.tile_using_for")["insertTextFormat"], 2);
  EXPECT_THAT(accepted("transform.structured.tile_using_for"),
              HasSubstr(expandTypes("    %${1:tiled_linalg_op}, %${2:loops} = transform.structured."
                                    "tile_using_for ${3:%mm} tile_sizes [${4:32}] : (!op) -> "
                                    "(!op, !op)\n")));
}

TEST_F(Typing, WithoutSnippetsThePlainTextRuns) {
  start({{"textDocument", {{"completion", nullptr}}}});
  labels(script(kMatch + "    %t, %l:2 = transform.|"));
  EXPECT_FALSE(item("transform.structured.tile_using_for").contains("insertTextFormat"));
  EXPECT_TRUE(item("transform.structured.tile_using_for")["documentation"].is_string());
  Analysed result = analyse(accepted("transform.structured.tile_using_for"));
  EXPECT_THAT(result.brief(), IsEmpty());
  EXPECT_EQ(result.sections.at(0).run.status, RunStatus::Applied);
}

TEST_F(Typing, OnlyTheNameIsReplacedInAWholeStatement) {
  labels(script("transform.apply_c|se to %root : !op"));
  EXPECT_THAT(accepted("transform.apply_dce"), HasSubstr("\ntransform.apply_dce to %root :"));
}

TEST_F(Typing, LiveHandlesBestFitFirst) {
  EXPECT_THAT(labels(script(kMatch + kTile + kSize + "    transform.loop.unroll %|")),
              ElementsAre("%loops#0", "%loops#1", "%tile", "%root", "%size"));
  EXPECT_THAT(labels(script(kMatch + kTile + "    transform.structured.vectorize %|")),
              ElementsAre("%tile", "%loops#0", "%loops#1", "%root"));
  EXPECT_THAT(item("%tile")["detail"], HasSubstr("linalg.matmul"));
  EXPECT_THAT(labels(script(kSize + kMatch +
                            "    transform.structured.tile_using_for %mm tile_sizes [2, %|")),
              ElementsAre("%size", "%root", "%mm"));
  EXPECT_THAT(
      labels(script(kSize + kMatch + "    transform.include @helper failures(propagate) (%mm, %|",
                    kMatmulPayload, kHelper)),
      ElementsAre("%size", "%root", "%mm"));
  EXPECT_THAT(labels(script(kMatch + "    transform.loop.unroll |")), ElementsAre("%mm", "%root"));
}

TEST_F(Typing, SnippetsTakeAHandleWhosePayloadTheOpTakes) {
  labels(script(kMatch + kTile + "    transform.|"));
  for (auto [op, handle] : {std::pair{"structured.vectorize", "%tile}"},
                            {"loop.unroll", "%loops#0}"},
                            {"structured.match", "%root}"},
                            {"apply_registered_pass", "%root}"}})
    EXPECT_THAT(item(std::string("transform.") + op)["textEdit"]["newText"], HasSubstr(handle));
}

TEST_F(Typing, ATypedCharacterOpensNoListWhereTheLineMayEnd) {
  context = {{"triggerKind", 2}};
  for (std::string line :
       {"transform.foreach %mm : !op {\n^bb0(%a: !op):|", "%a = transform.merge_handles %mm,|",
        "transform.annotate %mm \"a\"|", "transform.include @helper failures(propagate) (|",
        "%a = transform.get_parent_op %mm : (|"})
    EXPECT_THAT(labels(script(kMatch + line)), IsEmpty()) << line;
  EXPECT_THAT(labels(script("transform.include @helper failures(|")), Contains("propagate"));
  EXPECT_THAT(labels(script("transform.print %|")), Contains("%root"));
  EXPECT_THAT(labels(script("%a, %b = transform.structured.tile_using_forall %root num_threads [4] "
                            "(mapping = [#gpu.thread<|>])")),
              IsSupersetOf({"x", "y", "linear_dim_0"}));
}

TEST_F(Typing, NoHandleThatAnotherTookWithIt) {
  EXPECT_THAT(labels(script(
                  kMatch + "%f = transform.get_parent_op %mm {isolated_from_above} : (!op) -> !op\n"
                           "%g = transform.apply_registered_pass \"cse\" to %f : (!op) -> !op\n"
                           "transform.print %|")),
              ElementsAre("%g", "%root"));
}

TEST_F(Typing, Sequences) {
  EXPECT_THAT(labels(script("transform.include @|", kMatmulPayload, kHelper)),
              ElementsAre("@helper"));
  EXPECT_EQ(item("@helper")["documentation"]["value"], "Tiles by a size.");
  ScratchFolder folder;
  folder.write("lib.mlir", expandTypes(kHelper));
  EXPECT_THAT(labels("// transform-lsp: library=lib.mlir\n" + script("transform.include @h|"),
                     folder.path() / "a.mlir"),
              ElementsAre("@helper"));
}

TEST_F(Typing, Types) {
  std::vector<std::string> types = labels(script("transform.print %root : !|"));
  EXPECT_EQ(types.at(0), "!transform.any_op");
  EXPECT_THAT(types, IsSupersetOf({"!transform.param", "!pdl.operation"}));
  std::string whole = expandTypes("(!op, !param) -> (!op, !op)");
  EXPECT_EQ(
      labels(script(kMatch + kSize +
                    "%a, %b = transform.structured.tile_using_for %mm tile_sizes [%size] : |"))
          .at(0),
      whole);
}

TEST_F(Typing, AttributesAndKeywords) {
  EXPECT_THAT(labels(script("transform.loop.unroll %root {|} : !op")), ElementsAre("factor"));
  EXPECT_THAT(accepted("factor"), HasSubstr("{factor = ${1:1}}"));
  EXPECT_THAT(labels(script("%p = transform.get_parent_op %root {deduplicate, is|")),
              AllOf(Contains("isolated_from_above"), Not(Contains("deduplicate"))));
  EXPECT_THAT(labels(script("%a, %b = transform.structured.tile_using_forall %root |")),
              IsSupersetOf({"num_threads", "tile_sizes"}));
  EXPECT_THAT(labels(script("transform.include @helper failures(|")),
              IsSupersetOf({"propagate", "suppress"}));
  EXPECT_THAT(labels(script("%a = transform.structured.match interface{|} in %root")),
              Contains("LinalgOp"));
  EXPECT_THAT(labels(expandTypes("transform.named_sequence @a(%b: !op {|}) {\n}")),
              ElementsAre("transform.readonly", "transform.consumed"));
}

TEST_F(Typing, PassesAndTheirOptions) {
  std::string apply = "%r = transform.apply_registered_pass ";
  EXPECT_THAT(labels(script(apply + "\"convert-sc| to %root")), Contains("convert-scf-to-cf"));
  EXPECT_THAT(accepted("convert-scf-to-cf"), HasSubstr("\"convert-scf-to-cf to %root"));
  apply += "\"canonicalize\" with options = {";
  EXPECT_THAT(labels(script(apply + "\"top-down\" = true, \"|\"} to %root")),
              AllOf(Contains("max-iterations"), Not(Contains("top-down"))));
  EXPECT_THAT(labels(script(apply + "\"region-simplify\" = \"|\"} to %root")),
              ElementsAre("disabled", "normal", "aggressive"));
}

TEST_F(Typing, PayloadOpsAtThatPointComeFirst) {
  std::string match = "    %x = transform.structured.match ops{[\"|\n";
  auto present = [&](const std::string &body) {
    std::vector<std::string> found = labels(script(body));
    std::erase_if(found, [&](const std::string &label) {
      return !item(label).value("detail", "").ends_with("in the payload");
    });
    EXPECT_EQ(items.at(0)["label"], found.at(0));
    return found;
  };
  std::string generalize = "    %g = transform.structured.generalize %tile : (!op) -> !op\n";
  EXPECT_THAT(present(match + kMatch + kTile),
              AllOf(IsSupersetOf({"linalg.matmul", "arith.mulf"}), Not(Contains("scf.for"))));
  EXPECT_THAT(
      present(kMatch + kTile + generalize + match),
      AllOf(IsSupersetOf({"linalg.generic", "arith.mulf"}), Not(Contains("linalg.matmul"))));
  EXPECT_EQ(item("scf.for")["detail"], "2 in the payload");
  EXPECT_THAT(labels(script("%x = transform.structured.match ops{[\"vector.|\"]}")),
              Contains("vector.contract"));
}

TEST_F(Typing, OpsOfTheProjectsTableGenFiles) {
  std::string path = sourcePath("examples/tablegen/new.mlir");
  labels(script("transform.npu.|"), path);
  EXPECT_THAT(accepted("transform.npu.offload"),
              HasSubstr("offload ${2:%root} on core ${3:1} : ("));
  EXPECT_THAT(labels(script("%a = transform.npu.offload %root |"), path),
              ElementsAre("on", "core"));
}

TEST_F(Typing, PayloadOpsByDialect) {
  EXPECT_THAT(labels(inFunction("  |")), IsSupersetOf({"arith", "linalg", "call", "return"}));
  EXPECT_THAT(labels(inFunction("  %a = arith.|")),
              AllOf(Contains("arith.addf"), Not(Contains("scf.for"))));
}

TEST_F(Typing, PayloadValuesWithTheirTypesBelowAnError) {
  EXPECT_THAT(labels(inFunction("  %e = tensor.extract %t[%u] : !row\n"
                                "  scf.for %i = %n to %n step %n {\n    %a = arith.addf %|\n  }")),
              ElementsAre("%i", "%e", "%u", "%t", "%n"));
  EXPECT_EQ(item("%i")["detail"], "index");
  EXPECT_EQ(item("%e")["detail"], "f32");
  EXPECT_EQ(item("%t")["detail"], "!row");
}

TEST_F(Typing, ALongListIsCutToWhatMatches) {
  std::string lines = "  %first = arith.constant 0 : index\n";
  for (int value = 0; value < 1200; ++value)
    lines += "  %v" + std::to_string(value) + " = arith.constant 0 : index\n";
  EXPECT_EQ(labels(inFunction(lines + "  %a = arith.addi %|")).size(), 1000U);
  EXPECT_THAT(labels(inFunction(lines + "  %a = arith.addi %fi|")), ElementsAre("%first"));
}

TEST_F(Typing, WhatThePayloadParserExpects) {
  EXPECT_THAT(labels(inFunction("  scf.for %i = %n |")), Contains("to"));
  EXPECT_THAT(labels(inFunction("  %a = arith.cmpi |")), Contains("slt"));
  EXPECT_THAT(labels(inFunction("  %a = arith.addi %n, %n : |")), IsSupersetOf({"index", "!row"}));
  EXPECT_THAT(labels(inFunction("  %a = arith.constant |")), IsSupersetOf({"dense", "#map"}));
  EXPECT_THAT(labels(inFunction("  %a = affine.apply #|")), IsSupersetOf({"#map", "#gpu.thread"}));
  EXPECT_THAT(labels(inFunction("  cf.br ^|\n^next:")), ElementsAre("^next"));
  EXPECT_THAT(labels(inFunction("  linalg.copy ins(%t : !row)\n    |")), Contains("outs"));
  EXPECT_THAT(labels(inFunction("  cf.br ^b\n^b(%x: |")), Contains("tensor"));
  EXPECT_THAT(labels("#map = |"), Contains("affine_map"));
  EXPECT_THAT(labels("module |"), Contains("attributes"));
  labels(inFunction("  %a = tensor.empty() : tensor<4x8xb|>"));
  EXPECT_THAT(accepted("bf16"), HasSubstr("<4x8xbf16>"));
}

TEST_F(Typing, ElementTypesAfterAnyDimension) {
  for (std::string shape : {"?x", "4x?x8x", "*x", "[4]x", "2x"}) {
    EXPECT_THAT(labels(inFunction("  %a = tensor.empty() : tensor<" + shape + "inde|>")),
                Contains("!row"));
    EXPECT_THAT(accepted("index"), HasSubstr("<" + shape + "index>"));
  }
}

TEST_F(Typing, BlocksAndDialectsBeforeTheirSigil) {
  EXPECT_THAT(labels(inFunction("  cf.br |\n^next:")), ElementsAre("^next"));
  EXPECT_THAT(labels(inFunction("  %a = arith.addi %n, %n : |")), Contains("!llvm"));
  EXPECT_THAT(labels(inFunction("  %a = affine.apply #|")), Contains("#spirv"));
}

TEST_F(Typing, OpNamesInGenericForm) {
  EXPECT_THAT(labels(inFunction("  \"|")), IsSupersetOf({"arith", "transform"}));
  labels(inFunction("  %a = \"arith.ad|\"(%n, %n)"));
  EXPECT_THAT(accepted("arith.addi"), HasSubstr("%a = \"arith.addi\"(%n, %n)"));
}

TEST_F(Typing, OpsWithoutTheirDialectInAnyOpThatAllowsIt) {
  const std::string start = "emitc.func @f(%a: i32) {\n  ";
  EXPECT_THAT(labels(start + "%b = |\n}"),
              AllOf(Contains("bitwise_and"), Not(Contains("call_indirect"))));
  EXPECT_THAT(labels(start + "%b = cmp |\n}"), Contains("three_way"));
  EXPECT_THAT(labels(start + "for %i = %a to %a step %a : i32 {\n    |\n  }\n}"),
              Contains("bitwise_and"));
}

TEST_F(Typing, NothingInCommentsOrNewNames) {
  EXPECT_THAT(labels(script("// transform.|")), IsEmpty());
  EXPECT_THAT(labels(script(kMatch + "    %ne|")), IsEmpty());
  EXPECT_THAT(labels(script(kMatch + "    %a, %|")), IsEmpty());
}

TEST_F(Typing, SignatureOfAnInclude) {
  std::string text =
      script("transform.include @helper failures(propagate) (%root, |", kMatmulPayload, kHelper);
  EXPECT_EQ(activeParameter(text), expandTypes("%by: !param {transform.readonly}"));
  EXPECT_EQ(ask("signatureHelp", text)["signatures"][0]["label"],
            expandTypes(
                "@helper(%op: !op {transform.readonly}, %by: !param {transform.readonly}) -> !op"));
}

TEST_F(Typing, SignatureFollowsTheSyntaxOfAnOp) {
  std::string tile = "%a, %b = transform.structured.tile_using_for ";
  EXPECT_EQ(activeParameter(script(tile + "|")), "%target");
  EXPECT_EQ(activeParameter(script(tile + "%root tile_sizes [4, |")), "[integer or %handle, ...]");
  EXPECT_EQ(activeParameter(script(tile + "%root tile_sizes [4] interchange = |")), "$interchange");
  EXPECT_EQ(activeParameter(script(tile + "%root tile_sizes [4] : (!op) -> |")),
            "(operand types) -> result types");
  EXPECT_EQ(activeParameter(script("%a = transform.structured.match ops{[\"a\"]} in %|")),
            "%target");
  Json help =
      ask("signatureHelp", script("transform.structured.fuse_into_containing_op %root into |"));
  EXPECT_THAT(
      help["signatures"][0]["parameters"][help["activeParameter"].get<int>()]["documentation"],
      HasSubstr("only read"));
}

TEST_F(Typing, SignatureParametersByOffset) {
  start(Json::parse(R"({"textDocument": {"signatureHelp": {"signatureInformation":
                          {"parameterInformation": {"labelOffsetSupport": true}}}}})"));
  Json signature = ask("signatureHelp", script("transform.apply_cse to |"))["signatures"][0];
  EXPECT_EQ(signature["parameters"][0]["label"], Json::array({23, 30}));
}

} // namespace
} // namespace tlsp::test
