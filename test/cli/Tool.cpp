#include "test/cli/Tool.h"

#include <csignal>
#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

namespace tlsp::test {

const std::string kTile = R"(
    %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %tile, %loop = transform.structured.tile_using_for %mm tile_sizes [8] : (!op) -> (!op, !op))";
const std::string kStale = kTile + R"(
    transform.annotate %mm "late" : !op)";

pid_t Tool::spawn(std::vector<std::string> command, int in, int out, int err) const {
  std::vector<char *> argv;
  argv.reserve(command.size() + 1);
  for (std::string &word : command)
    argv.push_back(word.data());
  argv.push_back(nullptr);
  pid_t pid = fork();
  if (pid != 0)
    return pid;
  if (dup2(in, STDIN_FILENO) < 0)
    close(STDIN_FILENO);
  dup2(out, STDOUT_FILENO);
  dup2(err, STDERR_FILENO);
  std::signal(SIGINT, SIG_DFL);
  for (auto [resource, amount] : limits)
    if (rlimit both{amount, amount}; setrlimit(resource, &both) != 0)
      _exit(127);
  setenv("TERM", "xterm", 1);
  unsetenv("NO_COLOR");
  if (chdir(folder.path().c_str()) == 0)
    execv(argv[0], argv.data());
  _exit(127);
}

pid_t Tool::start(std::vector<std::string> arguments, int in, int out, int err) const {
  arguments.insert(arguments.begin(), builtPath("bin/transform-lsp"));
  return spawn(std::move(arguments), in, out, err);
}

int Tool::waitFor(pid_t pid) {
  int status = 0;
  waitpid(pid, &status, 0);
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

Outcome Tool::capture(std::vector<std::string> command, const std::string &input) const {
  ScratchFolder streams;
  int in = open(streams.write("in", input).c_str(), O_RDONLY | O_CLOEXEC);
  int out = open(streams.write("out", "").c_str(), O_WRONLY | O_CLOEXEC);
  int err = open(streams.write("err", "").c_str(), O_WRONLY | O_CLOEXEC);
  int status = waitFor(spawn(std::move(command), in, out, err));
  for (int fd : {in, out, err})
    close(fd);
  return {status, readFile(streams.path() / "out"), readFile(streams.path() / "err")};
}

Outcome Tool::run(std::vector<std::string> arguments, const std::string &input) const {
  arguments.insert(arguments.begin(), builtPath("bin/transform-lsp"));
  return capture(std::move(arguments), input);
}

Outcome Tool::runMlirOpt(std::vector<std::string> arguments) const {
  arguments.insert(arguments.begin(), TLSP_MLIR_OPT);
  return capture(std::move(arguments), "");
}

std::string Tool::contents(const std::string &relative) const {
  return readFile(folder.path() / relative);
}

} // namespace tlsp::test
