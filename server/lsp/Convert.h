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
  /// The URIs of the open documents, by path.
  std::map<std::string, std::string> openUris;

  /// These throw on anything but a Position or a Range. Places past an end give that end.
  Offset offset(const SourceFile &file, const Json &position) const;
  Range offsets(const SourceFile &file, const Json &range) const;

  Json position(const SourceFile &file, Offset offset) const;
  Json range(const SourceFile &file, Range range) const;
  Json edits(const SourceFile &file, const std::vector<TextEdit> &edits) const;

  /// A file without a path is the document that the request is about, which has `documentUri`.
  std::string uri(const SourceFile &file, const std::string &documentUri) const;
  Json location(const SourceFile &file, Range range, const std::string &documentUri) const;
};

} // namespace tlsp::lsp
