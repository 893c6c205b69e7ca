#include "test/lsp/Fixture.h"

namespace tlsp::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

const std::string kStaleUse = "    transform.annotate %mm \"late\" : !op\n";
/// Only a run finds that the handle has one op, not two.
const std::string kFailingStep = "    %a, %b = transform.split_handle %mm : (!op) -> (!op, !op)\n";

std::string library(const std::string &body) {
  return expandTypes("module attributes {transform.with_named_sequence} {\n"
                     "  transform.named_sequence @helper(%mm: !op {transform.readonly}) {\n" +
                     body + "    transform.yield\n  }\n}\n");
}

std::string libraryUser() {
  return "// transform-lsp: library=lib.mlir\n" +
         script(kMatches + "    transform.include @helper failures(propagate) (%mm) : (!op) -> ()",
                kMatmulPayload,
                "  transform.named_sequence private @helper(!op {transform.readonly})\n");
}

class Diagnostics : public ServerTest {
protected:
  /// Each publication and status up to `idle`, as "diagnostics 2" or the state.
  std::vector<std::string> story(const std::string &uri) {
    std::vector<std::string> events;
    while (events.empty() || events.back() != "idle") {
      Json params = client.waitFor([](const Json &) { return true; })["params"];
      if (params["version"] == client.version(uri))
        events.push_back(
            params.value("state", "diagnostics " + std::to_string(params["diagnostics"].size())));
    }
    return events;
  }
  void changedOnDisk(const std::string &name, const std::string &text) {
    Json event = {{"uri", uriOf(folder.write(name, text))}, {"type", 2}};
    client.notify("workspace/didChangeWatchedFiles", {{"changes", Json::array({event})}});
  }
};

TEST_F(Diagnostics, OfARunStayWhileALaterLineIsTypedButNotAnEarlierOne) {
  std::string uri =
      openAndWait(script(kMatches + kFailingStep + "    transform.annotate %mm \"a\" : !op\n"));
  client.replace(uri, "\"a\"", "\"ab\"");
  EXPECT_THAT(story(uri),
              ElementsAre("analysing", "diagnostics 1", "running", "diagnostics 1", "idle"));
  client.replace(uri, "%a, %b", "%a, %c");
  EXPECT_THAT(story(uri),
              ElementsAre("analysing", "diagnostics 0", "running", "diagnostics 1", "idle"));
}

TEST_F(Diagnostics, UnderlineTheOperandAndLinkTheConsumer) {
  std::string uri = openAndWait(script(kMatches + kTile + kStaleUse));
  ASSERT_THAT(problems(uri), ElementsAre("use-after-consume"));
  Json diagnostic = client.diagnostics(uri)[0];
  EXPECT_EQ(diagnostic["source"], "transform-lsp");
  EXPECT_EQ(diagnostic["severity"], 1);
  EXPECT_EQ(client.slice(uri, diagnostic["range"]), "%mm");
  std::vector<int> lines;
  for (const Json &related : diagnostic["relatedInformation"])
    lines.push_back(related["location"]["range"]["start"]["line"]);
  EXPECT_THAT(lines, Contains(4));

  client.replace(uri, "annotate %mm", "annotate %tiled");
  client.waitUntilIdle(uri);
  EXPECT_THAT(problems(uri), IsEmpty());
}

TEST_F(Diagnostics, PutNotesInTheMessageForAClientThatCannotShowThem) {
  start(Json::parse(
      R"({"capabilities": {"textDocument": {"publishDiagnostics": {"relatedInformation": false}}}})"));
  Json diagnostic = client.diagnostics(openAndWait(script(kMatches + kTile + kStaleUse)))[0];
  EXPECT_FALSE(diagnostic.contains("relatedInformation"));
  EXPECT_THAT(diagnostic["message"].get<std::string>(), HasSubstr("\nline 5: "));
}

TEST_F(Diagnostics, ComeFirstFromTheTextAndThenFromTheRun) {
  EXPECT_THAT(story(openOnly(script(kMatches + kFailingStep))),
              ElementsAre("analysing", "diagnostics 0", "running", "diagnostics 1", "idle"));
  EXPECT_THAT(story(openOnly(script(kMatches, ""), "alone.mlir")),
              ElementsAre("analysing", "diagnostics 0", "idle"));
}

