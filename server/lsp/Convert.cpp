#include "server/lsp/Convert.h"

#include "core/project/Files.h"

#include "llvm/Support/LSP/Protocol.h"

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

std::string pathOfUri(std::string_view uri) {
  auto parsed = llvm::expectedToOptional(llvm::lsp::URIForFile::fromURI(uri));
  llvm::StringRef path = parsed && parsed->scheme() == "file" ? parsed->file() : "";
  path.consume_front("//localhost");
  return path.starts_with("//") ? "" : absolutePath(path.str());
}

std::string uriOfPath(const std::string &path) {
  return llvm::cantFail(llvm::lsp::URIForFile::fromFile(absolutePath(path))).uri().str();
}

void Converter::noteOpened(const std::string &path, const std::string &uri) {
  openUris[path] = uri;
  forgetLinks();
}

void Converter::noteClosed(const std::string &path) {
  openUris.erase(path);
  forgetLinks();
}

const std::string *Converter::openUri(const std::string &path) const {
  auto open = openUris.find(path);
  return open == openUris.end() ? nullptr : &open->second;
}

const std::string *Converter::uriOfSameFile(const std::string &path) const {
  if (const std::string *exact = openUri(path))
    return exact;
  auto [known, isNew] = found.try_emplace(path);
  if (!isNew || path.empty())
    return known->second;
  if (byResolvedPath.empty())
    for (const auto &[openPath, uri] : openUris)
      byResolvedPath[resolvedPath(openPath)] = &uri;
  if (auto same = byResolvedPath.find(resolvedPath(path)); same != byResolvedPath.end())
    known->second = same->second;
  return known->second;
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
  const std::string *open = uriOfSameFile(file.path());
  return open ? *open : uriOfPath(file.path());
}

Json Converter::location(const SourceFile &file, Range range,
                         const std::string &documentUri) const {
  Json result;
  result["uri"] = uri(file, documentUri);
  result["range"] = this->range(file, range);
  return result;
}

} // namespace tlsp::lsp
