#include "test/lsp/Fixture.h"

#include <csignal>
#include <unistd.h>

namespace tlsp::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

const std::string kLoop = R"(
    %all = transform.structured.match interface{LinalgOp} in %root : (!op) -> !op
    transform.foreach %all : !op {
    ^bb0(%each: !op):
      transform.annotate %each "seen" : !op
    })";
const std::string kPass =
    "    %new = transform.apply_registered_pass \"cse\" to %fn : (!op) -> !op\n";
const std::string kStaleUse = "    transform.annotate %mm \"late\" : !op\n";

class RunViews : public ServerTest {
protected:
  /// Each as "line: label", lines from 1.
  std::vector<std::string> hints(const std::string &uri) {
    std::vector<std::string> found;
    for (const Json &hint : client.request("textDocument/inlayHint", whole(uri)))
      found.push_back(std::to_string(hint["position"]["line"].get<int>() + 1) + ": " +
                      hint["label"].get<std::string>());
    return found;
  }
  Json actionsAt(const std::string &uri, const std::string &marked, const Json &only = nullptr) {
    Json params = client.at(uri, marked);
    params["range"] = {{"start", params["position"]}, {"end", params["position"]}};
    params["context"] = {{"diagnostics", Json::array()}, {"only", only}};
    return client.request("textDocument/codeAction", params);
  }
  /// Each as "name state summary".
  std::vector<std::string> handles(const Json &params) {
    std::vector<std::string> found;
    for (Json result = client.request("transform/handles", params);
         Json &handle : result["handles"])
      found.push_back(handle["name"].get<std::string>() + " " + handle["state"].get<std::string>() +
                      (handle.contains("holding")
                           ? " " + handle["holding"]["summary"].get<std::string>()
                           : ""));
    return found;
  }
  std::string showPayload(const std::string &uri, const std::string &marked) {
    Json arguments = Json::array({uri, client.at(uri, marked)["position"]});
    std::string shown =
        client.request("workspace/executeCommand",
                       {{"command", "transform-lsp.showPayload"}, {"arguments", arguments}});
    EXPECT_EQ(client.waitForMethod("window/showDocument")["uri"], shown);
    return shown.substr(std::string_view("file://").size());
  }
};

TEST_F(RunViews, PreviewShowsThePayloadAroundTheStepAtTheCursor) {
  std::string uri = openOnly(script(kMatches + kTile));
  Json params = client.at(uri, "tile_sizes");
  params["original"] = true;
  params["ops"] = true;
  Json preview = client.request("transform/preview", params);
  EXPECT_EQ(preview["version"], 1);
  EXPECT_EQ(preview["status"], "applied");
  EXPECT_EQ(preview["original"], preview["before"]);
  std::string after = preview["after"];
  EXPECT_THAT(preview["before"].get<std::string>(), Not(HasSubstr("scf.for")));
  EXPECT_THAT(after, AllOf(HasSubstr("tensor<8x16xf32>"), Not(HasSubstr("named_sequence"))));

  std::string shown = client.open("untitled:after", after);
  std::vector<std::string> made;
  std::vector<std::string> sources;
  auto range = [](const Json &line, const Json &column, const Json &endLine,
                  const Json &endColumn) {
    return Json{{"start", {{"line", line}, {"character", column}}},
                {"end", {{"line", endLine}, {"character", endColumn}}}};
  };
  std::vector<std::int64_t> numbers = preview["afterOps"];
  for (std::size_t at = 10; at < numbers.size(); ++at)
    numbers[at] += numbers[at - 10];
  for (auto op = numbers.begin(); op != numbers.end(); op += 10) {
    if (op[1] != preview["step"]["id"])
      continue;
    made.push_back(client.slice(shown, range(op[2], op[3], op[4], op[5])));
    sources.push_back(client.slice(preview["files"].at(op[6]), range(op[7], op[8], op[7], op[9])));
  }
  EXPECT_THAT(sources, testing::Each("linalg.matmul"));
  EXPECT_THAT(made, Contains(AllOf(HasSubstr("linalg.matmul"), Not(HasSubstr("scf.for")))));

  client.replace(uri, "[8, 16]", "[4, 16]");
  preview = client.request("transform/preview", params);
  EXPECT_EQ(preview["version"], 2);
  EXPECT_THAT(preview["after"].get<std::string>(), HasSubstr("tensor<4x16xf32>"));
}

