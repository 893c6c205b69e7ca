#include "test/support/LspClient.h"
#include "test/support/Paths.h"
#include "test/support/Processes.h"

#include <csignal>
#include <gmock/gmock.h>
#include <span>

namespace tlsp::test {
namespace {

class Faults : public testing::Test {
protected:
  void SetUp() override {
    client.initialize();
    uri = client.open(folder.path() / "mlp.mlir", readFile(sourcePath("examples/mlp.mlir")));
    client.waitUntilIdle(uri);
  }

  /// Adds a last step that marks the payload, and previews it.
  void expectPreviewOfEdit(const std::string &mark) {
    std::string step = "transform.annotate %m7 \"" + mark + "\" : !transform.any_op\n    ";
    client.edit(uri, client.text(uri).rfind("transform.yield"), 0, step);
    Json preview = client.request("transform/preview", client.at(uri, "\"" + mark));
    EXPECT_EQ(preview["status"], "applied");
    EXPECT_EQ(preview["version"], client.version(uri));
    EXPECT_THAT(preview["before"].get<std::string>(), testing::Not(testing::HasSubstr(mark)));
    EXPECT_THAT(preview["after"].get<std::string>(), testing::HasSubstr(mark));
  }

  ScratchFolder folder;
  LspClient client;
  std::string uri;
};

TEST_F(Faults, KillingCheckpointsOrTheWarmProcessCostsNoAnswer) {
  expectPreviewOfEdit("acme.first");
  std::vector<pid_t> processes = descendantsOf(client.pid());
  ASSERT_GE(processes.size(), 2U) << "the warm process and a checkpoint";
  for (pid_t pid : std::span(processes).subspan(1))
    kill(pid, SIGKILL);
  expectPreviewOfEdit("acme.second");

  for (pid_t pid : descendantsOf(client.pid()))
    kill(pid, SIGKILL);
  expectPreviewOfEdit("acme.third");
}

TEST_F(Faults, NoProcessOutlivesAKilledServer) {
  std::string hanging =
      client.open(folder.path() / "hang.mlir",
                  "// transform-lsp: timeout=1000\n" +
                      readFile(sourcePath("test/cases/hang-opposed-patterns.mlir")));
  client.waitFor([&](const Json &message) {
    return message.value("method", "") == "transform/status" &&
           message["params"]["uri"] == hanging && message["params"]["state"] == "running";
  });
  // By the time that this is answered, the endless run has been forked.
  expectPreviewOfEdit("acme.mark");
  std::vector<pid_t> processes = descendantsOf(client.pid());
  ASSERT_GE(processes.size(), 3U);
  kill(client.pid(), SIGKILL);
  for (pid_t pid : processes)
    EXPECT_TRUE(awaitExit(pid));
}

} // namespace
} // namespace tlsp::test
