#include "core/project/Origins.h"

#include "core/project/Files.h"
#include "core/project/Policy.h"
#include "core/project/WrittenLocations.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <memory>
#include <set>
#include <utility>

namespace tlsp {
namespace {

/// The files are read again after each edit, and kept with the findings.
constexpr std::uint64_t kMostOriginBytes = bytesIn(16);
/// Finding a column takes the time of its line.
constexpr Offset kLongestOriginLine = 4096;

Origin originIn(const SourceFile &file, const WrittenPlace &place) {
  Origin origin{file, countedFromZero(place.start), countedFromZero(place.end)};
  auto canShow = [&](std::uint32_t line) {
    Range range = file.lineRange(line);
    return range.begin < file.size() && range.size() <= kLongestOriginLine;
  };
  if (!canShow(origin.start.line))
    return origin;
  if (!canShow(origin.end.line))
    origin.end = origin.start;
  // Python counts columns from 0, and MLIR's bindings pass them on.
  auto offsetOf = [&](LineColumn written) {
    return file.offset(file.path().ends_with(".py") ? LineColumn{written.line - 1, written.column}
                                                    : countedFromZero(written),
                       ColumnUnit::Byte);
  };
  origin.range = {offsetOf(place.start),
                  offsetOf(canShow(place.end.line - 1) ? place.end : place.start)};
  return origin;
}

class OriginAdder {
public:
  explicit OriginAdder(const Project &project) : project(project) {}

  void addTo(Finding &finding) {
    shown.clear();
    std::vector<Related> notes = std::exchange(finding.related, {});
    relate(finding, finding.span, "generated from here");
    const std::vector<WrittenPlace> *own = placesAt(finding.span);
    for (const Related &note : notes) {
      finding.related.push_back(note);
      if (placesAt(note.span) != own)
        relate(finding, note.span, note.message);
    }
  }

private:
  struct LocatedFile {
    explicit LocatedFile(std::shared_ptr<const Outline> given)
        : outline(std::move(given)), locations(*outline) {}
    std::shared_ptr<const Outline> outline;
    WrittenLocations locations;
  };

  void relate(Finding &finding, Span span, const std::string &message) {
    const std::vector<WrittenPlace> *places = placesAt(span);
    if (!places)
      return;
    bool isFirst = true;
    for (const WrittenPlace &place : *places) {
      const std::optional<SourceFile> &file = fileNamed(place.path, span.file);
      // The ops of one script share most of their callers.
      if (!file || (!shown.emplace(place.path, place.start).second && !isFirst))
        continue;
      std::string text = place.isCaller && !isFirst ? "called from here" : message;
      if (!place.name.empty())
        text += ", in " + place.name;
      finding.related.push_back({span, std::move(text), originIn(*file, place)});
      isFirst = false;
    }
  }

  const std::vector<WrittenPlace> *placesAt(Span span) {
    auto [entry, isNew] = located.try_emplace(span.file);
    const SourceFile &file = project.inputs.files[span.file];
    if (isNew && !isBytecode(file.text()) && mayHoldLocations(file))
      entry->second.emplace(span.file == kMainFile ? project.outline
                                                   : std::make_shared<Outline>(file));
    return entry->second ? &entry->second->locations.at(span.range.begin) : nullptr;
  }

  /// No value for the file that the location stands in.
  const std::optional<SourceFile> &fileNamed(const std::string &written, FileId id) {
    namespace fs = std::filesystem;
    auto [entry, isNew] = named.try_emplace({id, written});
    if (!isNew)
      return entry->second;
    const std::string &from = project.inputs.files[id].path();
    std::optional<std::string> found = findOriginFile(written, from);
    if (found && !isSameFile(*found, from))
      entry->second = read(*found);
    else if (!found && fs::path(written).filename() != fs::path(from).filename())
      entry->second = SourceFile(written, "");
    return entry->second;
  }

  SourceFile read(const std::string &path) {
    auto [entry, isNew] = byPath.try_emplace(path, path, "");
    std::error_code error;
    std::uintmax_t size = std::filesystem::file_size(path, error);
    // The files of /proc have no size. Some hold secrets, and reading others changes them.
    if (!isNew || error || size == 0 || size > bytesLeft)
      return entry->second;
    bytesLeft -= size;
    ReadResult result = readSourceFile(path);
    if (const auto *decoded = std::get_if<DecodedFile>(&result))
      entry->second = decoded->source;
    return entry->second;
  }

  const Project &project;
  std::map<FileId, std::optional<LocatedFile>> located;
  std::map<std::pair<FileId, std::string>, std::optional<SourceFile>> named;
  std::map<std::string, SourceFile> byPath;
  std::uint64_t bytesLeft = kMostOriginBytes;
  /// In the finding at hand.
  std::set<std::pair<std::string, LineColumn>> shown;
};

} // namespace

void addOrigins(const Project &project, std::vector<Finding> &findings) {
  OriginAdder adder(project);
  for (Finding &finding : findings)
    adder.addTo(finding);
}

std::optional<std::string> findOriginFile(const std::string &written, const std::string &from) {
  std::filesystem::path folder = folderOf(from);
  while (true) {
    std::string path = absolutePath(written, folder);
    if (std::error_code ignored; std::filesystem::is_regular_file(path, ignored))
      return path;
    if (folder.empty() || written.starts_with('/'))
      return std::nullopt;
    folder = folder.has_relative_path() ? folder.parent_path() : "";
  }
}

} // namespace tlsp
