#include "test/cli/Tool.h"

#include <unistd.h>

namespace tlsp::test {
namespace {

using testing::EndsWith;
using testing::HasSubstr;

/// Many files in a deep tree, and one with many sections.
class Shortage : public Tool {
protected:
  void SetUp() override {
    std::string path;
    std::string sections = script(kStale);
    for (int count = 0; count < 12; ++count) {
      folder.write((path += "d/") + "a.mlir", script(kStale));
      sections += "// -----\n" + script(kStale);
    }
    folder.write("d/sections.mlir", sections);
    expected = run({"--check", "d"}).out;
    ASSERT_THAT(expected, HasSubstr("Checked 13 files: 25 errors"));
  }

  Outcome checkAfter(std::vector<std::string> command) const {
    command.insert(command.begin(), "/usr/bin/env");
    command.insert(command.end(), {builtPath("bin/transform-lsp"), "--check", "-j", "32", "d"});
    return capture(std::move(command), "");
  }

  /// Closes what the test runner left open, which would count against the limit.
  Outcome checkWithDescriptors(int most) const {
    return checkAfter({"bash", "-c",
                       "for fd in {3..30}; do exec {fd}>&-; done; ulimit -n " +
                           std::to_string(most) + "; exec \"$@\"",
                       "bash"});
  }

  /// The limit counts all processes of a user and spares root, so the tool gets a count of its own.
  static std::vector<std::string> withProcesses(int most) {
    std::vector<std::string> command{"unshare", "--user"};
    if (geteuid() == 0)
      command = {"setpriv", "--reuid=" + std::to_string(40000 + getpid() % 20000),
                 "--inh-caps=+dac_override", "--ambient-caps=+dac_override"};
    command.insert(command.end(), {"prlimit", "--nproc=" + std::to_string(most)});
    return command;
  }

  std::string expected;
};

TEST_F(Shortage, OfDescriptorsQueuesTheJobs) {
  for (int most : {9, 10, 11, 12, 24}) {
    Outcome outcome = checkWithDescriptors(most);
    EXPECT_EQ(outcome.err, "") << most;
    EXPECT_EQ(outcome.out, expected) << most;
  }
}

TEST_F(Shortage, OfDescriptorsForEvenOneJobNamesTheLimit) {
  Outcome outcome = checkWithDescriptors(8);
  EXPECT_EQ(outcome.status, 2);
  EXPECT_EQ(outcome.err, "transform-lsp: cannot start a job: the limit on open files is too low "
                         "(ulimit -n is 8)\n");
}

TEST_F(Shortage, OfProcessesQueuesTheJobsOrNamesTheLimit) {
  std::vector<std::string> probe = withProcesses(1);
  probe.insert(probe.begin(), "/usr/bin/env");
  probe.emplace_back("true");
  if (Outcome outcome = capture(probe, ""); outcome.status != 0)
    GTEST_SKIP() << "this system gives a test no user of its own: " << outcome.err;

  for (int most : {3, 6}) {
    Outcome outcome = checkAfter(withProcesses(most));
    EXPECT_EQ(outcome.err, "") << most;
    EXPECT_EQ(outcome.out, expected) << most;
  }
  for (int most : {1, 2}) {
    Outcome outcome = checkAfter(withProcesses(most));
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err,
                EndsWith("the limit on processes is reached (ulimit -u is " + std::to_string(most) +
                         "; a container may have a limit of its own)\n"));
  }
}

} // namespace
} // namespace tlsp::test
