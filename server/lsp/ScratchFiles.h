#pragma once

#include <string>

namespace tlsp::lsp {

/// A private temporary folder, made when it is needed and removed with this.
class ScratchFiles {
public:
  ScratchFiles() = default;
  ~ScratchFiles();
  ScratchFiles(const ScratchFiles &) = delete;
  ScratchFiles &operator=(const ScratchFiles &) = delete;

  /// Returns the file's path. Throws `RequestFailed` with the cause.
  std::string write(const std::string &name, std::string_view text);

private:
  std::string folder;
};

} // namespace tlsp::lsp
