#include "test/support/Analyse.h"
#include "test/support/LspClient.h"
#include "test/support/Paths.h"

#include <gmock/gmock.h>

namespace tlsp::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

/// Line 3 does not parse.
const std::string kPayload = R"(#map = affine_map<(d0) -> (d0)>
func.func @main(%n: index) -> index {
  %broken = arith.addi %n, : (
  %pair:2 = func.call @two() : () -> (index, index)
  %sum = scf.for %i = %n to %pair#0 step %pair#1 iter_args(%acc = %n) -> index {
    %next = affine.apply #map(%i)
    scf.yield %acc : index
  }
  cf.br ^exit
^exit:
  return %sum : index
}
func.func private @two() -> (index, index)
)";

const std::string kLibrary = expandTypes(R"(module attributes {transform.with_named_sequence} {
  transform.named_sequence @tile(%op: !op {transform.readonly}) {
    transform.include @note failures(propagate) (%op) : (!op) -> ()
    transform.yield
  }
  transform.named_sequence @note(%op: !op {transform.readonly}) {
    transform.yield
  }
}
)");

const std::string kUser =
    "// transform-lsp: library=lib.mlir\n" +
    script("transform.include @tile failures(propagate) (%root) : (!op) -> ()", "",
           "transform.named_sequence private @tile(!op {transform.readonly})\n");

class Navigation : public testing::Test {
protected:
  void SetUp() override { start(); }
  void start(const Json &capabilities = Json::object()) {
    client = std::make_unique<LspClient>();
    client->initialize({{"rootUri", uriOf(folder.path())}, {"capabilities", capabilities}});
  }
  std::string open(const std::string &name, const std::string &text) {
    return uri = client->open(folder.write(name, text), text);
  }
  /// Two scripts that link the library, and one that has a `@tile` of its own.
  void writeProject() {
    folder.write("lib.mlir", kLibrary);
    folder.write("a.mlir", kUser);
    folder.write("b.mlir", kUser);
    folder.write("other.mlir", kLibrary);
  }

  Json ask(const std::string &method, const std::string &at, const Json &more = Json::object()) {
    Json params = client->at(uri, at);
    params.update(more);
    return client->request("textDocument/" + method, params);
  }
  Json askAbout(const std::string &method) {
    return client->request("textDocument/" + method, LspClient::about(uri));
  }
  static std::string nameOf(const std::string &uri) { return uri.substr(uri.rfind('/') + 1); }
  /// As "a.mlir:3".
  static std::vector<std::string> places(const Json &locations) {
    std::vector<std::string> found;
    for (const Json &location : locations)
      found.push_back(nameOf(location.at("uri")) + ":" +
                      std::to_string(location["range"]["start"]["line"].get<int>() + 1));
    return found;
  }
  std::vector<std::string> references(const std::string &at, bool all = true) {
    return places(ask("references", at, {{"context", {{"includeDeclaration", all}}}}));
  }
  std::string renamed(const std::string &at, const std::string &name) {
    return client->applied(uri, ask("rename", at, {{"newName", name}})["changes"][uri]);
  }
  std::string refusal(const std::string &at, const std::string &name) {
    Json params = client->at(uri, at);
    params["newName"] = name;
    return client->response(client->send("textDocument/rename", params))
        .value("/error/message"_json_pointer, "");
  }

  ScratchFolder folder;
  std::unique_ptr<LspClient> client;
  std::string uri;
};

TEST_F(Navigation, DefinitionOfEachKindOfName) {
  open("p.mlir", kPayload);
  EXPECT_THAT(places(ask("definition", "%pair#|1")), ElementsAre("p.mlir:4"));
  EXPECT_THAT(places(ask("definition", "(%i|)")), ElementsAre("p.mlir:5"));
  EXPECT_THAT(places(ask("definition", "apply #m|ap")), ElementsAre("p.mlir:1"));
  EXPECT_THAT(places(ask("definition", "br ^e|xit")), ElementsAre("p.mlir:10"));
  EXPECT_THAT(places(ask("definition", "call @t|wo")), ElementsAre("p.mlir:13"));
  EXPECT_THAT(places(ask("definition", "st|ep")), IsEmpty());
}

TEST_F(Navigation, DefinitionOfAnOpIsItsLocation) {
  folder.write("model.py", "a\nb\nc\n");
  open("p.mlir", "%c = arith.constant 1 : i32 loc(#l)\n#l = loc(\"name\"(\"model.py\":3:1))\n");
  EXPECT_THAT(places(ask("definition", "arith.c|onstant")), ElementsAre("model.py:3"));
}

TEST_F(Navigation, ADeclarationLeadsToItsLibrary) {
  writeProject();
  open("a.mlir", kUser);
  EXPECT_THAT(places(ask("definition", "include @t|ile")), ElementsAre("lib.mlir:2"));
  EXPECT_THAT(places(ask("definition", "private @t|ile")), ElementsAre("lib.mlir:2"));
  EXPECT_THAT(places(ask("declaration", "include @t|ile")), ElementsAre("a.mlir:3"));
}