TEST_F(Diagnostics, ABurstOfEditsCausesOneRun) {
  start({{"initializationOptions", {{"debounce", 60000}}}});
  std::string uri = openAndWait(script(kMatches));
  client.inbox.clear();
  for (int count = 0; count < 30; ++count)
    client.edit(uri, 0, 0, " ");
  client.notify("textDocument/didSave", LspClient::about(uri));
  client.waitUntilIdle(uri);
  EXPECT_EQ(std::ranges::count_if(client.inbox,
                                  [](const Json &message) {
                                    return message["params"].value("state", "") == "running";
                                  }),
            1);
}

TEST_F(Diagnostics, AreClearedOnClose) {
  std::string uri = openAndWait(script(kMatches + kTile + kStaleUse));
  client.inbox.clear();
  client.close(uri);
  EXPECT_THAT(client.waitForMethod("textDocument/publishDiagnostics")["diagnostics"], IsEmpty());
}

TEST_F(Diagnostics, WorkInUntitledDocumentsAndOddPaths) {
  start();
  for (const std::string &name : {std::string("untitled:Untitled-1"), pathOf("a b/é#%41.mlir")}) {
    std::string uri = client.open(name, script(kMatches + kTile + kStaleUse));
    client.waitUntilIdle(uri);
    ASSERT_THAT(problems(uri), ElementsAre("use-after-consume"));
    EXPECT_EQ(client.diagnostics(uri)[0]["relatedInformation"][0]["location"]["uri"], uri);
  }
}

TEST_F(Diagnostics, LandInTheLibraryAndFollowItsBuffer) {
  std::string lib = uriOf(folder.write("lib.mlir", library(kFailingStep)));
  std::string uri = openAndWait(libraryUser());
  EXPECT_EQ(problems(lib).size(), 1);
  EXPECT_EQ(status["summary"], "failed at lib.mlir:3");

  client.open(lib, library(""));
  Json rerun = client.waitUntilIdle(uri);
  EXPECT_GT(rerun["run"], status["run"]);
  EXPECT_EQ(rerun["runs"][0]["status"], "applied");
  client.waitUntilIdle(lib);
  EXPECT_THAT(problems(lib), IsEmpty());

  client.replace(lib, "    transform.yield", expandTypes(kFailingStep) + "    transform.yield");
  EXPECT_EQ(client.waitUntilIdle(uri)["runs"][0]["status"], "failed");
  client.waitUntilIdle(lib);
  EXPECT_EQ(problems(lib).size(), 1);

  client.inbox.clear();
  client.close(uri);
  Json cleared =
      client.waitFor([&](const Json &message) { return message["params"]["uri"] == lib; });
  EXPECT_EQ(cleared["params"]["version"], 2);
  EXPECT_THAT(problems(lib), IsEmpty());
}

TEST_F(Diagnostics, FollowTheDiskAgainWhenABufferCloses) {
  std::string lib = uriOf(folder.write("lib.mlir", library("")));
  openAndWait(library(kFailingStep), "lib.mlir");
  std::string uri = openAndWait(libraryUser());
  EXPECT_EQ(status["runs"][0]["status"], "failed");
  client.close(lib);
  EXPECT_EQ(client.waitUntilIdle(uri)["runs"][0]["status"], "applied");
}

TEST_F(Diagnostics, FollowWatchedPayloadAndSettingsFiles) {
  start(Json::parse(
      R"({"capabilities": {"workspace": {"didChangeWatchedFiles": {"dynamicRegistration": true}}}})"));
  EXPECT_THAT(client.waitForMethod("client/registerCapability").dump(),
              HasSubstr("**/.transform-lsp.json"));
  std::string uri = openAndWait(script(kMatches, ""));
  EXPECT_EQ(status["runs"][0]["status"], "unavailable");

  changedOnDisk(".transform-lsp.json", R"({"version": 1, "payload": "model.mlir"})");
  EXPECT_EQ(client.waitUntilIdle(uri)["runs"][0]["status"], "unavailable");
  changedOnDisk("model.mlir", kMatmulPayload);
  EXPECT_EQ(client.waitUntilIdle(uri)["runs"][0]["status"], "applied");
}

