#include "test/lsp/Fixture.h"

namespace tlsp::test {
namespace {

using testing::HasSubstr;

const std::string kLoneScript = R"(module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    transform.yield
  }
})";
const std::string kForeignTest = "// RUN: my-opt %s -transform-interpreter\n" + kLoneScript;

using Choosing = ServerTest;

TEST_F(Choosing, TheRunLinesProgramIsOfferedUntilThereIsADriver) {
  std::string uri = openAndWait(kForeignTest);
  EXPECT_EQ(status["otherDriver"], "my-opt");
  configure({{"driver", {{"path", "false"}, {"args", {"--a", "b c"}}}}});
  EXPECT_FALSE(client.waitUntilIdle(uri).contains("otherDriver"));
}

TEST_F(Choosing, TheServersCommandLineMayNameTheDriver) {
  LspClient own({"--stdio", "--driver", "false", "--driver-args", "--cse"});
  own.initialize();
  EXPECT_FALSE(own.waitUntilIdle(own.open(pathOf("a.mlir"), kForeignTest)).contains("otherDriver"));
}

TEST_F(Choosing, AnUntrustedFolderDoesNotSupplyTheProgram) {
  start({{"initializationOptions",
          {{"trusted", false}, {"transformLsp", {{"driver", {{"path", "build/my-opt"}}}}}}}});
  openAndWait(kForeignTest);
  EXPECT_EQ(status["otherDriver"], "my-opt");
  EXPECT_THAT(Json(client.inbox).dump(), HasSubstr("until the folder is trusted"));
}

TEST_F(Choosing, APayloadThatAppearsIsFoundAndListed) {
  std::string uri = openAndWait(kLoneScript);
  EXPECT_EQ(status["runs"][0]["status"], "unavailable");
  std::string payload =
      folder.write("model.mlir", "// RUN: air-opt %s -air-transform=filename=%S/main.mlir\n"
                                 "func.func private @f()\n");
  client.notify("workspace/didChangeWatchedFiles",
                {{"changes", Json::array({{{"uri", uriOf(payload)}, {"type", 1}}})}});
  EXPECT_EQ(client.waitUntilIdle(uri)["runs"][0]["status"], "applied");
  EXPECT_EQ(client.request("transform/payloads", LspClient::about(uri))["paths"],
            Json::array({payload}));
}

} // namespace
} // namespace tlsp::test