TEST_F(Navigation, ReferencesTellTheResultsOfAGroupApart) {
  open("p.mlir", kPayload);
  EXPECT_THAT(references("%p|air:2"), ElementsAre("p.mlir:4", "p.mlir:5", "p.mlir:5"));
  EXPECT_THAT(references("%p|air#1", false), ElementsAre("p.mlir:5"));
  EXPECT_THAT(references("func.f|unc private", false), ElementsAre("p.mlir:4"));
}

TEST_F(Navigation, ReferencesReachScriptsThatAreNotOpen) {
  writeProject();
  open("lib.mlir", kLibrary);
  EXPECT_THAT(references("@t|ile"),
              ElementsAre("lib.mlir:2", "a.mlir:3", "a.mlir:5", "b.mlir:3", "b.mlir:5"));
}

TEST_F(Navigation, HoverOnABlockNamesItsNeighbours) {
  start({{"textDocument", {{"hover", nullptr}}}});
  open("p.mlir", "func.func @f() {\n  cf.br ^a\n^a:\n  cf.br ^b\n^b:\n  cf.br ^a\n}");
  std::string text = ask("hover", "^|a:")["contents"]["value"];
  EXPECT_THAT(text, HasSubstr("Predecessors: the entry block, ^b"));
  EXPECT_THAT(text, HasSubstr("Successors: ^b"));
}

TEST_F(Navigation, HighlightsMarkTheDefinition) {
  open("p.mlir", kPayload);
  Json found = ask("documentHighlight", "yield %a|cc");
  ASSERT_EQ(found.size(), 2U);
  EXPECT_EQ(found[0]["kind"], 3);
  EXPECT_EQ(found[1]["kind"], 2);
  EXPECT_EQ(client->slice(uri, found[0]["range"]), "%acc");
}

TEST_F(Navigation, RenamesEachKindOfName) {
  open("p.mlir", kPayload);
  EXPECT_EQ(ask("prepareRename", "%pair#|1")["placeholder"], "pair");
  EXPECT_EQ(ask("prepareRename", "st|ep"), nullptr);
  EXPECT_THAT(renamed("%pair#|1", "%ends"), HasSubstr("to %ends#0 step %ends#1"));
  EXPECT_THAT(renamed("^e|xit", "done"), HasSubstr("cf.br ^done\n^done:"));
  EXPECT_THAT(renamed("#m|ap", "same"), HasSubstr("apply #same("));
  EXPECT_THAT(renamed("@t|wo", "@both"), HasSubstr("private @both("));
}

TEST_F(Navigation, RenameRefusesCollisionsAndBadNames) {
  open("p.mlir", kPayload);
  EXPECT_EQ(refusal("%s|um", "n"), "%n is already used on line 2");
  EXPECT_EQ(refusal("%p|air", "next"), "%next is already used on line 6");
  EXPECT_EQ(refusal("%n|ext", "pair"), "%pair is already used on line 4");
  EXPECT_EQ(refusal("@t|wo", "main"), "@main is already used on line 2");
  EXPECT_THAT(refusal("%s|um", "1st"), HasSubstr("not a valid name"));
  EXPECT_THAT(refusal("#m|ap", "a.b"), HasSubstr("not a valid name"));
  // A result is defined after its op's regions, so MLIR allows this one.
  EXPECT_EQ(refusal("%n|ext", "sum"), "");
}

TEST_F(Navigation, RenamesASequenceInEveryScriptThatLinksIt) {
  writeProject();
  start({{"workspace", {{"workspaceEdit", {{"documentChanges", true}}}}}});
  open("a.mlir", kUser);
  std::vector<std::string> changed;
  for (Json edit = ask("rename", "include @t|ile", {{"newName", "split"}});
       const Json &change : edit["documentChanges"])
    changed.push_back(nameOf(change["textDocument"]["uri"]) + " " +
                      change["textDocument"]["version"].dump() + " " +
                      std::to_string(change["edits"].size()));
  EXPECT_THAT(changed, UnorderedElementsAre("a.mlir 1 2", "lib.mlir null 1", "b.mlir null 2"));
  EXPECT_THAT(refusal("include @t|ile", "note"), HasSubstr("@note is already used on line 6 of"));
}

TEST_F(Navigation, RenameFollowsTheEntryPointIntoComments) {
  open("s.mlir", "// transform-lsp: entry-point=tile\n" + kLibrary);
  EXPECT_THAT(renamed("@t|ile", "go"), HasSubstr("entry-point=go\n"));
}

TEST_F(Navigation, DocumentSymbolsAreNestedOrFlat) {
  open("lib.mlir", kLibrary);
  Json nested = askAbout("documentSymbol");
  ASSERT_EQ(nested.size(), 1U);
  EXPECT_EQ(nested[0]["children"][1]["name"], "note");
  EXPECT_EQ(client->slice(uri, nested[0]["children"][0]["selectionRange"]), "@tile");

  start({{"textDocument", {{"documentSymbol", nullptr}}}});
  open("lib.mlir", kLibrary);
  Json flat = askAbout("documentSymbol");
  ASSERT_EQ(flat.size(), 3U);
  EXPECT_EQ(flat[2]["containerName"], "module");
  EXPECT_EQ(flat[2]["location"]["uri"], uri);
}

