// Verify, Benchmark and Tune over the protocol.

#include "test/lsp/Fixture.h"

#include <regex>

namespace tlsp::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

class Execution : public ServerTest {
protected:
  Execution() {
    start({{"capabilities",
            {{"window", {{"workDoneProgress", true}}}, {"workspace", {{"applyEdit", true}}}}}});
  }

  static Json command(const std::string &name, Json arguments) {
    return {{"command", "transform-lsp." + name}, {"arguments", std::move(arguments)}};
  }
  Json execute(const std::string &name, Json arguments) {
    return client.request("workspace/executeCommand", command(name, std::move(arguments)));
  }
  std::vector<std::string> lenses(const std::string &uri) {
    std::vector<std::string> titles;
    for (const Json &lens : client.request("textDocument/codeLens", LspClient::about(uri)))
      titles.push_back(lens["command"]["title"]);
    return titles;
  }
  Json waitForProgress(const std::string &kind) {
    return client.waitFor([&](const Json &message) {
      return message.value("method", "") == "$/progress" &&
             message["params"]["value"]["kind"] == kind &&
             message["params"]["token"].dump().find("/run/") == std::string::npos;
    })["params"];
  }
  /// The text after the one edit that the server asks for next.
  std::string afterEdit(const std::string &uri) {
    Json edit = client.waitForMethod("workspace/applyEdit")["edit"];
    return client.applied(uri, edit["changes"][uri]);
  }
  Json actionsAt(const std::string &uri, const std::string &marked) {
    Json params = client.at(uri, marked);
    params["range"] = {{"start", params["position"]}, {"end", params["position"]}};
    params["context"] = {{"diagnostics", Json::array()}, {"only", {"refactor"}}};
    return client.request("textDocument/codeAction", params);
  }
  void apply(const std::string &uri, const Json &action) {
    client.edit(uri, 0, client.text(uri).size(),
                client.applied(uri, action["edit"]["changes"][uri]));
    status = client.waitUntilIdle(uri);
  }

  const std::string kWrong = readFile(sourcePath("test/numbers/wrong-jam-skewed-dependence.mlir"));
  /// Its transformed function takes as long as the time limit allows.
  const std::string kEndless = script(
      R"(%m = transform.structured.match attributes {test.payload} in %root : (!op) -> !op
%new = transform.structured.replace %m {
  builtin.module { func.func @f() -> i1 {
    cf.br ^again
  ^again:
    cf.br ^again
  } }
} : (!op) -> !op
)",
      "// transform-lsp: timeout=3600\nmodule attributes {test.payload} { func.func @f() -> i1 {\n"
      "%true = arith.constant true\nreturn %true : i1\n} }\n");
};

TEST_F(Execution, VerifyingGivesADiagnosticUntilTheNextEdit) {
  std::string uri = openAndWait(kWrong);
  EXPECT_THAT(problems(uri), IsEmpty());
  EXPECT_THAT(lenses(uri), ElementsAre(HasSubstr("applied"), "Verify", "Benchmark", "Tune"));

  EXPECT_EQ(execute("verify", {uri})["summary"], "different numbers in 1 function");
  ASSERT_THAT(problems(uri), ElementsAre("changed-result"));
  EXPECT_EQ(client.slice(uri, client.diagnostics(uri)[0]["range"]),
            "transform.loop.unroll_and_jam");
  EXPECT_THAT(client.waitForMethod("window/showMessage")["message"].get<std::string>(),
              HasSubstr("@sweep differs: argument 0 at [2, 0]"));
  EXPECT_EQ(lenses(uri).back(), "different numbers in 1 function");

  client.replace(uri, "%grid[%up, %right]", "%grid[%up, %c]");
  client.waitUntilIdle(uri);
  EXPECT_THAT(problems(uri), IsEmpty());
  EXPECT_EQ(lenses(uri).back(), "different numbers in 1 function (out of date)");
  EXPECT_EQ(execute("verify", {uri})["summary"], "same numbers");
}

TEST_F(Execution, SavingVerifiesOnlyIfTheUserHasSaidSo) {
  std::string uri = openAndWait(kWrong);
  client.notify("textDocument/didSave", LspClient::about(uri));
  EXPECT_EQ(lenses(uri).size(), 4U);
  for (const Json &message : client.inbox)
    EXPECT_THAT(message.dump(), Not(HasSubstr("transform-lsp/execution")));

  configure({{"verify", "onSave"}});
  client.notify("textDocument/didSave", LspClient::about(uri));
  EXPECT_EQ(waitForProgress("begin")["value"]["title"], "Verifying main.mlir");
  waitForProgress("end");
  EXPECT_THAT(problems(uri), ElementsAre("changed-result"));
}

TEST_F(Execution, ItHoldsUpNothingAndEndsWithAnEditOrOnRequest) {
  std::string uri = openAndWait(kEndless);
  auto startAndExpectCancelled = [&](const std::function<void(int id, const Json &token)> &cancel) {
    int id = client.send("workspace/executeCommand", command("verify", {uri}));
    Json token = waitForProgress("begin")["token"];
    while (waitForProgress("report")["value"]["message"] != "executing @f") {
    }
    EXPECT_EQ(client.request("transform/preview", LspClient::about(uri))["status"], "applied");
    cancel(id, token);
    EXPECT_EQ(client.response(id)["error"]["code"], -32800);
    EXPECT_EQ(waitForProgress("end")["token"], token);
  };
  startAndExpectCancelled(
      [&](int id, const Json &) { client.notify("$/cancelRequest", {{"id", id}}); });
  startAndExpectCancelled([&](int, const Json &token) {
    client.notify("window/workDoneProgress/cancel", {{"token", token}});
  });
  startAndExpectCancelled([&](int, const Json &) { client.replace(uri, "%new", "%other"); });
  startAndExpectCancelled([&](int, const Json &) { client.close(uri); });
}

