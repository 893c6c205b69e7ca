#include "core/syntax/Lexer.h"
#include "test/lsp/Fixture.h"

#include <random>

namespace tlsp::test {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

class Survival : public ServerTest {
protected:
  /// Asks all that can be asked at a place, and expects a result for each.
  void askEverythingAt(const std::string &uri, std::size_t offset) {
    Json params = client.at(uri, offset);
    params["range"] = {{"start", params["position"]}, {"end", params["position"]}};
    params["positions"] = Json::array({params["position"]});
    params["context"] = {{"diagnostics", Json::array()}, {"includeDeclaration", true}};
    std::vector<std::pair<std::string, int>> sent;
    for (std::string feature :
         {"hover", "implementation", "codeAction", "inlayHint", "definition", "references",
          "documentHighlight", "selectionRange", "signatureHelp", "completion", "prepareRename",
          "prepareCallHierarchy"})
      sent.emplace_back(feature, client.send("textDocument/" + feature, params));
    for (const auto &[feature, id] : sent) {
      Json response = client.response(id);
      // Refusing to rename is an answer.
      ASSERT_TRUE(response.contains("result") ||
                  (feature == "prepareRename" && response["error"]["code"] == -32803))
          << feature << " at " << params << response;
    }
  }
  void askEverythingAbout(const std::string &uri) {
    for (const char *method :
         {"transform/steps", "transform/decorations", "transform/entryPoints",
          "textDocument/codeLens", "textDocument/documentSymbol", "textDocument/foldingRange",
          "textDocument/documentLink", "textDocument/semanticTokens/full"})
      EXPECT_FALSE(client.request(method, LspClient::about(uri)).is_null()) << method;
  }
};

std::vector<std::filesystem::path> casesStartingWith(const std::string &prefix) {
  std::vector<std::filesystem::path> found;
  for (const auto &entry : std::filesystem::recursive_directory_iterator(sourcePath("test/cases")))
    if (entry.path().filename().string().starts_with(prefix) && entry.path().extension() == ".mlir")
      found.push_back(entry.path());
  return found;
}

TEST_F(Survival, ReportsEachCrashAndHangAndAnswersTheNextRequest) {
  start({{"initializationOptions", {{"timeout", 1}}}});
  std::string healthy = openAndWait(script(kMatches));
  for (const char *prefix : {"crash-", "hang-"}) {
    ASSERT_THAT(casesStartingWith(prefix), Not(IsEmpty()));
    for (const std::filesystem::path &path : casesStartingWith(prefix)) {
      SCOPED_TRACE(path);
      std::string uri = openAndWait(readFile(path), path.filename());
      EXPECT_TRUE(std::ranges::any_of(client.diagnostics(uri),
                                      [](const Json &found) { return found["severity"] == 1; }));
      Json preview = client.request("transform/preview", LspClient::about(uri));
      EXPECT_NE(preview["status"], "applied");
      EXPECT_THAT(preview["reason"].get<std::string>(), Not(IsEmpty()));
      EXPECT_EQ(client.request("transform/preview", LspClient::about(healthy))["status"],
                "applied");
      client.close(uri);
    }
  }
}

TEST_F(Survival, ALongRunShowsProgressHoldsUpNothingAndEndsWithAnEdit) {
  start({{"initializationOptions", {{"timeout", 3600}}},
         {"capabilities", {{"window", {{"workDoneProgress", true}}}}}});
  std::string uri = openOnly(readFile(casesStartingWith("hang-opposed").at(0)));
  Json token = client.waitForMethod("window/workDoneProgress/create")["token"];
  Json begin = client.waitForMethod("$/progress");
  EXPECT_EQ(begin["token"], token);
  EXPECT_EQ(begin["value"]["kind"], "begin");

  int steps = client.send("transform/steps", LspClient::about(uri));
  EXPECT_THAT(hover(uri, "transform.yield"), HasSubstr("transform.yield"));
  EXPECT_THAT(hover(openAndWait(script(kMatches), "other.mlir"), "%mm"),
              HasSubstr("linalg.matmul"));

  client.edit(uri, 0, client.text(uri).size(), script(kMatches));
  client.waitFor([&](const Json &message) {
    return message.value("method", "") == "$/progress" && message["params"]["token"] == token &&
           message["params"]["value"]["kind"] == "end";
  });
  EXPECT_EQ(client.response(steps)["result"]["version"], 2);
}

TEST_F(Survival, AnswersEveryRequestAtEveryTokenOfTheExamples) {
  start();
  for (const char *name : {"mlp.mlir", "library/main.mlir", "library/library.mlir"}) {
    std::filesystem::path path = sourcePath("examples") / name;
    std::string text = readFile(path);
    std::string uri = client.open(path, text);
    client.waitUntilIdle(uri);
    for (const Token &token : lex(text, {0, static_cast<Offset>(text.size())}).tokens)
      ASSERT_NO_FATAL_FAILURE(askEverythingAt(uri, token.range.begin));
    askEverythingAbout(uri);
  }
}

TEST_F(Survival, RandomEditsLeaveTheSameFindingsAsOpeningTheResult) {
  start({{"initializationOptions", {{"debounce", 5}}}});
  const std::string original = readFile(sourcePath("examples/stale-handle.mlir"));
  std::string uri = openOnly(original);
  // NOLINTNEXTLINE(bugprone-random-generator-seed): a failure must be repeatable.
  std::mt19937 random(1);
  const std::vector<std::string> insertions = {"",  "",   "\n",  "}",         "{",
                                               "(", "\"", "%mm", "// -----\n"};
  for (int round = 0; round < 12; ++round) {
    for (int count = 0; count < 4; ++count) {
      std::size_t offset = random() % (client.text(uri).size() - 8);
      std::size_t length = random() % 8;
      client.edit(uri, offset, length, insertions[random() % insertions.size()]);
      ASSERT_NO_FATAL_FAILURE(askEverythingAt(uri, random() % client.text(uri).size()));
    }
    askEverythingAbout(uri);
    client.waitUntilIdle(uri);
    std::string text = client.text(uri);
    Json afterEdits = client.diagnostics(uri);
    client.close(uri);
    client.inbox.clear();
    openAndWait(text);
    ASSERT_EQ(afterEdits, client.diagnostics(uri)) << text;
    client.edit(uri, 0, text.size(), original);
  }
}

class Keystrokes : public Survival {
protected:
  /// Types a line into the schedule, and calls back after each character with the cursor.
  void type(const std::function<void(std::size_t)> &afterKey) {
    uri = openAndWait(readFile(sourcePath("examples/mlp.mlir")));
    std::size_t cursor = client.text(uri).find("\n\n    // Tile the consumer");
    ASSERT_NE(cursor, std::string::npos);
    for (char key : expandTypes("\n    %new = transform.structured.match ops{[\"arith.addf\"]} in "
                                "%relu : (!op) -> !op")) {
      client.edit(uri, cursor++, 0, std::string(1, key));
      SCOPED_TRACE(client.text(uri).substr(cursor - 30, 30));
      ASSERT_NO_FATAL_FAILURE(afterKey(cursor));
    }
  }
  void expectPayloadOnHover() {
    std::string text = hover(uri, "%ew =");
    ASSERT_THAT(text, HasSubstr("2 × linalg.generic"));
    ASSERT_THAT(text, Not(HasSubstr("earlier version")));
  }

  std::string uri;
};

TEST_F(Keystrokes, HoverAboveTheCursorShowsThePayloadBeforeAnyRun) {
  start({{"initializationOptions", {{"debounce", 60000}}}});
  type([&](std::size_t) { expectPayloadOnHover(); });
}

TEST_F(Keystrokes, EveryRequestIsAnsweredAtEveryPrefixAndHoverHoldsAfterEachRun) {
  start({{"initializationOptions", {{"debounce", 0}}}});
  type([&](std::size_t cursor) {
    askEverythingAt(uri, cursor);
    client.waitUntilIdle(uri);
    expectPayloadOnHover();
    EXPECT_EQ(client.request("transform/preview", client.at(uri, "%ew ="))["status"], "applied");
    EXPECT_THAT(client.request("transform/handles", client.at(uri, cursor))["handles"].dump(),
                HasSubstr("%relu"));
    client.inbox.clear();
  });
  EXPECT_THAT(hover(uri, "%new"), HasSubstr("empty"));
}

} // namespace
} // namespace tlsp::test
