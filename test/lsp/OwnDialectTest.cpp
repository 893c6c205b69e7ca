#include "test/support/LspClient.h"
#include "test/support/Paths.h"

#include <gmock/gmock.h>

namespace tlsp::test {
namespace {

using testing::HasSubstr;

void expectFullSupport(LspClient &client) {
  client.initialize();
  std::filesystem::path example = sourcePath("examples/dialect/async-copy.mlir");
  std::string uri = client.open(example, readFile(example));
  EXPECT_EQ(client.waitUntilIdle(uri)["state"], "idle");
  EXPECT_EQ(client.diagnostics(uri), Json::array());

  std::string hover = client.request("textDocument/hover", client.at(uri, "%st|art")).dump();
  EXPECT_THAT(hover, HasSubstr("acme.copy_start"));
  EXPECT_THAT(hover, HasSubstr("writes operand 1"));

  Json preview = client.request("transform/preview", LspClient::about(uri));
  EXPECT_EQ(preview["status"], "applied");
  std::string after = preview["after"];
  EXPECT_THAT(after, testing::ContainsRegex("arith[.]mulf.*acme[.]wait.*memref[.]load"));

  client.replace(uri, "get_parent_op %wait", "get_parent_op %copy");
  client.waitUntilIdle(uri);
  Json diagnostics = client.diagnostics(uri);
  ASSERT_EQ(diagnostics.size(), 1U);
  EXPECT_THAT(diagnostics[0]["message"].get<std::string>(), HasSubstr("acme.make_async consumed"));
}

TEST(OwnDialect, WorksThroughPlugins) {
  std::string plugin = builtPath("examples/dialect/acme-plugin.so");
  LspClient client({"--load-dialect-plugin", plugin, "--load-pass-plugin", plugin});
  expectFullSupport(client);
}

TEST(OwnDialect, WorksThroughAMainOfOnesOwn) {
  LspClient client({}, "bin/acme-lsp");
  expectFullSupport(client);
}

} // namespace
} // namespace tlsp::test
