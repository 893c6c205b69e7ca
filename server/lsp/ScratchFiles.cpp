#include "server/lsp/ScratchFiles.h"

#include "server/lsp/Connection.h"

#include <cstring>
#include <filesystem>
#include <fstream>
#include <sys/stat.h>
#include <unistd.h>

namespace tlsp::lsp {

ScratchFiles::~ScratchFiles() {
  std::error_code ignored;
  std::filesystem::remove_all(folder, ignored);
}

std::string ScratchFiles::write(const std::string &name, std::string_view text) {
  auto failure = [](const std::string &path) {
    return RpcError(ErrorCode::RequestFailed, "cannot write " + path + ": " + std::strerror(errno));
  };
  // Systems clean up temporary files. The old name may be someone else's by now.
  if (struct stat status{}; lstat(folder.c_str(), &status) != 0 || !S_ISDIR(status.st_mode) ||
                            status.st_uid != geteuid()) {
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
