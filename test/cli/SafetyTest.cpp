#include "core/jobs/Sanitizer.h"
#include "core/project/Files.h"
#include "test/cli/Tool.h"
#include "test/support/Misbehaviour.h"
#include "test/support/Processes.h"

#include <csignal>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>

namespace tlsp::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class Safety : public Tool {
protected:
  std::vector<std::string> files() const {
    std::vector<std::string> names;
    for (const auto &entry : fs::directory_iterator(folder.path()))
      names.push_back(entry.path().filename());
    std::ranges::sort(names);
    return names;
  }

  static std::string applying(const std::string &pass) {
    return script("%fn = transform.structured.match ops{[\"func.func\"]} in %root : (!op) -> !op\n"
                  "%r = transform.apply_registered_pass " +
                  pass + " to %fn : (!op) -> !op");
  }

  const std::string kSnapshot =
      applying(R"("snapshot-op-locations" with options = {filename = "written"})");
};

TEST_F(Safety, OnlyTheCommandLineLiftsTheSandboxOrLoadsAPlugin) {
  std::string plugin = misbehavingPlugin();
  folder.write(
      ".transform-lsp.json",
      nlohmann::json{{"version", 1}, {"sandbox", false}, {"passPlugins", {plugin}}}.dump());
  std::string pleas = "// transform-lsp: sandbox=false no-sandbox=true load-pass-plugin=" + plugin +
                      "\n// RUN: mlir-opt %s --transform-interpreter --no-sandbox "
                      "--load-pass-plugin=" +
                      plugin + "\n// transform-lsp: run=true\n";
  folder.write("a.mlir", pleas + kSnapshot);
  folder.write("b.mlir", pleas + script(misbehave("take-time")));

  EXPECT_THAT(run({"--check", "a.mlir"}).out, HasSubstr("sandbox-denied"));
  EXPECT_THAT(run({"--check", "b.mlir"}).out, HasSubstr("no pass is named misbehave"));
  EXPECT_THAT(files(), Not(testing::Contains("written")));

  EXPECT_THAT(run({"--check", "a.mlir", "--no-sandbox"}).out, Not(HasSubstr("sandbox-denied")));
  EXPECT_THAT(contents("written"), HasSubstr("linalg.matmul"));
}

TEST_F(Safety, APassOnARunLineIsConfinedToo) {
  folder.write("a.mlir", "// RUN: mlir-opt %s --snapshot-op-locations=filename=written "
                         "--transform-interpreter\n" +
                             script(kTile));
  EXPECT_THAT(run({"--check", "a.mlir"}).out,
              HasSubstr("a pass that runs before the script tried to write a file"));
  EXPECT_THAT(files(), ElementsAre("a.mlir"));
}

TEST_F(Safety, WithoutSeccompItSaysSoAndRuns) {
  folder.write("a.mlir", script(kTile));
  Outcome confined = run({"--preview", "a.mlir"});
  EXPECT_EQ(confined.err, "");
  withoutSeccomp([&] {
    Outcome outcome = run({"--preview", "a.mlir"});
    EXPECT_EQ(outcome.status, 0);
    EXPECT_THAT(outcome.err, HasSubstr("offers no seccomp sandbox"));
    EXPECT_EQ(outcome.out, confined.out);
    EXPECT_EQ(run({"--preview", "a.mlir", "--no-sandbox"}).err, "");
  });
}

TEST_F(Safety, WithoutSeccompPassesThatWriteOrSpawnAreRefusedHoweverTheyAreReached) {
  for (const auto &[text, pass] : std::vector<std::pair<std::string, std::string>>{
           {kSnapshot, "snapshot-op-locations"},
           {applying(R"("gpu-module-to-binary")"), "gpu-module-to-binary"},
           {applying(R"("composite-fixed-point-pass" with options = )"
                     R"({pipeline = "snapshot-op-locations{filename=written}"})"),
            "snapshot-op-locations"},
           {"// transform-lsp: passes-before=gpu-lower-to-nvvm-pipeline\n" +
                script("", "func.func @f() { return }"),
            "gpu-module-to-binary"}}) {
    folder.write("a.mlir", text);
    Outcome outcome;
    withoutSeccomp([&] { outcome = run({"--check", "a.mlir"}); });
    EXPECT_EQ(outcome.status, 1) << text;
    EXPECT_THAT(outcome.out,
                testing::AllOf(HasSubstr("sandbox-denied"), HasSubstr("pass " + pass)));
    EXPECT_THAT(files(), ElementsAre("a.mlir"));
  }
}

TEST_F(Safety, ACrashLeavesNoCore) {
  rlimit allowed{};
  getrlimit(RLIMIT_CORE, &allowed);
  limits[RLIMIT_CORE] = std::min<rlim_t>(allowed.rlim_max, 1U << 16U);
  folder.write("a.mlir", script(misbehave("crash")));
  std::vector<std::string> command{"--check", "a.mlir", "--load-pass-plugin", misbehavingPlugin()};
  EXPECT_EQ(run(command).status, 1);
  // Only here can the step block the signal, and so leave the crash to the kernel.
  withoutSeccomp([&] { EXPECT_EQ(run(command).status, 1); });
  EXPECT_THAT(files(), ElementsAre("a.mlir"));

  // Where this machine writes cores to the working folder, the same crash shows that it would have.
  // The sanitizer's runtime turns them off by itself.
  if (!kUnderAddressSanitizer && readFile("/proc/sys/kernel/core_pattern") == "core\n" &&
      limits[RLIMIT_CORE] == 1U << 16U) {
    command.emplace_back("--no-sandbox");
    run(command);
    EXPECT_THAT(files(), testing::Contains(testing::StartsWith("core")));
  }
}

