#include "test/lsp/Fixture.h"

namespace tlsp::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

using UsersText = ServerTest;
using Capabilities = ServerTest;

const std::string kLateUse = "    transform.annotate %mm \"late\" : !op\n";

TEST_F(UsersText, MakesNoLinkInAMessage) {
  const std::string link = "[x](command:workbench.action.quit)";
  start({{"initializationOptions", {{"severities", {{link, "off"}}}, {"payload", link}}}});
  std::string uri = openOnly(script(kMatches));
  Json shown = client.waitFor([](const Json &message) {
    return message.value("method", "") == "window/showMessage" &&
           message.dump().find("severities") != std::string::npos;
  });
  Json refused = client.response(
      client.send("workspace/executeCommand",
                  {{"command", "transform-lsp.showPayload"}, {"arguments", Json::array({uri})}}));
  for (const Json &message : {shown["params"]["message"], refused["error"]["message"]})
    EXPECT_THAT(message.get<std::string>(), AllOf(HasSubstr("command:"), Not(HasSubstr("]("))));
}

TEST_F(UsersText, MakesNoImageOrHeadingAndBreaksNoLink) {
  std::string description = "![a](https://example.invalid/a.png) <IMG src=b> `code`";
  std::string ops = readFile(sourcePath("examples/tablegen/NpuTransformOps.td"));
  ops.insert(ops.find("[{", ops.find("let description", ops.find("\"npu.offload\""))) + 2,
             description);
  folder.write("Ops.td", ops);
  folder.write(".transform-lsp.json", R"({"version": 1, "tablegenFiles": ["Ops.td"]})");
  std::string uri = openAndWait(
      script("    transform.include @helper failures(propagate) (%root) : (!op) -> ()\n"
             "    transform.npu.offload",
             kMatmulPayload,
             "// # Big ![c](d)\ntransform.named_sequence @helper(%a: !op {transform.readonly}) {\n"
             "transform.yield\n}\n"),
      "v(2).mlir");
  auto completed = [&](const std::string &marked) {
    return client.request("textDocument/completion", client.at(uri, marked)).dump();
  };
  for (const std::string &text : {hover(uri, "npu.offload"), completed("npu.offload|")})
    EXPECT_THAT(text, AllOf(HasSubstr("example.invalid"), HasSubstr("`code`"), Not(HasSubstr("![")),
                            Not(HasSubstr("<IMG"))));
  EXPECT_THAT(hover(uri, "include @|helper"),
              AllOf(HasSubstr(R"(\# Big !\[c\](d))"), HasSubstr("/v%282%29.mlir#L3)")));
  EXPECT_THAT(completed("include @|helper"), HasSubstr(R"(\\# Big !\\[c\\](d))"));
}

TEST_F(Capabilities, WithoutLiteralsAFixIsACommand) {
  start(Json::parse(R"({"capabilities": {"textDocument": {"codeAction": null},
                                         "workspace": {"applyEdit": true}}})"));
  std::string uri = openAndWait(script(kMatches + kTile + kLateUse));
  Json params = client.at(uri, "%mm \"late");
  params["range"] = {{"start", params["position"]}, {"end", params["position"]}};
  Json commands = client.request("textDocument/codeAction", params);
  for (const Json &command : commands)
    EXPECT_TRUE(command["command"].is_string() && !command.contains("edit")) << command;
  EXPECT_EQ(commands.back()["command"], "transform-lsp.showPayload");

  client.request("workspace/executeCommand", commands.front());
  Json edits = client.waitForMethod("workspace/applyEdit")["edit"]["changes"][uri];
  EXPECT_THAT(client.applied(uri, edits), HasSubstr("annotate %tiled"));
  client.edit(uri, 0, 0, "\n");
  EXPECT_THAT(client.response(client.send("workspace/executeCommand", commands.front())).dump(),
              HasSubstr("the text has changed"));
}

TEST_F(Capabilities, RelatedInformationMustBeAnnounced) {
  start({{"capabilities", {{"textDocument", {{"publishDiagnostics", nullptr}}}}}});
  Json diagnostic = client.diagnostics(openAndWait(script(kMatches + kTile + kLateUse))).at(0);
  EXPECT_FALSE(diagnostic.contains("relatedInformation"));
  EXPECT_THAT(diagnostic["message"].get<std::string>(), HasSubstr("\nline 5: "));
}

TEST_F(Capabilities, NoParameterIsActivePastTheLast) {
  const std::string text =
      script("transform.include @helper failures(propagate) (%root, %root)", "",
             "transform.named_sequence private @helper(!op {transform.readonly})\n");
  for (bool takesNull : {false, true}) {
    LspClient asking;
    Json params;
    params["capabilities"]["textDocument"]["signatureHelp"]["signatureInformation"]
          ["noActiveParameterSupport"] = takesNull;
    asking.initialize(params);
    Json help = asking.request("textDocument/signatureHelp",
                               asking.at(asking.open("untitled:a", text), "%root, |%root"));
    EXPECT_EQ(help["activeParameter"], takesNull ? Json() : Json(0));
    EXPECT_EQ(help["signatures"][0]["parameters"].size(), takesNull ? 1U : 0U);
  }
}

} // namespace
} // namespace tlsp::test