TEST_F(RunViews, PreviewKeepsQuotesBackslashesAndOtherAlphabets) {
  for (std::string attribute : {R"("a\\b")", "#acme<\"größe\">"}) {
    std::string payload = "func.func private @f() attributes {a = " + attribute + "}\n";
    std::string uri =
        openOnly("// RUN: mlir-opt %s --allow-unregistered-dialect --transform-interpreter\n" +
                     script("", payload),
                 std::to_string(attribute.size()) + ".mlir");
    Json preview = client.request("transform/preview", LspClient::about(uri));
    EXPECT_EQ(preview["after"], "module {\n  " + payload + "}\n") << preview.value("reason", "");
    EXPECT_FALSE(preview.contains("afterOps"));
  }
}

TEST_F(RunViews, PreviewSaysWhyItHasNothing) {
  auto verdict = [&](const Json &params) {
    Json preview = client.request("transform/preview", params);
    return preview["status"].get<std::string>() + ": " + preview.value("reason", "");
  };
  EXPECT_THAT(verdict(LspClient::about(openOnly(script(kMatches, ""), "a.mlir"))),
              AllOf(HasSubstr("unavailable: "), HasSubstr("payload")));
  EXPECT_THAT(verdict(LspClient::about(openOnly(kMatmulPayload, "b.mlir"))),
              HasSubstr("no transform script"));
  std::string uri = openOnly(script(kMatches + kTile + kStaleUse + kPass));
  EXPECT_EQ(verdict(client.at(uri, "tile_sizes")), "applied: ");
  EXPECT_THAT(verdict(client.at(uri, "\"late")), HasSubstr("failed: "));
  EXPECT_THAT(verdict(client.at(uri, "\"cse")), HasSubstr("failed: "));
}

TEST_F(RunViews, StepsFormATreeWhoseIdsSelectAnIteration) {
  std::string uri = openOnly(script(kLoop));
  Json result = client.request("transform/steps", LspClient::about(uri));
  EXPECT_EQ(result["runs"][0]["steps"], 4);
  Json loop = result["steps"][0]["children"][1];
  EXPECT_EQ(client.slice(uri, loop["nameRange"]), "transform.foreach");
  ASSERT_EQ(loop["children"].size(), 2);
  EXPECT_EQ(loop["children"][1]["iteration"], 1);

  for (int round : {0, 1}) {
    Json params = LspClient::about(uri);
    params["step"] = loop["children"][round]["id"];
    std::string after = client.request("transform/preview", params)["after"];
    EXPECT_EQ(after.find("seen") != after.rfind("seen"), round == 1);
    EXPECT_THAT(handles(params),
                Contains(round == 0 ? "%each live linalg.fill" : "%each live linalg.matmul"));
  }
  Json unknown = LspClient::about(uri);
  unknown["step"] = 123456;
  EXPECT_EQ(client.request("transform/preview", unknown)["status"], "unavailable");
}

TEST_F(RunViews, EachSectionHasItsOwnPreview) {
  std::string uri = openAndWait(script(kMatches) + "// -----\n" + script(kMatches + kTile));
  EXPECT_EQ(status["summary"], "applied 2 of 2 scripts");
  for (auto [place, tiled] : {std::pair{"%fn", false}, {"tile_sizes", true}}) {
    std::string after = client.request("transform/preview", client.at(uri, place))["after"];
    EXPECT_EQ(after.find("scf.for") != std::string::npos, tiled);
  }
}

TEST_F(RunViews, HandlesAreListedAsTheyStandAfterTheStep) {
  std::string uri = openOnly(script(kMatches + kPass));
  EXPECT_THAT(handles(client.at(uri, "%mm")),
              ElementsAre("%root live builtin.module", "%mm live linalg.matmul"));
  EXPECT_THAT(handles(client.at(uri, "\"cse")),
              ElementsAre("%root live builtin.module", "%mm invalidated linalg.matmul",
                          "%fn consumed func.func", "%new live func.func"));
  EXPECT_EQ(client.request("transform/handles", client.at(uri, "%mm"))["handles"][1]["atCursor"],
            true);
  std::string alone = openOnly(script(kMatches + kTile, ""), "alone.mlir");
  EXPECT_THAT(handles(client.at(alone, "tile_sizes")), Contains("%mm consumed"));
}

