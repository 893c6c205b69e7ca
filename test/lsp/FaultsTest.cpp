#include "core/jobs/FileDescriptor.h"
#include "test/support/Analyse.h"
#include "test/support/LspClient.h"
#include "test/support/Misbehaviour.h"
#include "test/support/Paths.h"
#include "test/support/Processes.h"

#include <csignal>
#include <fcntl.h>
#include <gmock/gmock.h>
#include <poll.h>
#include <random>
#include <span>
#include <sys/inotify.h>
#include <sys/stat.h>

namespace tlsp::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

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

/// A named pipe at which a step waits, so that a test knows where a job is.
class Gate {
public:
  explicit Gate(fs::path where) : path(std::move(where)), events(inotify_init1(IN_CLOEXEC)) {
    mkfifo(path.c_str(), 0600);
    pipe = FileDescriptor(open(path.c_str(), O_RDWR | O_CLOEXEC));
    if (inotify_add_watch(events.get(), path.c_str(), IN_OPEN | IN_CLOSE_NOWRITE) < 0)
      throw std::runtime_error("cannot watch " + path.string());
  }

  std::string step() const { return expandTypes(misbehave("wait", path, path.filename())); }
  void letOneThrough() const { writeAll(pipe.get(), "x"); }
  bool awaitArrival() { return await(IN_OPEN); }
  /// By passing, or by dying.
  bool awaitDeparture() { return await(IN_CLOSE_NOWRITE); }

private:
  /// A job that takes over may arrive before a dying one has left, so other events are kept.
  bool await(std::uint32_t kind) {
    constexpr int kPatienceMilliseconds = 60000;
    pollfd readable{events.get(), POLLIN, 0};
    for (inotify_event event{}; untaken[kind] == 0; ++untaken[event.mask])
      if (poll(&readable, 1, kPatienceMilliseconds) != 1 ||
          read(events.get(), &event, sizeof event) != sizeof event)
        return false;
    --untaken[kind];
    return true;
  }

  std::map<std::uint32_t, int> untaken;
  fs::path path;
  FileDescriptor events;
  FileDescriptor pipe;
};

/// A shell stands in for the editor. The server has a path of its own, which tells its processes
/// from those of other tests even when they have lost their parent.
class Orphans : public testing::Test {
protected:
  void SetUp() override {
    fs::create_symlink(builtPath("bin/transform-lsp"), program);
    fs::create_directory(temporary);
    client.emplace(std::vector<std::string>{"-c", R"(exec 3<&0; TMPDIR=$1 "$0" "$2" <&3 & wait)",
                                            program, temporary,
                                            "--load-pass-plugin=" + misbehavingPlugin()},
                   "/bin/sh");
    client->initialize({{"processId", client->pid()}});
    front = childrenOf(client->pid()).at(0);
  }

  void TearDown() override {
    for (pid_t pid : processesOf(program))
      kill(pid, SIGKILL);
  }

  std::vector<pid_t> helpers() const {
    std::vector<pid_t> found = processesOf(program);
    std::erase(found, front);
    return found;
  }

  /// Returns when a job that started from a checkpoint waits at `second`. A fresh one could not
  /// get there, since `first` has opened only once.
  std::string holdAResumedJob() {
    const std::string end = expandTypes("    transform.annotate %root \"acme.end\" : !op\n");
    first.letOneThrough();
    std::string uri =
        client->open(folder.path() / "held.mlir",
                     kMatmulPayload + script(misbehave("take-time") + first.step() + end, ""));
    client->waitUntilIdle(uri);
    client->replace(uri, end, second.step());
    EXPECT_TRUE(second.awaitArrival());
    return uri;
  }

  /// Brings about every kind of process, and a temporary file.
  void getBusy() {
    std::string uri = client->open(folder.path() / "shown.mlir", script(""));
    client->request("workspace/executeCommand",
                    {{"command", "transform-lsp.showPayload"}, {"arguments", Json::array({uri})}});
    ASSERT_FALSE(fs::is_empty(temporary));
    holdAResumedJob();
    client->open(folder.path() / "fresh.mlir", script(third.step()));
    ASSERT_TRUE(third.awaitArrival());
    ASSERT_GE(helpers().size(), 4U) << "warm process, checkpoint and two jobs";
  }

  void expectNothingLeft() {
    EXPECT_TRUE(awaitExitOfAll(program));
    EXPECT_TRUE(fs::is_empty(temporary));
  }

  ScratchFolder folder;
  const std::string program = folder.path() / "server";
  const std::string temporary = folder.path() / "tmp";
  Gate first{folder.path() / "first"};
  Gate second{folder.path() / "second"};
  Gate third{folder.path() / "third"};
  std::optional<LspClient> client;
  pid_t front = -1;
};

TEST_F(Orphans, NoneWhenTheFrontIsKilled) {
  ASSERT_NO_FATAL_FAILURE(getBusy());
  kill(front, SIGKILL);
  EXPECT_TRUE(awaitExitOfAll(program));
}

