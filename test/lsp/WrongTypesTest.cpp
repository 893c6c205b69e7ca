#include "test/lsp/Fixture.h"
#include "test/lsp/Methods.h"

namespace tlsp::test {
namespace {

using testing::AnyOf;

/// `value` with one part, at any depth, left out or replaced by a value of each type.
std::vector<Json> spoiled(const Json &value) {
  std::vector<Json> all{Json(), true, -1, 1e300, "text", Json::array(), Json::object()};
  if (!value.is_structured())
    return all;
  for (const auto &item : value.items()) {
    Json::json_pointer place = Json::json_pointer() / item.key();
    for (Json &part : spoiled(item.value()))
      all.emplace_back(value)[place] = std::move(part);
    all.push_back(value.patch(Json::array({{{"op", "remove"}, {"path", place.to_string()}}})));
  }
  return all;
}

class WrongTypes : public ServerTest {
protected:
  /// Ends the server, and looks at all that no wait has taken.
  void expectNoStrayReply() {
    client.request("shutdown", nullptr);
    client.notify("exit", nullptr);
    EXPECT_EQ(client.exitStatus(), 0);
    for (const Json &message : client.inbox) {
      EXPECT_TRUE(message.contains("method")) << message;
      EXPECT_THAT(message.dump(), testing::Not(testing::HasSubstr("internal error")));
    }
  }
};

TEST_F(WrongTypes, EveryRequestGetsOneReplyThatBlamesTheParameters) {
  std::string uri = openAndWait(script(kMatches));
  Json params = paramsForAll(client, uri, client.text(uri).find("%root :"));
  params["step"] = 1;
  Json item =
      client.request("textDocument/prepareCallHierarchy", client.at(uri, "__transform")).at(0);
  std::vector<std::pair<std::string, Json>> requests{
      {"callHierarchy/incomingCalls", {{"item", item}}},
      {"callHierarchy/outgoingCalls", {{"item", item}}},
      {"mlir/convertFromBytecode", {{"uri", uri}}},
      {"mlir/convertToBytecode", {{"uri", uri}}},
      {"workspace/symbol", {{"query", "main"}}},
      {"workspace/executeCommand",
       {{"command", "transform-lsp.showPayload"}, {"arguments", {uri, params["position"]}}}}};
  for (const std::string &method : kDocumentRequests)
    requests.emplace_back(method, params);

  int count = 0;
  for (const auto &[method, valid] : requests) {
    for (const Json &wrong : spoiled(valid)) {
      Json reply = client.response(client.send(method, wrong));
      ASSERT_NE(reply.contains("result"), reply.contains("error")) << reply;
      if (reply.contains("error"))
        ASSERT_THAT(reply["error"]["code"].get<int>(), AnyOf(-32602, -32803))
            << method << wrong << reply;
      ++count;
    }
  }
  RecordProperty("requests", count);
  expectNoStrayReply();
}

TEST_F(WrongTypes, NoNotificationGetsAReplyOrStopsTheServer) {
  std::string uri = openAndWait(script(kMatches));
  Json range = whole(uri)["range"];
  Json document = {{"uri", uri}, {"version", 2}, {"text", script("")}};
  Json folders = Json::array({{{"uri", uriOf(pathOf("sub"))}, {"name", "sub"}}});
  Json settings = Json::parse(R"({"transformLsp": {
    "payload": "", "libraries": [""], "entryPoint": "", "timeout": 5, "run": "onType",
    "debounce": 0, "severities": {"crash": "error"}, "inlayHints": {"results": true}}})");

  int count = 0;
  for (const auto &[method, valid] : std::vector<std::pair<std::string, Json>>{
           {"initialized", Json::object()},
           {"$/cancelRequest", {{"id", 1}}},
           {"textDocument/didChange",
            {{"textDocument", document},
             {"contentChanges", Json::array({{{"range", range}, {"text", script("")}}})}}},
           {"textDocument/didSave", {{"textDocument", document}}},
           {"workspace/didChangeConfiguration", {{"settings", settings}}},
           {"workspace/didChangeWatchedFiles",
            {{"changes", Json::array({{{"uri", uri}, {"type", 2}}})}}},
           {"workspace/didChangeWorkspaceFolders",
            {{"event", {{"added", folders}, {"removed", folders}}}}},
           {"textDocument/didOpen", {{"textDocument", document}}},
           {"textDocument/didClose", {{"textDocument", document}}}}) {
    for (const Json &wrong : spoiled(valid)) {
      client.notify(method, wrong);
      ++count;
    }
  }
  RecordProperty("notifications", count);
  configure(Json::object());
  std::string fresh = openAndWait(script(kMatches), "fresh.mlir");
  EXPECT_EQ(client.request("transform/preview", LspClient::about(fresh))["status"], "applied");
  expectNoStrayReply();
}

TEST(WrongTypesInInitialize, AreRefusedOrIgnored) {
  Json valid = Json::parse(R"({
    "processId": null, "rootUri": "untitled:root", "workspaceFolders": [{"uri": "untitled:root"}],
    "initializationOptions": {"transformLsp": {}},
    "capabilities": {"general": {"positionEncodings": ["utf-16"]},
                     "textDocument": {"foldingRange": {"rangeLimit": 5}}}})");
  for (const Json &wrong : spoiled(valid)) {
    LspClient client;
    if (Json reply = client.response(client.send("initialize", wrong)); reply.contains("error")) {
      EXPECT_EQ(reply["error"]["code"], -32602) << wrong;
      client.initialize();
    }
    // Features that were set up twice would make the edit twice.
    std::string uri = client.open("untitled:a", "transform.named_sequence @s() { }");
    client.replace(uri, "()", "x()");
    EXPECT_EQ(
        client.request("transform/entryPoints", LspClient::about(uri))["entryPoints"][0]["name"],
        "sx")
        << wrong;
  }
}

} // namespace
} // namespace tlsp::test
