#pragma once

#include "core/findings/Finding.h"
#include "core/source/SourceFile.h"
#include "server/lsp/Connection.h"

namespace tlsp::lsp {

/// The absolute path of a `file:` URI; empty for any other.
std::string pathOfUri(std::string_view uri);
std::string uriOfPath(const std::string &path);

/// The one place that knows what a column counts, and how the client spells a file's URI.
class Converter {
public:
  ColumnUnit unit = ColumnUnit::Utf16;

  void noteOpened(const std::string &path, const std::string &uri);
  void noteClosed(const std::string &path);
  /// To be called when a file changes, since a symbolic link may lead elsewhere now.
  void forgetLinks() {
    found.clear();
    byResolvedPath.clear();
  }
  /// The URI of the document that is open with this very path; else null.
  const std::string *openUri(const std::string &path) const;
  /// The same, or that of a document which is this file by another name.
  const std::string *uriOfSameFile(const std::string &path) const;

  /// These throw on anything but a Position or a Range. Places past an end give that end.
  Offset offset(const SourceFile &file, const Json &position) const;
  Range offsets(const SourceFile &file, const Json &range) const;

  Json position(const SourceFile &file, Offset offset) const;
  Json range(const SourceFile &file, Range range) const;
  Json edits(const SourceFile &file, const std::vector<TextEdit> &edits) const;

  /// A file without a path is the document that the request is about, which has `documentUri`.
  std::string uri(const SourceFile &file, const std::string &documentUri) const;
  Json location(const SourceFile &file, Range range, const std::string &documentUri) const;

private:
  /// By path.
  std::map<std::string, std::string> openUris;
  /// The answers of `uriOfSameFile`, which cost system calls: a trace has thousands of locations.
  mutable std::map<std::string, const std::string *> found;
  mutable std::map<std::string, const std::string *> byResolvedPath;
};

} // namespace tlsp::lsp
