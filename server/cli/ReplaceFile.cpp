#include "server/cli/ReplaceFile.h"

#include "core/jobs/FileDescriptor.h"
#include "server/cli/Options.h"

#include "llvm/ADT/ScopeExit.h"

#include <cerrno>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <sys/stat.h>
#include <unistd.h>

namespace tlsp::cli {

void replaceFile(const DecodedFile &original, std::string_view text) {
  const std::string &path = original.source.path();
  auto failure = [&](const std::string &why) { return Failure("cannot fix " + path + ": " + why); };

  std::error_code error;
  std::filesystem::path target = std::filesystem::canonical(path, error);
  if (error)
    throw failure(error.message());
  struct stat status{};
  if (stat(target.c_str(), &status) != 0 || access(target.c_str(), W_OK) != 0)
    throw failure(std::strerror(errno));
  if ((status.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)) == 0)
    throw failure("it is read-only");
  ReadResult now = readSourceFile(target);
  if (const auto *file = std::get_if<DecodedFile>(&now);
      !file || file->source.text() != original.source.text())
    throw failure("it changed while it was being checked");

  // Ctrl-C waits until the temporary file is gone.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, &before);
  llvm::scope_exit unblock([&] { sigprocmask(SIG_SETMASK, &before, nullptr); });

  std::string temporary = target.parent_path() / ".transform-lsp-XXXXXX";
  FileDescriptor fixed(mkstemp(temporary.data()));
  int fd = fixed.get();
  if (!fixed)
    throw failure(std::string("cannot create a file beside it: ") + std::strerror(errno));
  llvm::scope_exit discard([&] { unlink(temporary.c_str()); });
  // Only root may give a file away; others can at least keep its group.
  if (fchown(fd, status.st_uid, status.st_gid) != 0)
    std::ignore = fchown(fd, static_cast<uid_t>(-1), status.st_gid);
  if (!writeAll(fd, encodeText(text, original.encoding)) ||
      fchmod(fd, status.st_mode & ALLPERMS) != 0 || fsync(fd) != 0 ||
      rename(temporary.c_str(), target.c_str()) != 0)
    throw failure(std::strerror(errno));
  discard.release();
}

} // namespace tlsp::cli