TEST_F(RunViews, DecorationsMarkDeadUsesAndHowFarTheRunGot) {
  std::string uri = openOnly(script(kMatches + kTile + kStaleUse + kPass));
  Json marks = client.request("transform/decorations", LspClient::about(uri));
  ASSERT_EQ(marks["deadHandles"].size(), 1);
  EXPECT_EQ(marks["deadHandles"][0]["start"], client.at(uri, "%mm \"late")["position"]);
  EXPECT_EQ(marks["consumed"].size(), 2);
  EXPECT_EQ(client.slice(uri, marks["executed"].back()["range"]), "transform.annotate");
  EXPECT_NE(marks["executed"].back()["outcome"], "success");
}

TEST_F(RunViews, InlayHintsShowResultsConsumptionAndVictims) {
  std::string uri = openOnly(script(kMatches + kTile + kPass + R"(
    %size = transform.param.constant 32 : i64 -> !param
    %none = transform.structured.match ops{["scf.while"]} in %new : (!op) -> !op
    %both = transform.structured.match ops{["scf.for"]} in %new : (!op) -> !op)"));
  EXPECT_THAT(hints(uri),
              ElementsAre("2: builtin.module", "3: linalg.matmul", "4: func.func",
                          "5: linalg.matmul", "5: scf.for each", "5: consumed", "6: func.func",
                          "6: consumed", "6: invalidates %tiled, %loops#0, %loops#1", "8: = 32",
                          "9: empty", "10: 2 × scf.for"));
  configure({{"inlayHints", {{"results", false}, {"invalidated", false}}}});
  EXPECT_THAT(hints(uri), ElementsAre("5: consumed", "6: consumed"));
  configure({{"inlayHints", {{"results", false}, {"consumed", false}}}});
  EXPECT_THAT(hints(uri), ElementsAre(HasSubstr("invalidates")));
}

TEST_F(RunViews, InlayHintsMarkAStepThatChangesNothing) {
  const std::string cse = "transform.apply_cse to %fn : !op\n";
  std::vector<std::string> found = hints(openOnly(script(kMatches + kTile + cse + cse)));
  std::erase_if(found, [](const std::string &hint) { return !hint.ends_with("no change"); });
  EXPECT_THAT(found, ElementsAre("7: no change"));
}

TEST_F(RunViews, InlayHintsMoveWithTheTextBeforeTheNextRun) {
  start(Json::parse(R"({"initializationOptions": {"debounce": 60000},
                        "capabilities": {"workspace": {"inlayHint": {"refreshSupport": true}}}})"));
  std::string uri = openAndWait(script(kMatches));
  client.waitForMethod("workspace/inlayHint/refresh");
  client.edit(uri, 0, 0, "\n\n");
  EXPECT_THAT(hints(uri), ElementsAre("4: builtin.module", "5: linalg.matmul", "6: func.func"));
}

TEST_F(RunViews, EachQuickFixRemovesTheError) {
  std::string uri = openAndWait(script(kMatches + kTile + kStaleUse));
  std::vector<std::string> texts;
  for (const Json &action : actionsAt(uri, "%mm \"late", Json::array({"quickfix"}))) {
    EXPECT_EQ(action["diagnostics"][0]["code"], "use-after-consume");
    texts.push_back(client.applied(uri, action["edit"]["changes"][uri]));
  }
  ASSERT_THAT(texts, AllOf(Contains(HasSubstr("ignore=use-after-consume")),
                           Contains(HasSubstr("expected-error"))));
  EXPECT_THAT(texts.front(), HasSubstr("annotate %tiled"));
  for (const std::string &text : texts) {
    client.edit(uri, 0, client.text(uri).size(), text);
    client.waitUntilIdle(uri);
    EXPECT_THAT(problems(uri), IsEmpty()) << text;
  }
  EXPECT_THAT(actionsAt(uri, "%fn", Json::array({"quickfix"})), IsEmpty());
}

TEST_F(RunViews, AQuickFixRunsAScriptThatItsRunLineHoldsBack) {
  std::string uri = openAndWait("// RUN: acme-opt %s --transform-interpreter\n" + script(kMatches));
  EXPECT_THAT(hover(uri, "%mm"), HasSubstr("run=true"));
  Json actions = actionsAt(uri, "%mm", Json::array({"quickfix"}));
  ASSERT_EQ(actions.size(), 1U);
  client.edit(uri, 0, client.text(uri).size(),
              client.applied(uri, actions[0]["edit"]["changes"][uri]));
  client.waitUntilIdle(uri);
  EXPECT_THAT(hover(uri, "%mm"), HasSubstr("tensor<64x64xf32>"));
  EXPECT_THAT(actionsAt(uri, "%mm", Json::array({"quickfix"})), IsEmpty());
}

TEST_F(RunViews, TheLensGivesTheOutcomeOnTheEntryPoint) {
  start({{"initializationOptions", {{"previewCommand", "editor.preview"}}}});
  std::string uri = openOnly(script(kMatches + kTile));
  Json lens = client.request("textDocument/codeLens", LspClient::about(uri)).at(0);
  EXPECT_EQ(lens["range"]["start"]["line"], 1);
  EXPECT_THAT(lens["command"]["title"].get<std::string>(), HasSubstr("applied 3 steps in "));
  EXPECT_EQ(lens["command"]["command"], "editor.preview");

  client.replace(uri, "    transform.yield", expandTypes(kStaleUse) + "    transform.yield");
  EXPECT_EQ(client.request("textDocument/codeLens", LspClient::about(uri))[0]["command"]["title"],
            "failed at line 7");
  configure({{"codeLens", false}});
  EXPECT_THAT(client.request("textDocument/codeLens", LspClient::about(uri)), IsEmpty());
}

TEST_F(RunViews, ImplementationLeadsToThePayload) {
  std::string uri = openOnly(script(kMatches + kTile));
  for (const char *handle : {"%mm", "%tiled"}) {
    Json found = client.request("textDocument/implementation", client.at(uri, handle));
    ASSERT_EQ(found.size(), 1);
    EXPECT_EQ(client.slice(uri, found[0]["range"]), "linalg.matmul");
  }
}

TEST_F(RunViews, ACommandOpensThePayloadInAFileThatGoesWithTheServer) {
  std::string uri = openOnly(script(kMatches + kTile));
  EXPECT_EQ(actionsAt(uri, "tile_sizes").back()["command"]["command"], "transform-lsp.showPayload");
  std::filesystem::path shown = showPayload(uri, "tile_sizes");
  EXPECT_EQ(shown.filename(), "main.after-line-5.mlir");
  EXPECT_THAT(readFile(shown), HasSubstr("scf.for"));
  client.closeInput();
  client.exitStatus();
  EXPECT_FALSE(std::filesystem::exists(shown.parent_path()));
}

TEST_F(RunViews, TheCommandIsNotOfferedToAClientThatShowsNoDocuments) {
  start({{"capabilities", {{"window", {{"showDocument", nullptr}}}}}});
  EXPECT_THAT(actionsAt(openOnly(script(kMatches + kTile)), "tile_sizes"), testing::IsEmpty());
}

TEST_F(RunViews, AClientThatDoesNotAnnounceItCanAskForTheCommand) {
  start({{"capabilities", {{"window", {{"showDocument", nullptr}}}}},
         {"initializationOptions", {{"showDocument", true}}}});
  std::string uri = openOnly(script(kMatches + kTile));
  EXPECT_EQ(actionsAt(uri, "tile_sizes").at(0)["command"]["command"], "transform-lsp.showPayload");
  EXPECT_THAT(readFile(showPayload(uri, "tile_sizes")), HasSubstr("scf.for"));
}

TEST_F(RunViews, EntryPointsMarkTheOneThatRuns) {
  start({{"initializationOptions", {{"entryPoint", "other"}}}});
  std::string uri = openOnly(script("", kMatmulPayload, R"(
  transform.named_sequence private @declared(!op {transform.readonly})
  transform.named_sequence @other(%r: !op {transform.readonly}) { transform.yield }
)"));
  Json found = client.request("transform/entryPoints", LspClient::about(uri))["entryPoints"];
  ASSERT_EQ(found.size(), 2);
  EXPECT_EQ(found[0]["name"], "other");
  EXPECT_EQ(found[0]["selected"], true);
  EXPECT_EQ(found[1]["selected"], false);
}

} // namespace
} // namespace tlsp::test
