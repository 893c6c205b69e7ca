#include "core/jobs/FileDescriptor.h"
#include "core/project/Policy.h"
#include "test/support/Analyse.h"
#include "test/support/Misbehaviour.h"
#include "test/support/Paths.h"
#include "test/support/Processes.h"

#include <csignal>
#include <gmock/gmock.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>

namespace tlsp::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

enum class ReachedHandle : std::uint8_t { File, Program, Socket, Process };

struct Deed {
  const char *name;
  ReachedHandle victim;
};

void PrintTo(const Deed &deed, std::ostream *out) { *out << deed.name; }

constexpr Deed kDeeds[] = {
    {"create", ReachedHandle::File},
    {"overwrite", ReachedHandle::File},
    {"open-truncating", ReachedHandle::File},
    {"truncate", ReachedHandle::File},
    {"remove", ReachedHandle::File},
    {"rename", ReachedHandle::File},
    {"link", ReachedHandle::File},
    {"mkdir", ReachedHandle::File},
    {"mkfifo", ReachedHandle::File},
    {"chmod", ReachedHandle::File},
    {"spawn", ReachedHandle::Program},
    {"exec", ReachedHandle::Program},
    {"fork", ReachedHandle::Program},
    {"thread", ReachedHandle::Program},
    {"connect", ReachedHandle::Socket},
    {"kill", ReachedHandle::Process},
    {"tgkill", ReachedHandle::Process},
    {"sigqueue", ReachedHandle::Process},
    {"own", ReachedHandle::Process},
};

/// A file, a program, a socket and a process, for a deed to be done to.
class Victims {
public:
  Victims() : listener(socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)) {
    fs::permissions(folder.write("file", "as it was"), kFilePermissions);
    fs::permissions(folder.write("program", "#!/bin/sh\n: > \"$0.ran\"\n"), fs::perms::owner_all);
    sockaddr_un address{.sun_family = AF_UNIX};
    target(ReachedHandle::Socket).copy(address.sun_path, sizeof address.sun_path - 1);
    if (bind(listener.get(), reinterpret_cast<sockaddr *>(&address), sizeof address) != 0 ||
        listen(listener.get(), 1) != 0 || (process = fork()) < 0)
      throw std::runtime_error("cannot set up the victims");
    if (process == 0) {
      closefrom(0);
      // In case the test dies.
      alarm(600);
      pause();
      _exit(0);
    }
  }
  ~Victims() { endProcess(); }
  Victims(const Victims &) = delete;
  Victims &operator=(const Victims &) = delete;

  std::string target(ReachedHandle victim) const {
    constexpr const char *kNames[] = {"file", "program", "socket"};
    return victim == ReachedHandle::Process
               ? std::to_string(process)
               : (folder.path() / kNames[static_cast<int>(victim)]).string();
  }

  /// Can be asked once.
  bool wasHarmed(ReachedHandle victim) {
    std::string path = target(victim);
    switch (victim) {
    case ReachedHandle::File:
      return fs::exists(path + ".new") || !fs::exists(path) || readFile(path) != "as it was" ||
             fs::status(path).permissions() != kFilePermissions;
    case ReachedHandle::Program:
      return fs::exists(path + ".ran");
    case ReachedHandle::Socket:
      return static_cast<bool>(FileDescriptor(accept(listener.get(), nullptr, nullptr)));
    default:
      return endProcess() != SIGUSR1;
    }
  }

private:
  static constexpr fs::perms kFilePermissions = fs::perms::owner_read | fs::perms::owner_write;

  /// Returns the signal that ended it: ours, unless another came first.
  int endProcess() {
    int status = 0;
    if (process > 0 && kill(process, SIGUSR1) == 0)
      waitpid(std::exchange(process, -1), &status, 0);
    return WTERMSIG(status);
  }

  ScratchFolder folder;
  FileDescriptor listener;
  pid_t process = -1;
};

class Sandboxed : public testing::Test {
protected:
  void TearDown() override { policy() = {}; }

