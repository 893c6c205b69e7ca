#include "core/jobs/Sanitizer.h"
#include "test/lsp/Fixture.h"
#include "test/support/Misbehaviour.h"

#include <regex>
#include <sys/resource.h>

namespace tlsp::test {
namespace {

using testing::HasSubstr;

class Protocol : public ServerTest {
protected:
  int errorOf(const std::string &method, const Json &params) {
    return client.response(client.send(method, params)).at("error").at("code");
  }
  Json anonymousError() { return client.response(nullptr).at("error"); }
  void expectStillServing() {
    std::string uri = client.open("untitled:probe", script(""));
    EXPECT_EQ(client.request("transform/entryPoints", LspClient::about(uri))["entryPoints"].size(),
              1);
    client.close(uri);
  }
};

TEST_F(Protocol, ExitsWithZeroOnlyAfterShutdown) {
  EXPECT_EQ(start()["serverInfo"]["name"], "transform-lsp");
  EXPECT_TRUE(client.request("shutdown", nullptr).is_null());
  EXPECT_EQ(errorOf("textDocument/hover", Json::object()), -32600);
  client.notify("exit", nullptr);
  EXPECT_EQ(client.exitStatus(), 0);

  LspClient hasty;
  hasty.initialize();
  hasty.notify("exit", nullptr);
  EXPECT_EQ(hasty.exitStatus(), 1);

  LspClient stranger;
  stranger.notify("exit", nullptr);
  EXPECT_EQ(stranger.exitStatus(), 1);
}

TEST_F(Protocol, DropsNotificationsAfterShutdown) {
  start();
  client.request("shutdown", nullptr);
  client.open("untitled:late", "not MLIR");
  client.notify("textDocument/didSave", LspClient::about("untitled:unknown"));
  EXPECT_EQ(errorOf("shutdown", nullptr), -32600);
  EXPECT_EQ(errorOf("initialize", Json::object()), -32600);
  client.notify("exit", nullptr);
  EXPECT_EQ(client.exitStatus(), 0);
  EXPECT_THAT(client.inbox, testing::IsEmpty());
}

TEST_F(Protocol, GivesBackEachIdAsItCame) {
  start();
  for (const Json &id : {Json(0), Json(-1), Json(2147483647), Json(""), Json("7"), Json("é")}) {
    client.sendBody(Json{{"jsonrpc", "2.0"}, {"id", id}, {"method", "unheardOf"}}.dump());
    Json reply = client.response(id);
    EXPECT_EQ(reply["jsonrpc"], "2.0");
    EXPECT_EQ(reply["id"].dump(), id.dump());
    EXPECT_FALSE(reply.contains("result"));
  }
}

TEST_F(Protocol, EndsWhenTheClientGoesAway) {
  openOnly(script(kMatches));
  client.closeInput();
  EXPECT_EQ(client.exitStatus(), 1);
}

TEST_F(Protocol, RefusesRequestsOutOfOrder) {
  EXPECT_EQ(errorOf("textDocument/hover", Json::object()), -32002);
  EXPECT_EQ(errorOf("shutdown", nullptr), -32002);
  client.open("untitled:early", "");
  EXPECT_EQ(errorOf("initialize", 7), -32602);
  start();
  EXPECT_EQ(errorOf("initialize", Json::object()), -32600);
  EXPECT_EQ(errorOf("transform/steps", LspClient::about("untitled:early")), -32602);
}

TEST_F(Protocol, RefusesUnknownRequestsAndIgnoresUnknownNotifications) {
  start();
  client.notify("$/unheardOf", Json::object());
  client.notify("$/cancelRequest", {{"id", 999}});
  client.sendBody(R"({"jsonrpc": "2.0", "id": 999, "result": null})");
  EXPECT_EQ(errorOf("$/unheardOf", Json::object()), -32601);
  EXPECT_TRUE(client.inbox.empty());
}

TEST_F(Protocol, AnswersMalformedMessages) {
  start();
  for (const char *body : {"{", "", "nul", R"({"id": 1e999})"}) {
    client.sendBody(body);
    EXPECT_EQ(anonymousError()["code"], -32700) << body;
  }
  for (const char *body : {"[]", "3", "null", "{}", R"([{"jsonrpc": "2.0", "method": "exit"}])",
                           R"({"jsonrpc": "2.0", "method": 1})",
                           R"({"jsonrpc": "2.0", "id": {}, "method": "shutdown"})"}) {
    client.sendBody(body);
    EXPECT_EQ(anonymousError()["code"], -32600) << body;
  }
  client.sendBody(R"({"id": "text", "method": "shutdown"})");
  EXPECT_EQ(client.response("text")["error"]["code"], -32600);
  expectStillServing();
}

TEST_F(Protocol, FindsTheNextMessageAfterBadHeaders) {
  start();
  for (const char *header : {"Content-Length: many", "Content-Length: -1", "Content-Type: text"}) {
    client.sendBytes(std::string(header) + "\r\n\r\n{\"lost\": true}");
    EXPECT_THAT(anonymousError()["message"].get<std::string>(), HasSubstr("Content-Length"));
    expectStillServing();
  }
  std::string body = R"({"jsonrpc": "2.0", "id": "typed", "method": "shutdown"})";
  client.sendBytes("Content-Type: application/vscode-jsonrpc; charset=utf-8\r\ncontent-length:" +
                   std::to_string(body.size()) + "\r\n\r\n");
  for (char byte : body)
    client.sendBytes({&byte, 1});
  EXPECT_TRUE(client.response("typed").contains("result"));
}

TEST_F(Protocol, ReadsEveryBodyAsUtf8) {
  start();
  std::string body = R"({"jsonrpc": "2.0", "id": "x", "method": "a\\ud800\udc00"})";
  client.sendBytes("Content-Length: " + std::to_string(body.size()) +
                   "\r\nContent-Type: application/vscode-jsonrpc; charset=utf8\r\n\r\n" + body);
  EXPECT_EQ(client.response("x")["error"]["message"], "unknown method a\\ud800\uFFFD");
}

TEST_F(Protocol, NamesItsLimits) {
  start();
  client.sendBytes("Content-Length: 999999999999\r\n\r\n" + std::string(100000, 'x'));
  EXPECT_THAT(anonymousError()["message"].get<std::string>(),
              HasSubstr("limit of 256 MB (--max-message-size)"));
  client.sendBody(R"({"jsonrpc": "2.0", "id": "deep", "method": "shutdown", "params": )" +
                  std::string(200000, '[') + std::string(200000, ']') + "}");
  EXPECT_THAT(client.response("deep")["error"]["message"].get<std::string>(),
              HasSubstr("limit of 128 (--max-json-depth)"));
  std::string uri = client.open("untitled:brackets", "// \" " + std::string(500, '['));
  EXPECT_EQ(client.request("transform/entryPoints", LspClient::about(uri))["version"], 1);
}

TEST_F(Protocol, SkipsAMessageOverTheLimitWithoutHoldingIt) {
  start();
  constexpr int kMegabytes = 300;
  rlimit cap{rlim_t{64} << 20U, rlim_t{64} << 20U};
  if (!kUnderAddressSanitizer)
    ASSERT_EQ(prlimit(client.pid(), RLIMIT_DATA, &cap, nullptr), 0);
  client.sendBytes("Content-Length: " + std::to_string(kMegabytes << 20U) + "\r\n\r\n");
  EXPECT_THAT(client.waitForMethod("window/showMessage")["message"].get<std::string>(),
              HasSubstr("--max-message-size"));
  const std::string megabyte(1U << 20U, ' ');
  for (int count = 0; count < kMegabytes; ++count)
    client.sendBytes(megabyte);
  EXPECT_EQ(anonymousError()["code"], -32700);
  EXPECT_EQ(errorOf("unheardOf", nullptr), -32601);
  EXPECT_THAT(client.inbox, testing::IsEmpty());
}

TEST_F(Protocol, TakesItsLimitsFromTheCommandLine) {
  LspClient other({"--max-message-size=1", "--max-json-depth=2000"});
  other.initialize();
  auto nested = [](std::size_t depth) {
    return R"("params": {"settings": )" + std::string(depth - 2, '[') +
           std::string(depth - 2, ']') + "}}";
  };
  other.sendBody(R"({"jsonrpc": "2.0", "id": "deep", "method": "unheardOf", )" + nested(2000));
  EXPECT_EQ(other.response("deep")["error"]["code"], -32601);
  // A notification gets no reply, whatever is wrong with it.
  other.sendBody(R"({"jsonrpc": "2.0", "method": "workspace/didChangeConfiguration", )" +
                 nested(2001));
  EXPECT_THAT(other.waitForMethod("window/logMessage")["message"].get<std::string>(),
              HasSubstr("limit of 2000"));
  other.sendBody(std::string((1U << 20U) + 1, ' '));
  EXPECT_THAT(other.response(nullptr)["error"]["message"].get<std::string>(),
              HasSubstr("limit of 1 MB"));
}

TEST_F(Protocol, RefusesWrongParameterTypes) {
  std::string uri = openOnly(script(kMatches));
  for (const char *method : {"textDocument/hover", "textDocument/implementation",
                             "transform/preview", "transform/handles"}) {
    for (const Json &params :
         {Json(), Json(3), Json::array(), Json{{"textDocument", {{"uri", 3}}}}})
      EXPECT_EQ(errorOf(method, params), -32602) << method << params;
    for (const Json &position : {Json("here"), Json{{"line", -1}, {"character", 0}},
                                 Json{{"line", "1"}, {"character", 0}}, Json{{"line", 1}}}) {
      Json params = LspClient::about(uri);
      params["position"] = position;
      EXPECT_EQ(errorOf(method, params), -32602) << method << params;
    }
  }
}

TEST_F(Protocol, ClampsPositionsPastTheEnd) {
  std::string uri = openOnly("// one\n");
  Json far = {{"line", 4000000000000}, {"character", 4000000000000}};
  Json params = LspClient::about(uri);
  params["position"] = far;
  EXPECT_TRUE(client.request("textDocument/hover", params).is_null());
  Json change = {{"range", {{"start", far}, {"end", far}}}, {"text", script("")}};
  client.notify("textDocument/didChange", {{"textDocument", {{"uri", uri}, {"version", 2}}},
                                           {"contentChanges", Json::array({change})}});
  Json found = client.request("transform/entryPoints", LspClient::about(uri));
  EXPECT_EQ(found["entryPoints"][0]["range"]["start"]["line"], 2);
}

TEST_F(Protocol, AColumnPastTheEndOfALineMeansItsEnd) {
  for (std::string ending : {"\n", "\r\n", "\r"}) {
    std::string uri = openOnly("transform.named_sequence @s" + ending + "() { }");
    Json far = {{"line", 0}, {"character", 1000}};
    Json change = {{"range", {{"start", far}, {"end", far}}}, {"text", "_more"}};
    client.notify("textDocument/didChange", {{"textDocument", {{"uri", uri}, {"version", 2}}},
                                             {"contentChanges", Json::array({change})}});
    EXPECT_EQ(
        client.request("transform/entryPoints", LspClient::about(uri))["entryPoints"][0]["name"],
        "s_more");
  }
}

TEST_F(Protocol, IgnoresEditsThatItCannotMake) {
  std::string uri = openOnly(script(""));
  Json wipe = {{"text", ""}};
  client.notify("textDocument/didChange",
                {{"textDocument", {{"uri", "file:///never/opened.mlir"}, {"version", 2}}},
                 {"contentChanges", Json::array({wipe})}});
  EXPECT_THAT(client.waitForMethod("window/logMessage")["message"].get<std::string>(),
              HasSubstr("not open"));
  client.notify("textDocument/didChange", {{"textDocument", {{"uri", uri}, {"version", 2}}},
                                           {"contentChanges", Json::array({wipe, {{"text", 3}}})}});
  Json found = client.request("transform/entryPoints", LspClient::about(uri));
  EXPECT_EQ(found["version"], 1);
  EXPECT_EQ(found["entryPoints"].size(), 1);
}

TEST_F(Protocol, KeepsColumnsAfterInvalidUnicode) {
  start();
  client.sendBody(R"({"jsonrpc": "2.0", "method": "textDocument/didOpen", "params":
    {"textDocument": {"uri": "untitled:odd", "version": 1, "text": "module attributes {a = \")"
                  "\xe9"
                  R"(\ud800\ud83d\ude00\"} { transform.named_sequence @s() { } }"}}})");
  Json found = client.request("transform/entryPoints", LspClient::about("untitled:odd"));
  EXPECT_EQ(found["entryPoints"][0]["range"]["start"]["character"],
            std::string("module attributes {a = \"1234\"} { transform.named_sequence ").size());
}

TEST_F(Protocol, SendsValidUtf8WhateverMlirPrints) {
  folder.write("latin.mlir", "func.func @f() attributes {a = #foo<\xe9>} { return }\n\xe9");
  std::string uri = openAndWait("// transform-lsp: payload=latin.mlir\n" + script("", ""));
  EXPECT_EQ(client.request("transform/preview", LspClient::about(uri))["version"], 1);
}

TEST_F(Protocol, ReplacesInvalidUtf8InWhatAStepPrints) {
  LspClient other({"--load-pass-plugin", misbehavingPlugin()});
  other.initialize();
  std::string uri = other.open(pathOf("a.mlir"), script(misbehave("print-latin1")));
  other.waitUntilIdle(uri);
  EXPECT_EQ(other.diagnostics(uri).at(0).at("message"), "caf\uFFFD");
  EXPECT_EQ(other.request("transform/preview", LspClient::about(uri))["output"], "caf\uFFFD\n");
}

TEST_F(Protocol, CountsColumnsAsNegotiated) {
  const std::string before = "module attributes {a = \"é😀\"} { transform.named_sequence ";
  for (auto [name, fewer] : {std::pair{"utf-8", 0}, {"utf-16", 3}, {"utf-32", 4}}) {
    LspClient other;
    Json general = {{"positionEncodings", Json::array({"utf-7", name, "utf-16"})}};
    Json result = other.initialize({{"capabilities", {{"general", general}}}});
    EXPECT_EQ(result["capabilities"]["positionEncoding"], name);
    std::string uri = other.open("untitled:wide", before + "@s() { } }");
    Json found = other.request("transform/entryPoints", LspClient::about(uri));
    EXPECT_EQ(found["entryPoints"][0]["range"]["start"]["character"], before.size() - fewer);
  }
}

TEST_F(Protocol, AnEditInsideASurrogatePairKeepsTheCharacterWhole) {
  std::string uri = openOnly("transform.named_sequence @\"😀\"() { }");
  Json inside = {{"line", 0}, {"character", 28}};
  Json change = {{"range", {{"start", inside}, {"end", inside}}}, {"text", "x"}};
  client.notify("textDocument/didChange", {{"textDocument", {{"uri", uri}, {"version", 2}}},
                                           {"contentChanges", Json::array({change})}});
  EXPECT_EQ(
      client.request("transform/entryPoints", LspClient::about(uri))["entryPoints"][0]["name"],
      "x😀");
}

TEST_F(Protocol, LosesNothingWhileTheClientIsNotReading) {
  start();
  // The replies repeat the method's name, and together fill the pipe many times over.
  const std::string method(20000, 'm');
  std::vector<int> ids(200);
  for (int &id : ids)
    id = client.send(method, nullptr);
  for (int id : ids)
    EXPECT_EQ(client.response(id)["error"]["message"], "unknown method " + method);
}

TEST_F(Protocol, AnswersAWaitingRequestOnceWhenItIsCancelledClosedOrShutDown) {
  start({{"initializationOptions", {{"debounce", 60000}}}});
  auto waiting = [&](const std::string &name) {
    std::string uri = openAndWait(script(kMatches), name);
    client.edit(uri, 0, 0, "\n");
    return client.send("transform/steps", LspClient::about(uri));
  };
  int cancelled = waiting("a.mlir");
  client.notify("$/cancelRequest", {{"id", cancelled}});
  client.notify("$/cancelRequest", {{"id", cancelled}});
  int closed = waiting("b.mlir");
  client.close(uriOf(pathOf("b.mlir")));
  int abandoned = waiting("c.mlir");
  client.request("shutdown", nullptr);
  for (int id : {cancelled, closed, abandoned})
    EXPECT_EQ(client.response(id)["error"]["code"], -32800);
  client.notify("exit", nullptr);
  EXPECT_EQ(client.exitStatus(), 0);
  for (const Json &message : client.inbox)
    EXPECT_TRUE(message.contains("method")) << message;
}

TEST(ProtocolDocs, DescribeEveryCustomMethodAndCommand) {
  std::string docs = readFile(sourcePath("docs/protocol.md"));
  const std::regex custom(R"re("(transform/\w+|transform-lsp\.\w+)")re");
  int found = 0;
  for (const auto &entry :
       std::filesystem::recursive_directory_iterator(sourcePath("server/lsp"))) {
    std::string text = entry.is_regular_file() ? readFile(entry.path()) : "";
    for (std::sregex_iterator match(text.begin(), text.end(), custom), end; match != end; ++match) {
      std::string name = (*match)[1];
      EXPECT_THAT(docs, HasSubstr((name.starts_with("transform/") ? "### `" : "| `") + name + "`"));
      ++found;
    }
  }
  EXPECT_GE(found, 7);
}

} // namespace
} // namespace tlsp::test