TEST_F(Diagnostics, AskToWatchAPayloadOutsideTheWorkspace) {
  Json watching = {{"dynamicRegistration", true}, {"relativePatternSupport", true}};
  start({{"rootUri", uriOf(pathOf("inside"))},
         {"capabilities", {{"workspace", {{"didChangeWatchedFiles", watching}}}}}});
  client.waitForMethod("client/registerCapability");
  folder.write("outside/model[1].mlir", kMatmulPayload);
  openAndWait("// transform-lsp: payload=../outside/model[1].mlir\n" + script(kMatches, ""),
              "inside/main.mlir");
  Json registration = client.waitForMethod("client/registerCapability")["registrations"][0];
  EXPECT_EQ(registration["registerOptions"]["watchers"][0]["globPattern"],
            (Json{{"baseUri", uriOf(pathOf("outside"))}, {"pattern", "model?1?.mlir"}}));
}

TEST_F(Diagnostics, FollowLiveSettings) {
  std::string uri = openAndWait(script(kMatches + kTile + kStaleUse));
  configure({{"severities", {{"use-after-consume", "hint"}}}});
  client.waitUntilIdle(uri);
  EXPECT_EQ(client.diagnostics(uri)[0]["severity"], 4);
  configure({{"timeout", "soon"}});
  EXPECT_THAT(client.waitForMethod("window/showMessage")["message"].get<std::string>(),
              HasSubstr("transformLsp.timeout must be"));
  client.waitUntilIdle(uri);
  EXPECT_EQ(client.diagnostics(uri)[0]["severity"], 1);
}

TEST_F(Diagnostics, RunOnSaveOrNeverIfToldSo) {
  start({{"initializationOptions", {{"transformLsp", {{"run", "onSave"}}}}}});
  std::string uri = openAndWait(script(kMatches + kFailingStep));
  EXPECT_EQ(problems(uri).size(), 1);
  client.edit(uri, 0, 0, "\n");
  EXPECT_THAT(client.waitUntilIdle(uri)["runs"][0]["reason"].get<std::string>(),
              HasSubstr("saved"));
  EXPECT_THAT(problems(uri), IsEmpty());
  client.notify("textDocument/didSave", LspClient::about(uri));
  client.waitUntilIdle(uri);
  EXPECT_EQ(problems(uri).size(), 1);

  configure({{"run", "off"}});
  Json preview = client.request("transform/preview", LspClient::about(uri));
  EXPECT_EQ(preview["status"], "unavailable");
  EXPECT_THAT(preview["reason"].get<std::string>(), HasSubstr("transformLsp.run"));
}

TEST_F(Diagnostics, EachWorkspaceFolderHasItsOwnSettings) {
  folder.write("one/model.mlir", kMatmulPayload);
  folder.write("two/other.mlir", kMatmulPayload);
  Json one = {{"uri", uriOf(pathOf("one"))}, {"name", "one"}};
  Json two = {{"uri", uriOf(pathOf("two"))}, {"name", "two"}};
  client.responders["workspace/configuration"] = [&](const Json &params) {
    Json answers = Json::array();
    for (const Json &item : params["items"]) {
      std::string scope = item.value("scopeUri", "");
      answers.push_back(scope.empty()
                            ? Json()
                            : Json{{"payload", one["uri"] == scope ? "model.mlir" : "other.mlir"}});
    }
    return answers;
  };
  start({{"workspaceFolders", Json::array({one})},
         {"capabilities", {{"workspace", {{"configuration", true}}}}}});
  client.waitForMethod("workspace/configuration");
  openAndWait(script(kMatches, ""), "one/deep/main.mlir");
  EXPECT_EQ(status["runs"][0]["status"], "applied");
  std::string second = openAndWait(script(kMatches, ""), "two/main.mlir");
  EXPECT_EQ(status["runs"][0]["status"], "unavailable");

  client.notify("workspace/didChangeWorkspaceFolders",
                {{"event", {{"added", Json::array({two})}, {"removed", Json::array()}}}});
  EXPECT_EQ(client.waitUntilIdle(second)["runs"][0]["status"], "applied");
}

TEST_F(Diagnostics, ARunThatEndsRefreshesTheViewsThatCanBe) {
  start(Json::parse(R"({"capabilities": {"workspace": {"codeLens": {"refreshSupport": true}}}})"));
  openAndWait(script(kMatches));
  client.waitForMethod("workspace/codeLens/refresh");
  for (const Json &message : client.inbox)
    EXPECT_NE(message["method"], "workspace/inlayHint/refresh");
}

} // namespace
} // namespace tlsp::test