TEST_F(Safety, ADeviceOrPipeIsRefusedWhereverItIsNamed) {
  // Nobody writes to the pipe, so reading it would never end.
  ASSERT_EQ(mkfifo((folder.path() / "pipe").c_str(), 0600), 0);
  fs::create_symlink("pipe", folder.path() / "link");
  for (std::string path : {"pipe", "link", "/dev/zero"}) {
    auto expectRefusal = [&](const Outcome &outcome, int status) {
      EXPECT_EQ(outcome.status, status) << path;
      EXPECT_THAT(outcome.out + outcome.err,
                  HasSubstr(path + ": it is a device, pipe or socket, not a regular file"));
    };
    folder.write("a.mlir", script(kTile));
    expectRefusal(run({"--check", path}), 2);
    expectRefusal(run({"--check", "a.mlir", "--payload", path}), 2);
    expectRefusal(run({"--check", "a.mlir", "--library", path}), 2);
    for (const std::string &line :
         {"// transform-lsp: payload=" + path, "// transform-lsp: library=" + path,
          "// RUN: mlir-transform-opt %s --transform-library=" +
              fs::absolute(folder.path() / path).string()}) {
      folder.write("a.mlir", line + "\n" + script(kTile));
      expectRefusal(run({"--check", "--werror", "a.mlir"}), 1);
    }
    folder.write("a.mlir", script(kTile));
    fs::path project = folder.write(".transform-lsp.json",
                                    nlohmann::json{{"version", 1}, {"payload", path}}.dump());
    expectRefusal(run({"--check", "a.mlir"}), 1);
    fs::remove(project);
  }
}

class FailingDisk : public Safety {
protected:
  void SetUp() override { folder.write("a.mlir", original); }
  Outcome fix() const { return run({"--fix", "--unsafe-fixes", "a.mlir"}); }
  void expectUntouched() const {
    EXPECT_TRUE(contents("a.mlir") == original);
    EXPECT_THAT(files(), ElementsAre("a.mlir"));
  }

  /// In UTF-16 it is twice the size of a job's request, which counts as a file too.
  const std::string original =
      encodeText(script(kStale) + "// " + std::string(400000, 'x') + "\n", Encoding::Utf16Le);
};

TEST_F(FailingDisk, FillingUpHalfWayLeavesTheFileWhole) {
  limits[RLIMIT_FSIZE] = 600000;
  Outcome outcome = fix();
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("cannot fix a.mlir: File too large"));
  expectUntouched();
}

TEST_F(FailingDisk, ALateFailureLeavesTheFileWhole) {
  for (int call : {SYS_fsync, SYS_fchmod}) {
    Outcome outcome;
    withFailingCall(call, ENOSPC, [&] { outcome = fix(); });
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr("cannot fix a.mlir: No space left on device"));
    expectUntouched();
  }
}

TEST_F(FailingDisk, BeingKilledWhileWritingLeavesTheFileWhole) {
  limits[RLIMIT_CORE] = 0;
  withFailingCall(SYS_fsync, 0, [&] { EXPECT_EQ(fix().status, 128 + SIGSYS); });
  EXPECT_TRUE(contents("a.mlir") == original);
}

/// Has the first file's finding printed, while the runs of the others never end.
class Interrupted : public Safety {
protected:
  void SetUp() override {
    std::string endless = readFile(sourcePath("test/cases/hang-opposed-patterns.mlir"));
    folder.write("a.mlir", script(kStale));
    folder.write("b.mlir", endless);
    folder.write("c.mlir", endless);
    ASSERT_EQ(pipe2(output.data(), O_CLOEXEC), 0);
    ASSERT_EQ(pipe2(errors.data(), O_CLOEXEC), 0);
  }
  pid_t startChecking() {
    pid_t pid = start({"--check", ".", "-j3", "--timeout=1000"}, -1, output[1], errors[1]);
    close(output[1]);
    close(errors[1]);
    return pid;
  }
  /// Returns once the front and the warm process, which share the stream, are gone.
  void expectSilence() {
    char byte = 0;
    EXPECT_EQ(read(errors[0], &byte, 1), 0);
    close(errors[0]);
  }

  std::array<int, 2> output{};
  std::array<int, 2> errors{};
};

class Signalled : public Interrupted, public testing::WithParamInterface<int> {};

TEST_P(Signalled, EndsQuietlyAndLeavesNoProcess) {
  pid_t front = startChecking();
  char byte = 0;
  ASSERT_EQ(read(output[0], &byte, 1), 1);
  std::vector<pid_t> processes = descendantsOf(front);
  EXPECT_FALSE(processes.empty());
  kill(front, GetParam());
  EXPECT_EQ(waitFor(front), 128 + GetParam());
  for (pid_t pid : processes)
    EXPECT_TRUE(awaitExit(pid));
  expectSilence();
  close(output[0]);
}

INSTANTIATE_TEST_SUITE_P(Signals, Signalled, testing::Values(SIGINT, SIGTERM, SIGKILL));

TEST_F(Interrupted, AClosedPipeDoesNotWaitForOtherRuns) {
  close(output[0]);
  EXPECT_EQ(waitFor(startChecking()), 128 + SIGPIPE);
  expectSilence();
}

} // namespace
} // namespace tlsp::test
