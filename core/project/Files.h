#pragma once

#include "core/source/SourceFile.h"

#include <optional>
#include <variant>

namespace tlsp {

/// How a file's text is stored. `Plain` is UTF-8, or any bytes that are to be left as they are.
enum class Encoding : std::uint8_t { Plain, Utf8WithBom, Utf16Le, Utf16Be };

struct DecodedFile {
  /// Without a byte order mark, as an editor shows it.
  SourceFile source;
  Encoding encoding = Encoding::Plain;
};

struct ReadError {
  /// Completes "cannot read PATH: ".
  std::string reason;
};

using ReadResult = std::variant<DecodedFile, ReadError>;

/// Never blocks: folders, devices, pipes and files over the policy's size are refused.
ReadResult readSourceFile(const std::string &path);
/// Reads up to the end of an open file or pipe, and names the text `path`.
ReadResult readStream(int fd, std::string path);

ReadResult decodeFile(std::string path, std::string bytes);
std::string encodeText(std::string_view text, Encoding encoding);
bool isBytecode(std::string_view bytes);

/// Absolute, without `.` and `..`; symbolic links are kept. A relative path starts at `folder`,
/// or at the working folder if that is empty.
std::string absolutePath(const std::string &path, const std::string &folder = {});
/// The absolute path of the folder that holds `path`.
std::string folderOf(const std::string &path);
/// With symbolic links followed if the file exists, so that two names of it compare equal.
std::string resolvedPath(const std::string &path);
/// Whether both name one file; an empty path names none.
bool isSameFile(const std::string &left, const std::string &right);
/// The `.mlir` files directly in a folder, sorted; none if it cannot be listed.
std::vector<std::string> mlirFilesIn(const std::string &folder);

struct FoundProgram {
  /// Absolute; empty if it cannot be started.
  std::string path = {};
  /// Completes "cannot start NAME: ".
  std::string problem = {};
};

/// By its path or, if that has no slash, its name on `PATH`.
FoundProgram findProgram(const std::string &name);

} // namespace tlsp
