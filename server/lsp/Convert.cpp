#include "server/lsp/Convert.h"

#include "core/project/Files.h"

#include "llvm/ADT/StringExtras.h"

#include <limits>

namespace tlsp::lsp {
namespace {

std::uint32_t coordinate(const Json &position, const char *name) {
  const Json &value = position.at(name);
  if (!value.is_number() || value.get<double>() < 0)
    throw RpcError(ErrorCode::InvalidParams,
                   std::string("a position's ") + name + " must be a number from 0");
  return static_cast<std::uint32_t>(
      std::min<double>(value.get<double>(), std::numeric_limits<std::int32_t>::max()));
}

} // namespace

// LLVM's URIForFile resolves symbolic links, so it would give back a URI that the client never
// sent.
std::string pathOfUri(std::string_view uri) {
  llvm::StringRef rest = uri;
  if (!rest.consume_front_insensitive("file:"))
    return {};
  if (rest.consume_front("//"))
    rest.consume_front("localhost");
  if (!rest.starts_with("/"))
    return {};
  std::string path;
  while (!rest.empty()) {
    std::uint8_t byte = 0;
    bool escaped = rest.size() > 2 && rest[0] == '%' &&
                   llvm::tryGetHexFromNibbles(rest[1], rest[2], byte) && byte != 0;
    path += escaped ? static_cast<char>(byte) : rest[0];
    rest = rest.drop_front(escaped ? 3 : 1);
  }
  return absolutePath(path);
}

std::string uriOfPath(const std::string &path) {
  std::string uri = "file://";
  for (char character : path) {
    if (llvm::isAlnum(character) || llvm::StringRef("-._~/").contains(character))
      uri += character;
    else
      uri += "%" + llvm::toHex(llvm::StringRef(&character, 1));
  }
  return uri;
}

Offset Converter::offset(const SourceFile &file, const Json &position) const {
  return file.offset({coordinate(position, "line"), coordinate(position, "character")}, unit);
}

Range Converter::offsets(const SourceFile &file, const Json &range) const {
  Offset start = offset(file, range.at("start"));
  Offset end = offset(file, range.at("end"));
  return {std::min(start, end), std::max(start, end)};
}

Json Converter::position(const SourceFile &file, Offset offset) const {
  LineColumn place = file.position(offset, unit);
  Json result;
  result["line"] = place.line;
  result["character"] = place.column;
  return result;
}

Json Converter::range(const SourceFile &file, Range range) const {
  Json result;
  result["start"] = position(file, range.begin);
  result["end"] = position(file, range.end);
  return result;
}

Json Converter::edits(const SourceFile &file, const std::vector<TextEdit> &edits) const {
  Json result = Json::array();
  for (const TextEdit &edit : edits)
    result.push_back({{"range", range(file, edit.range)}, {"newText", edit.text}});
  return result;
}

std::string Converter::uri(const SourceFile &file, const std::string &documentUri) const {
  if (file.path().empty())
    return documentUri;
  auto open = openUris.find(file.path());
  return open == openUris.end() ? uriOfPath(file.path()) : open->second;
}

Json Converter::location(const SourceFile &file, Range range,
                         const std::string &documentUri) const {
  Json result;
  result["uri"] = uri(file, documentUri);
  result["range"] = this->range(file, range);
  return result;
}

} // namespace tlsp::lsp