TEST_F(Execution, ABenchmarkStaysBesideTheEntryPoint) {
  std::string uri = openAndWait(script(kMatches + kTile));
  Json params = command("benchmark", {uri});
  params["workDoneToken"] = "mine";
  Json result = client.request("workspace/executeCommand", params);
  EXPECT_EQ(waitForProgress("end")["token"], "mine");
  EXPECT_THAT(result["summary"].get<std::string>(),
              testing::MatchesRegex("(as fast|[0-9.]+× (faster|slower)), same numbers"));
  EXPECT_THAT(result["details"][0].get<std::string>(), HasSubstr("@layer is the same, and takes "));
  EXPECT_EQ(lenses(uri).back(), result["summary"]);
}

TEST_F(Execution, ATileSizeBecomesAKnobThatIsTunedAndApplied) {

  std::string uri = openAndWait(script(kMatches + kTile));
  EXPECT_THAT(execute("tune", {uri})["details"][0].get<std::string>(), HasSubstr("has no knob"));
  EXPECT_THAT(actionsAt(uri, "%loops:|2"), IsEmpty());
  std::string before = client.request("transform/preview", LspClient::about(uri))["after"];

  apply(uri, actionsAt(uri, "[8, 16|]").at(0));
  apply(uri, actionsAt(uri, "[|8, %size]").at(0));
  EXPECT_THAT(client.text(uri),
              HasSubstr("    %size2 = transform.tune.knob<\"size2\"> = 8 from options = "
                        "[2, 4, 8, 16, 32] -> !transform.param<i64>\n    %tiled"));
  EXPECT_THAT(problems(uri), IsEmpty());
  EXPECT_EQ(client.request("transform/preview", LspClient::about(uri))["after"], before);

  client.responders["window/showMessageRequest"] = [](const Json &asked) {
    return asked["actions"][0];
  };
  EXPECT_THAT(execute("tune", {uri, 3})["summary"].get<std::string>(),
              HasSubstr("best of 3: size="));
  Json search = client.waitFor([](const Json &message) {
    return message.value("method", "") == "transform/trials" &&
           message["params"]["running"] == false;
  })["params"];
  ASSERT_EQ(search["trials"].size(), 3U);
  auto choicesIn = [](const std::string &text) {
    std::smatch found;
    std::regex_search(text, found, std::regex(R"("size"> = (\d+) [^]*"size2"> = (\d+) )"));
    return "size=" + found[1].str() + " size2=" + found[2].str();
  };
  EXPECT_EQ(choicesIn(afterEdit(uri)), search["trials"][search["best"].get<int>()]["choices"]);

  // A trial still applies after an edit that leaves the knobs' options alone.
  client.edit(uri, 0, 0, "// A remark.\n");
  execute("applyTrial", {uri, 2});
  EXPECT_EQ(choicesIn(afterEdit(uri)), search["trials"][2]["choices"]);
  client.replace(uri, "[2, 4, 8, 16, 32]", "[8]");
  EXPECT_THAT(
      client.response(client.send("workspace/executeCommand", command("applyTrial", {uri, 2})))
          .dump(),
      HasSubstr("the knobs have changed"));
}

TEST_F(Execution, AKnobWithNoSelectionTakesItsFirstOption) {
  std::string uri = openAndWait(
      script(kMatches +
             "%size = transform.tune.knob<\"size\"> options = [16, 8] -> !param\n"
             "transform.tune.alternatives<\"how\"> {\n"
             "  %tiled, %loop = transform.structured.tile_using_for %mm tile_sizes [%size] : (!op, "
             "!param) -> (!op, !op)\n  transform.yield\n}, {\n  transform.yield\n}\n"));
  EXPECT_THAT(problems(uri), ElementsAre("step-failed", "step-failed"));
  EXPECT_THAT(client.diagnostics(uri)[0]["message"].get<std::string>(),
              HasSubstr("hover and preview use its first option, 16"));
  auto preview = [&] {
    return client.request("transform/preview", LspClient::about(uri))["after"].get<std::string>();
  };
  EXPECT_THAT(preview(), HasSubstr("tensor<16x32xf32>"));
  EXPECT_THAT(hover(uri, "%size ="), HasSubstr("16"));

  Json actions = actionsAt(uri, "tune.knob");
  ASSERT_EQ(actions.size(), 2U);
  EXPECT_EQ(actions[1]["title"], "Select 8 for size");
  apply(uri, actions[1]);
  EXPECT_THAT(preview(), HasSubstr("tensor<8x32xf32>"));
  apply(uri, actionsAt(uri, "tune.alternatives").at(1));
  EXPECT_THAT(preview(), Not(HasSubstr("scf.for")));
  EXPECT_THAT(problems(uri), IsEmpty());
}

} // namespace
} // namespace tlsp::test