TEST_F(Orphans, NoneWhenAllAreToldToEndAtOnce) {
  ASSERT_NO_FATAL_FAILURE(getBusy());
  for (pid_t pid : processesOf(program))
    kill(pid, SIGTERM);
  EXPECT_TRUE(awaitExitOfAll(program));
}

TEST_F(Orphans, NoneWhenTheEditorClosesTheInput) {
  ASSERT_NO_FATAL_FAILURE(getBusy());
  client->closeInput();
  expectNothingLeft();
}

TEST_F(Orphans, NoneWhenTheEditorIsKilledAndAnotherProcessHoldsTheInputOpen) {
  ASSERT_NO_FATAL_FAILURE(getBusy());
  kill(client->pid(), SIGKILL);
  expectNothingLeft();
}

TEST_F(Orphans, NoneWhenTheFrontIsKilledBeforeTheDialectsAreLoaded) {
  client->open(folder.path() / "a.mlir", script(first.step()));
  kill(front, SIGKILL);
  expectNothingLeft();
}

using Jobs = Orphans;

TEST_F(Jobs, AnEditKillsOneThatStartedFromACheckpoint) {
  std::string uri = holdAResumedJob();
  client->replace(uri, second.step(), "");
  EXPECT_TRUE(second.awaitDeparture());
}

TEST_F(Jobs, OneThatIsKilledInAStepStartsAgainUntilItsThirdDeath) {
  std::string uri = client->open(folder.path() / "a.mlir", script(first.step()));
  auto killAtTheGate = [&] {
    ASSERT_TRUE(first.awaitArrival());
    for (pid_t pid : helpers())
      kill(pid, SIGKILL);
    ASSERT_TRUE(first.awaitDeparture());
  };
  for (int death = 0; death < 3; ++death)
    ASSERT_NO_FATAL_FAILURE(killAtTheGate());
  client->waitUntilIdle(uri);
  EXPECT_THAT(client->diagnostics(uri).dump(), HasSubstr("killed from outside"));

  client->edit(uri, 0, 0, "\n");
  for (int death = 0; death < 2; ++death)
    ASSERT_NO_FATAL_FAILURE(killAtTheGate());
  ASSERT_TRUE(first.awaitArrival());
  first.letOneThrough();
  EXPECT_EQ(client->waitUntilIdle(uri)["runs"][0]["status"], "applied");
  EXPECT_EQ(client->diagnostics(uri), Json::array());
}

/// `--gtest_random_seed` gives other moments.
TEST_F(Jobs, KillingAnyAtAnyMomentCostsNoAnswer) {
  auto mark = [](int round) { return "\"acme.round" + std::to_string(round) + "\""; };
  std::string text = readFile(sourcePath("examples/mlp.mlir"));
  text.insert(text.rfind("transform.yield"),
              "transform.annotate %m7 " + mark(0) + " : !transform.any_op\n    ");
  std::string uri = client->open(folder.path() / "mlp.mlir", text);
  const std::string before =
      client->request("transform/preview", client->at(uri, mark(0)))["before"];
  ASSERT_THAT(before, HasSubstr("llvm.func"));

  std::mt19937 random(GTEST_FLAG_GET(random_seed));
  int killed = 0;
  for (int round = 1; round <= 60; ++round) {
    client->replace(uri, mark(round - 1), mark(round));
    int id = client->send("transform/preview", client->at(uri, mark(round)));
    // Round trips let time pass, from none of the work to all of it.
    for (auto trips = random() % (1U << (random() % 12)); trips > 0; --trips)
      client->response(client->send("unheardOf", nullptr));
    bool all = random() % 3 == 0;
    for (pid_t pid : helpers())
      if (all || random() % 2 == 0)
        killed += kill(pid, SIGKILL) == 0 ? 1 : 0;

    Json preview = client->response(id).at("result");
    ASSERT_EQ(preview["status"], "applied") << round << ": " << preview["reason"];
    ASSERT_EQ(preview["version"], client->version(uri));
    ASSERT_TRUE(preview["before"] == before) << round;
    ASSERT_THAT(preview["after"].get<std::string>(),
                HasSubstr("acme.round" + std::to_string(round)));
    client->inbox.clear();
  }
  RecordProperty("killed", killed);
  EXPECT_GT(killed, 30);
  client->closeInput();
  expectNothingLeft();
}

TEST(Editor, AProcessIdFromOutsideAContainerEndsNothing) {
  LspClient client;
  client.initialize({{"processId", INT32_MAX}});
  EXPECT_EQ(client.waitUntilIdle(client.open("untitled:a", script("")))["version"], 1);
}

TEST(Editor, IsToldOnceWhenTheKernelHasNoSandbox) {
  std::optional<LspClient> client;
  withoutSeccomp([&] { client.emplace(); });
  client->initialize();
  EXPECT_THAT(client->waitForMethod("window/showMessage")["message"].get<std::string>(),
              HasSubstr("offers no seccomp sandbox"));
  EXPECT_EQ(client->waitUntilIdle(client->open("untitled:a", script("")))["runs"][0]["status"],
            "applied");
  for (const Json &message : client->inbox)
    EXPECT_NE(message["method"], "window/showMessage");
}

} // namespace
} // namespace tlsp::test