TEST_F(Navigation, WorkspaceSymbolsPreferOpenBuffers) {
  writeProject();
  open("other.mlir", kLibrary);
  client->replace(uri, "sequence @note", "sequence @renamed");
  Json locations = Json::array();
  for (const Json &symbol : client->request("workspace/symbol", {{"query", "NtE"}}))
    locations.push_back(symbol["location"]);
  EXPECT_THAT(places(locations), ElementsAre("lib.mlir:6"));
}

TEST_F(Navigation, CallHierarchyCrossesFiles) {
  writeProject();
  open("a.mlir", kUser);
  Json tile = ask("prepareCallHierarchy", "include @t|ile").at(0);
  EXPECT_EQ(nameOf(tile["uri"]), "lib.mlir");
  Json outgoing = client->request("callHierarchy/outgoingCalls", {{"item", tile}});
  ASSERT_EQ(outgoing.size(), 1U);
  EXPECT_EQ(outgoing[0]["to"]["name"], "note");
  Json callers = Json::array();
  for (const Json &call : client->request("callHierarchy/incomingCalls", {{"item", tile}}))
    callers.push_back(call["from"]);
  EXPECT_THAT(places(callers), ElementsAre("a.mlir:4", "b.mlir:4"));
}

TEST_F(Navigation, CallHierarchyCoversMatchersAndActions) {
  std::string path = sourcePath("examples/library/main.mlir");
  uri = client->open(path, readFile(path));
  Json entry = ask("prepareCallHierarchy", "@__transform_m|ain").at(0);
  std::vector<std::string> callees;
  for (const Json &call : client->request("callHierarchy/outgoingCalls", {{"item", entry}}))
    callees.push_back(call["to"]["name"]);
  EXPECT_THAT(callees, ElementsAre("match_matmul", "tile_matmul", "match_relu", "tile_relu"));
}

TEST_F(Navigation, FoldsRegionsBlocksAndComments) {
  open("p.mlir", kPayload + "// one\n// two\n");
  EXPECT_EQ(askAbout("foldingRange"), Json::parse(R"([
    {"startLine": 1, "endLine": 10}, {"startLine": 4, "endLine": 6},
    {"startLine": 9, "endLine": 10}, {"startLine": 13, "endLine": 14, "kind": "comment"}])"));
}

TEST_F(Navigation, SelectionGrowsFromTheToken) {
  open("p.mlir", kPayload);
  Json params = LspClient::about(uri);
  params["positions"] = Json::array({client->at(uri, "(%|i)")["position"]});
  std::vector<std::string> steps;
  for (Json at = client->request("textDocument/selectionRange", params).at(0); !at.is_null();
       at = Json(at["parent"]))
    steps.push_back(client->slice(uri, at["range"]));
  ASSERT_GT(steps.size(), 4U);
  EXPECT_THAT(std::span(steps).first(3),
              ElementsAre("%i", "(%i)", "%next = affine.apply #map(%i)"));
  EXPECT_EQ(steps.back(), kPayload);
}

TEST_F(Navigation, LinksPathsInSettingsAndRunLines) {
  folder.write("lib.mlir", kLibrary);
  folder.write("pre.mlir", "");
  open("a.mlir",
       "// RUN: mlir-opt %s --transform-preload-library=transform-library-paths=%S/pre.mlir "
       "--transform-interpreter\n" +
           kUser);
  std::vector<std::string> targets;
  for (const Json &link : askAbout("documentLink"))
    targets.push_back(nameOf(link["target"]));
  EXPECT_THAT(targets, UnorderedElementsAre("pre.mlir", "lib.mlir"));
}

TEST_F(Navigation, SemanticTokensTellKindsAndDeaths) {
  open("s.mlir", script(R"(
    %m = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %v = transform.get_result %m[0] : (!op) -> !value
    %p = transform.param.constant 4 : i64 -> !param
    %t:2 = transform.structured.tile_using_for %m tile_sizes [%p] : (!op, !param) -> (!op, !op)
    transform.print %t#1 : !op
    transform.print %m : !op)",
                        ""));
  std::vector<int> data = askAbout("semanticTokens/full")["data"];
  std::vector<std::string> tokens;
  for (int at = 0, line = 0, column = 0; at < std::ssize(data); at += 5) {
    line += data[at];
    column = (data[at] == 0 ? column : 0) + data[at + 1];
    Json range = {{"start", {{"line", line}, {"character", column}}},
                  {"end", {{"line", line}, {"character", column + data[at + 2]}}}};
    tokens.push_back(client->slice(uri, range) + " " + std::to_string(data[at + 3]) + " " +
                     std::to_string(data[at + 4]));
  }
  EXPECT_THAT(tokens,
              ElementsAre("@__transform_main 3 1", "%root 0 1", "%m 0 1", "%root 0 0", "%v 1 1",
                          "%m 0 0", "%p 2 1", "%t 0 1", "%m 0 2", "%p 2 0", "%t#1 0 0", "%m 0 4"));
}

} // namespace
} // namespace tlsp::test
