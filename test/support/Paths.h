#pragma once

#include <filesystem>
#include <string>

namespace tlsp::test {

std::filesystem::path sourcePath(const std::string &relative);
/// A file of the build, such as "bin/transform-lsp".
std::filesystem::path builtPath(const std::string &relative);
/// Throws if the file cannot be read.
std::string readFile(const std::filesystem::path &path);

/// A folder that is removed with this object.
class ScratchFolder {
public:
  ScratchFolder();
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder &) = delete;
  ScratchFolder &operator=(const ScratchFolder &) = delete;

  const std::filesystem::path &path() const { return root; }
  /// Writes a file, with the folders above it, and returns its path.
  std::filesystem::path write(const std::string &relative, std::string_view text) const;

private:
  std::filesystem::path root;
};

} // namespace tlsp::test
