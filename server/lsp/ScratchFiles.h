#pragma once

#include <string>
#include <sys/types.h>

namespace tlsp::lsp {

/// A private temporary folder, made on first use. A small process removes it when this one ends,
/// even by SIGKILL.
class ScratchFiles {
public:
  ScratchFiles() = default;
  ~ScratchFiles();
  ScratchFiles(const ScratchFiles &) = delete;
  ScratchFiles &operator=(const ScratchFiles &) = delete;

  /// Returns the file's path. Throws `RequestFailed` with the cause.
  std::string write(const std::string &name, std::string_view text);

private:
  void create();

  std::string folder;
  pid_t sweeper = -1;
  /// The sweeper waits for this socket to close.
  int lifeline = -1;
};

} // namespace tlsp::lsp
