#include "server/lsp/ScratchFiles.h"

#include "server/lsp/Connection.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/Path.h"

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

namespace tlsp::lsp {
namespace {

[[noreturn]] void failTo(const std::string &what) {
  throw RpcError(ErrorCode::RequestFailed, "cannot " + what + ": " + std::strerror(errno));
}

[[noreturn]] void sweepWhenClosed(int lifeline, const std::string &folder) {
  setsid();
  // It ends a moment after the front, so a signal that is meant for both need not end it first.
  for (int signal : {SIGHUP, SIGINT, SIGTERM})
    std::signal(signal, SIG_IGN);
  dup2(lifeline, STDIN_FILENO);
  closefrom(STDIN_FILENO + 1);
  char byte = 0;
  while (read(STDIN_FILENO, &byte, 1) < 0 && errno == EINTR) {
  }
  std::error_code ignored;
  std::filesystem::remove_all(folder, ignored);
  _exit(0);
}

} // namespace

ScratchFiles::~ScratchFiles() {
  if (sweeper < 0)
    return;
  // Unlike closing, this reaches the sweeper even if another child has inherited our end.
  shutdown(lifeline, SHUT_RDWR);
  close(lifeline);
  waitpid(sweeper, nullptr, 0);
  // In case the sweeper was killed.
  std::error_code ignored;
  std::filesystem::remove_all(folder, ignored);
}

void ScratchFiles::create() {
  llvm::SmallString<128> temporary;
  llvm::sys::path::system_temp_directory(true, temporary);
  std::string path = temporary.str().str() + "/transform-lsp-XXXXXX";
  std::array<int, 2> ends{};
  if (!mkdtemp(path.data()))
    failTo("make a folder in " + temporary.str().str());
  bool paired = socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) == 0;
  sweeper = paired ? fork() : -1;
  if (sweeper == 0)
    sweepWhenClosed(ends[0], path);
  if (sweeper < 0) {
    if (paired)
      std::ranges::for_each(ends, close);
    rmdir(path.c_str());
    failTo("start a process");
  }
  close(ends[0]);
  lifeline = ends[1];
  folder = path;
}

std::string ScratchFiles::write(const std::string &name, std::string_view text) {
  if (folder.empty())
    create();
  std::string path = folder + "/" + name;
  std::ofstream file(path, std::ios::binary);
  if (!(file << text << std::flush))
    failTo("write " + path);
  return path;
}

} // namespace tlsp::lsp
