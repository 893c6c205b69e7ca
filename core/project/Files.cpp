#include "core/project/Files.h"

#include "core/project/Policy.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/Program.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <fcntl.h>
#include <filesystem>
#include <map>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

namespace tlsp {

namespace fs = std::filesystem;

static constexpr std::string_view kUtf8Mark = "\xEF\xBB\xBF";
static constexpr std::string_view kUtf16LeMark = "\xFF\xFE";
static constexpr std::string_view kUtf16BeMark = "\xFE\xFF";

static ReadError tooLarge() {
  return {"it is larger than the limit of " + std::to_string(policy().fileMegabytes) +
          " MB (--max-file-size)"};
}

/// A large file is read once for as long as it stays as it is and someone holds its text. It is
/// copied, since a mapping of the file itself would fault when another program rewrites that.
static std::shared_ptr<const SourceText> readSealed(int fd, const struct stat &status) {
  using Version = std::tuple<dev_t, ino_t, off_t, time_t, long>;
  static std::map<Version, std::weak_ptr<const SourceText>> known;
  std::erase_if(known, [](const auto &entry) { return entry.second.expired(); });
  std::weak_ptr<const SourceText> &kept = known[{status.st_dev, status.st_ino, status.st_size,
                                                 status.st_ctim.tv_sec, status.st_ctim.tv_nsec}];
  std::shared_ptr<const SourceText> text = kept.lock();
  if (!text)
    kept = text = SourceText::seal([&](int memory) {
      off_t from = 0;
      return sendfile(memory, fd, &from, status.st_size) == status.st_size;
    });
  return text;
}

static bool hasByteOrderMark(std::string_view bytes) {
  return bytes.starts_with(kUtf8Mark) || bytes.starts_with(kUtf16LeMark) ||
         bytes.starts_with(kUtf16BeMark);
}

ReadResult readSourceFile(const std::string &path) {
  // Checked before opening: opening a pipe waits for a writer, and opening a device acts on it.
  struct stat status{};
  if (stat(path.c_str(), &status) != 0)
    return ReadError{std::strerror(errno)};
  if (S_ISDIR(status.st_mode))
    return ReadError{"it is a folder"};
  if (!S_ISREG(status.st_mode))
    return ReadError{"it is a device, pipe or socket, not a regular file"};
  if (static_cast<std::size_t>(status.st_size) > bytesIn(policy().fileMegabytes))
    return tooLarge();

  int fd = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (fd < 0)
    return ReadError{std::strerror(errno)};
  bool isLarge = static_cast<std::size_t>(status.st_size) >= SourceText::kLeastSealedBytes;
  std::shared_ptr<const SourceText> sealed = isLarge ? readSealed(fd, status) : nullptr;
  ReadResult result = sealed && !hasByteOrderMark(sealed->bytes())
                          ? DecodedFile{{std::move(sealed), path}}
                          : readStream(fd, path);
  close(fd);
  return result;
}

ReadResult readStream(int fd, std::string path) {
  std::string bytes;
  std::array<char, 65536> buffer;
  while (ssize_t count = read(fd, buffer.data(), buffer.size())) {
    if (count < 0 && errno == EINTR)
      continue;
    if (count < 0)
      return ReadError{std::strerror(errno)};
    if (bytes.size() + count > bytesIn(policy().fileMegabytes))
      return tooLarge();
    bytes.append(buffer.data(), count);
  }
  return decodeFile(std::move(path), std::move(bytes));
}

ReadResult decodeFile(std::string path, std::string bytes) {
  if (bytes.starts_with(kUtf8Mark))
    return DecodedFile{{std::move(path), bytes.substr(kUtf8Mark.size())}, Encoding::Utf8WithBom};

  Encoding encoding = Encoding::Plain;
  if (bytes.starts_with(kUtf16LeMark) || bytes.starts_with(kUtf16BeMark)) {
    encoding = bytes.starts_with(kUtf16LeMark) ? Encoding::Utf16Le : Encoding::Utf16Be;
    std::string text;
    if (!llvm::convertUTF16ToUTF8String(llvm::ArrayRef(bytes.data(), bytes.size() & ~1UL), text) ||
        bytes.size() % 2 != 0)
      return ReadError{"it starts as UTF-16 but is not valid UTF-16"};
    bytes = std::move(text);
  }

  return DecodedFile{{std::move(path), std::move(bytes)}, encoding};
}

std::string encodeText(std::string_view text, Encoding encoding) {
  if (encoding == Encoding::Plain)
    return std::string(text);
  if (encoding == Encoding::Utf8WithBom)
    return std::string(kUtf8Mark).append(text);

  llvm::SmallVector<llvm::UTF16> units;
  llvm::convertUTF8ToUTF16String(text, units);
  bool little = encoding == Encoding::Utf16Le;
  std::string bytes(little ? kUtf16LeMark : kUtf16BeMark);
  for (llvm::UTF16 unit : units) {
    bytes += static_cast<char>(little ? unit : unit >> 8U);
    bytes += static_cast<char>(little ? unit >> 8U : unit);
  }
  return bytes;
}

bool isBytecode(std::string_view bytes) { return bytes.starts_with("ML\xEFR"); }

std::string absolutePath(const std::string &path, const std::string &folder) {
  if (path.empty())
    return {};
  std::error_code ignored;
  std::string result = fs::absolute(fs::path(folder) / path, ignored).lexically_normal();
  if (result.size() > 1 && result.ends_with('/'))
    result.pop_back();
  return result;
}

std::string folderOf(const std::string &path) { return fs::path(absolutePath(path)).parent_path(); }

std::string resolvedPath(const std::string &path) {
  std::error_code error;
  fs::path resolved = fs::canonical(path, error);
  return error ? absolutePath(path) : resolved.string();
}

bool isSameFile(const std::string &left, const std::string &right) {
  return !left.empty() && !right.empty() && resolvedPath(left) == resolvedPath(right);
}

std::vector<std::string> mlirFilesIn(const std::string &folder) {
  std::vector<std::string> paths;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    std::error_code ignored;
    if (entry->path().extension() == ".mlir" && entry->is_regular_file(ignored))
      paths.push_back(entry->path());
  }
  std::ranges::sort(paths);
  return paths;
}

FoundProgram findProgram(const std::string &name) {
  llvm::ErrorOr<std::string> found = llvm::sys::findProgramByName(name);
  if (!found)
    return {.problem = "there is no such program on PATH"};
  struct stat status{};
  if (stat(found->c_str(), &status) != 0)
    return {.problem = std::strerror(errno)};
  if (S_ISDIR(status.st_mode))
    return {.problem = "it is a folder"};
  if (!S_ISREG(status.st_mode) || access(found->c_str(), X_OK) != 0)
    return {.problem = "it is not executable"};
  return {absolutePath(*found)};
}

} // namespace tlsp