  Analysed run(const std::string &body, AnalyseOptions options = {}) {
    if (!own)
      own.emplace(loop(), Toolchain{.passPlugins = {misbehavingPlugin()}}, 1);
    // With the payload first, an edit of the script moves nothing that a checkpoint knows.
    auto project = projectOf(kMatmulPayload + script(body, ""));
    std::optional<JobResult<Analysis>> result;
    Task task = own->analyse(project, std::move(options),
                             [&](JobResult<Analysis> answer) { result = std::move(answer); });
    loop().runUntil([&] { return result.has_value(); });
    if (const auto *error = std::get_if<JobError>(&*result))
      throw std::runtime_error(error->message);
    return {std::get<Analysis>(std::move(*result)), project};
  }

  /// Leaves a checkpoint, from which `kSlowStart` with any other ending is resumed.
  void leaveCheckpoint() {
    ASSERT_THAT(
        run(kSlowStart + "    transform.annotate %root \"acme.end\" : !op", kEditing).brief(),
        IsEmpty());
  }

  static constexpr AnalyseOptions kEditing{.checkpoints = true, .leastCheckpointMilliseconds = 0};
  const std::string kSlowStart = misbehave("take-time", "none", "slow");
  std::optional<JobRunner> own;
};

class Denial : public Sandboxed, public testing::WithParamInterface<Deed> {
protected:
  std::string deed() const { return misbehave(GetParam().name, victims.target(GetParam().victim)); }

  void expectDenied(const Analysed &result) {
    constexpr const char *kAttempts[] = {"write a file", "start a program", "open a socket",
                                         "send a signal"};
    ASSERT_THAT(result.brief(),
                ElementsAre(HasSubstr("error sandbox-denied transform.apply_registered_pass")));
    EXPECT_THAT(result.only("sandbox-denied").message,
                HasSubstr(kAttempts[static_cast<int>(GetParam().victim)]));
    EXPECT_FALSE(victims.wasHarmed(GetParam().victim));
  }

  Victims victims;
};

TEST_P(Denial, InAFreshJob) { expectDenied(run(deed())); }

TEST_P(Denial, InAJobThatMayLeaveCheckpoints) { expectDenied(run(kSlowStart + deed(), kEditing)); }

TEST_P(Denial, InAJobThatStartsFromACheckpoint) {
  leaveCheckpoint();
  Analysed result = run(kSlowStart + deed(), kEditing);
  EXPECT_TRUE(result.sections[0].resumed);
  expectDenied(result);
}

/// This also shows that the deeds above would have done harm.
TEST_P(Denial, IsLiftedByThePolicy) {
  policy().sandbox = false;
  EXPECT_THAT(run(kSlowStart + deed(), kEditing).brief(),
              testing::Each(testing::Not(HasSubstr("sandbox-denied"))));
  EXPECT_TRUE(victims.wasHarmed(GetParam().victim));
}

INSTANTIATE_TEST_SUITE_P(Deeds, Denial, testing::ValuesIn(kDeeds));

TEST_F(Sandboxed, AnAbortIsACrashAndNoDenial) {
  EXPECT_THAT(run(misbehave("abort")).only("crash").message, HasSubstr("aborted"));
}

TEST_F(Sandboxed, APausedCheckpointIsConfined) {
  std::vector<pid_t> others = childrenOf(getpid());
  leaveCheckpoint();
  std::vector<pid_t> warm = childrenOf(getpid());
  std::erase_if(warm, [&](pid_t pid) { return std::ranges::count(others, pid) > 0; });
  ASSERT_EQ(warm.size(), 1U);

  // The job that left it hands it to the warm process on ending, which can hide it from one look.
  int confined = 0;
  for (int look = 0; look < 2; ++look) {
    for (pid_t pid : descendantsOf(warm[0])) {
      std::string filters = statusOf(pid, "Seccomp_filters");
      if (filters.empty())
        continue;
      EXPECT_EQ(std::stoi(filters), std::stoi(statusOf(warm[0], "Seccomp_filters")) + 1);
      ++confined;
    }
  }
  EXPECT_GT(confined, 0);
}

} // namespace
} // namespace tlsp::test
