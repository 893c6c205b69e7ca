#include "server/cli/ReplaceFile.h"

#include "core/jobs/FileDescriptor.h"
#include "server/cli/Options.h"

#include "llvm/ADT/ScopeExit.h"

#include <cerrno>
#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <filesystem>
#include <random>
#include <sys/stat.h>
#include <unistd.h>

namespace tlsp::cli {

namespace {

/// A new file in a folder. Where the file system allows, it has no name until it is whole, so that
/// not even SIGKILL leaves a part of it behind.
class NewFile {
public:
  explicit NewFile(const std::filesystem::path &folder) : stem(folder / ".transform-lsp-") {
    if (access("/proc/self/fd", X_OK) == 0)
      file = FileDescriptor(open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600));
    if (file)
      return;
    std::string pattern = stem + "XXXXXX";
    file = FileDescriptor(mkstemp(pattern.data()));
    if (file)
      name = std::move(pattern);
  }
  ~NewFile() {
    if (!name.empty())
      unlink(name.c_str());
  }
  NewFile(const NewFile &) = delete;
  NewFile &operator=(const NewFile &) = delete;

  /// Negative if it could not be made.
  int fd() const { return file.get(); }

  bool moveTo(const std::filesystem::path &target) {
    // A link cannot replace a file, so it needs a name of its own for a moment.
    std::string self = "/proc/self/fd/" + std::to_string(fd());
    while (name.empty()) {
      std::string candidate = stem + std::to_string(std::random_device()());
      if (linkat(AT_FDCWD, self.c_str(), AT_FDCWD, candidate.c_str(), AT_SYMLINK_FOLLOW) == 0)
        name = std::move(candidate);
      else if (errno != EEXIST)
        return false;
    }
    if (rename(name.c_str(), target.c_str()) != 0)
      return false;
    name.clear();
    return true;
  }

private:
  std::string stem;
  std::string name;
  FileDescriptor file;
};

} // namespace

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

  NewFile fixed(target.parent_path());
  int fd = fixed.fd();
  if (fd < 0)
    throw failure(std::string("cannot create a file beside it: ") + std::strerror(errno));
  // Only root may give a file away; others can at least keep its group.
  if (fchown(fd, status.st_uid, status.st_gid) != 0)
    std::ignore = fchown(fd, static_cast<uid_t>(-1), status.st_gid);
  if (!writeAll(fd, encodeText(text, original.encoding)) ||
      fchmod(fd, status.st_mode & ALLPERMS) != 0 || fsync(fd) != 0 || !fixed.moveTo(target))
    throw failure(std::strerror(errno));
}

} // namespace tlsp::cli
