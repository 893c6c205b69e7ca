#include "server/lsp/ScratchFiles.h"

#include "server/lsp/Connection.h"

#include <cstring>
#include <filesystem>
#include <fstream>

namespace tlsp::lsp {

ScratchFiles::~ScratchFiles() {
  std::error_code ignored;
  std::filesystem::remove_all(folder, ignored);
}

std::string ScratchFiles::write(const std::string &name, std::string_view text) {
  auto failure = [](const std::string &path) {
    return RpcError(ErrorCode::RequestFailed, "cannot write " + path + ": " + std::strerror(errno));
  };
  if (folder.empty()) {
    std::string pattern = std::filesystem::temp_directory_path() / "transform-lsp-XXXXXX";
    if (!mkdtemp(pattern.data()))
      throw failure(pattern);
    folder = pattern;
  }
  std::string path = folder + "/" + name;
  if (!(std::ofstream(path, std::ios::binary) << text << std::flush))
    throw failure(path);
  return path;
}

} // namespace tlsp::lsp
