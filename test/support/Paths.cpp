#include "test/support/Paths.h"

#include <cstdlib>
#include <fstream>
#include <sstream>

namespace tlsp::test {

namespace fs = std::filesystem;

fs::path sourcePath(const std::string &relative) { return fs::path(TLSP_SOURCE_DIR) / relative; }

fs::path builtPath(const std::string &relative) { return fs::path(TLSP_BINARY_DIR) / relative; }

std::string readFile(const fs::path &path) {
  std::ifstream file(path, std::ios::binary);
  if (!file)
    throw std::runtime_error("cannot read " + path.string());
  std::ostringstream text;
  text << file.rdbuf();
  return text.str();
}

ScratchFolder::ScratchFolder() {
  std::string pattern = (fs::temp_directory_path() / "transform-lsp-test-XXXXXX").string();
  if (!mkdtemp(pattern.data()))
    throw std::runtime_error("cannot make " + pattern);
  root = fs::canonical(pattern);
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(root, ignored);
}

fs::path ScratchFolder::write(const std::string &relative, std::string_view text) const {
  fs::path file = root / relative;
  fs::create_directories(file.parent_path());
  std::ofstream(file, std::ios::binary) << text;
  return file;
}

} // namespace tlsp::test
