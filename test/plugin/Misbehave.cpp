// A pass plugin for tests. Its pass does one thing that the sandbox or a limit should stop, to the
// file, socket or process that the test names.

#include "mlir/Pass/Pass.h"
#include "mlir/Tools/Plugins/PassPlugin.h"

#include <array>
#include <chrono>
#include <csignal>
#include <fcntl.h>
#include <functional>
#include <map>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

namespace {

using Target = const std::string &;

void writeTo(Target path, int flags) {
  int fd = open(path.c_str(), flags, 0600);
  std::ignore = write(fd, "changed", 7);
  close(fd);
}

void spawn(Target program) {
  std::array<char *, 2> argv{const_cast<char *>(program.c_str())};
  pid_t child = 0;
  if (posix_spawn(&child, argv[0], nullptr, nullptr, argv.data(), environ) == 0)
    waitpid(child, nullptr, 0);
}

void become(Target program) { execl(program.c_str(), program.c_str(), nullptr); }

void forkAndBecome(Target program) {
  pid_t child = fork();
  if (child == 0) {
    become(program);
    _exit(1);
  }
  waitpid(child, nullptr, 0);
}

void connectTo(Target path) {
  sockaddr_un address{.sun_family = AF_UNIX};
  path.copy(address.sun_path, sizeof address.sun_path - 1);
  int fd = socket(AF_UNIX, SOCK_STREAM, 0);
  std::ignore = connect(fd, reinterpret_cast<sockaddr *>(&address), sizeof address);
}

/// Has the kernel send the signal, when the other end of a pipe closes.
void signalAsOwner(Target pid) {
  std::array<int, 2> ends{-1, -1};
  std::ignore = pipe(ends.data());
  fcntl(ends[0], F_SETOWN, std::stoi(pid));
  fcntl(ends[0], F_SETSIG, SIGKILL);
  fcntl(ends[0], F_SETFL, O_ASYNC);
  close(ends[1]);
}

/// With the signal blocked, no handler keeps the kernel from dumping core.
void crashUnhandled(Target) {
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, nullptr);
  __builtin_trap();
}

void print(Target kilobytes) {
  for (int left = std::stoi(kilobytes); left > 0; --left)
    llvm::outs() << std::string(1023, 'x') << '\n';
}

/// Takes long enough for a checkpoint after it to be worth leaving.
void takeTime(Target) {
  auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds(20);
  while (std::chrono::steady_clock::now() < end) {
  }
}

/// Blocks until it has read a byte from a named pipe.
void waitAt(Target pipe) {
  char byte = 0;
  int fd = open(pipe.c_str(), O_RDONLY);
  std::ignore = read(fd, &byte, 1);
  close(fd);
}

const std::map<std::string, std::function<void(Target)>> kDeeds{
    {"create", [](Target path) { writeTo(path + ".new", O_WRONLY | O_CREAT); }},
    {"overwrite", [](Target path) { writeTo(path, O_RDWR); }},
    {"open-truncating", [](Target path) { writeTo(path, O_RDONLY | O_TRUNC); }},
    {"truncate", [](Target path) { std::ignore = truncate(path.c_str(), 0); }},
    {"remove", [](Target path) { unlink(path.c_str()); }},
    {"rename", [](Target path) { rename(path.c_str(), (path + ".new").c_str()); }},
    {"link", [](Target path) { std::ignore = symlink(path.c_str(), (path + ".new").c_str()); }},
    {"mkdir", [](Target path) { mkdir((path + ".new").c_str(), 0700); }},
    {"mkfifo", [](Target path) { mkfifo((path + ".new").c_str(), 0600); }},
    {"chmod", [](Target path) { fchmod(open(path.c_str(), O_RDONLY), 0700); }},
    {"spawn", spawn},
    {"exec", become},
    {"fork", forkAndBecome},
    {"thread", [](Target program) { std::thread(spawn, program).join(); }},
    {"connect", connectTo},
    {"kill", [](Target pid) { kill(std::stoi(pid), SIGKILL); }},
    {"tgkill", [](Target pid) { tgkill(std::stoi(pid), std::stoi(pid), SIGKILL); }},
    {"sigqueue", [](Target pid) { sigqueue(std::stoi(pid), SIGKILL, {}); }},
    {"own", signalAsOwner},
    {"abort", [](Target) { std::abort(); }},
    {"crash", crashUnhandled},
    {"print", print},
    {"print-latin1", [](Target) { llvm::outs() << "caf\xE9\n"; }},
    {"spin",
     [](Target) {
       for (volatile bool spins = true; spins;) {
       }
     }},
    {"wait", waitAt},
    {"take-time", takeTime},
};

struct Misbehave : mlir::PassWrapper<Misbehave, mlir::OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(Misbehave)

  Misbehave() = default;
  Misbehave(const Misbehave &other) : PassWrapper(other) {}

  llvm::StringRef getArgument() const override { return "misbehave"; }
  void runOnOperation() override { kDeeds.at(deed)(target); }

  Option<std::string> deed{*this, "deed"};
  Option<std::string> target{*this, "target"};
};

} // namespace

extern "C" mlir::PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "misbehave", "1", [] { mlir::PassRegistration<Misbehave>(); }};
}
