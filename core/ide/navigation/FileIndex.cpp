#include "core/ide/navigation/FileIndex.h"

#include "core/project/Files.h"

#include <algorithm>
#include <set>

namespace tlsp {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMostIndexed = 32;
/// Bounds on the search of one folder, since the editor waits for it.
constexpr std::size_t kMostEntries = 300'000;
constexpr std::uintmax_t kMostBytes = std::uintmax_t{128} << 20U;
/// A larger file is a model, not a script.
constexpr std::uintmax_t kLargestFile = std::uintmax_t{4} << 20U;

bool isSkipped(const fs::path &folder) {
  std::string name = folder.filename().string();
  std::error_code error;
  return name.starts_with('.') || name == "node_modules" ||
         fs::exists(folder / "CMakeCache.txt", error);
}

} // namespace

IndexedFilePtr FileIndex::find(const SourceFile &source) const {
  auto found = std::ranges::find_if(indexed, [&](const IndexedFilePtr &file) {
    const SourceFile &known = file->source();
    return known.path() == source.path() && known.hasSameText(source);
  });
  return found == indexed.end() ? nullptr : *found;
}

IndexedFilePtr FileIndex::of(const std::shared_ptr<const Outline> &outline) {
  IndexedFilePtr file = find(outline->file);
  if (!file || file->held != outline)
    file = std::make_shared<IndexedFile>(outline);
  std::erase_if(indexed, [&](const IndexedFilePtr &other) {
    return other->source().path() == outline->file.path();
  });
  if (indexed.size() == kMostIndexed)
    indexed.erase(indexed.begin());
  return indexed.emplace_back(std::move(file));
}

IndexedFilePtr FileIndex::of(const SourceFile &source) {
  IndexedFilePtr file = find(source);
  return file ? file : of(std::make_shared<const Outline>(source));
}

LinkedFiles FileIndex::withLibraries(const Project &project) {
  LinkedFiles linked{{of(project.outline)}};
  std::set<std::string> seen{resolvedPath(project.inputs.main().path())};
  for (FileId id : project.inputs.libraries)
    if (const SourceFile &library = project.inputs.files[id];
        seen.insert(resolvedPath(library.path())).second)
      linked.files.push_back(of(library));
  return linked;
}

std::optional<SourceFile> FileIndex::read(const fs::directory_entry &entry) {
  std::error_code ignored;
  Read now{entry.last_write_time(ignored), entry.file_size(ignored)};
  if (now.size > kLargestFile)
    return std::nullopt;
  std::string path = entry.path().string();
  if (auto known = onDisk.find(path); known != onDisk.end() &&
                                      known->second.modified == now.modified &&
                                      known->second.size == now.size)
    return known->second.source;
  ReadResult result = readSourceFile(path);
  if (!std::holds_alternative<DecodedFile>(result))
    return std::nullopt;
  now.source = std::get<DecodedFile>(result).source;
  return (onDisk[path] = std::move(now)).source;
}

Async<bool> FileIndex::searchFolder(std::string folder, bool below,
                                    std::map<std::string, SourceFile> &found, Pace &pace) {
  std::error_code error;
  std::size_t entries = 0;
  std::uintmax_t bytes = 0;
  for (fs::recursive_directory_iterator
           entry(folder, fs::directory_options::skip_permission_denied, error),
       end;
       !error && entry != end; entry.increment(error)) {
    if (++entries > kMostEntries || bytes > kMostBytes)
      co_return false;
    co_await pace.pause("Reading files", found.size());
    std::error_code ignored;
    if (entry->is_directory(ignored) && (!below || isSkipped(entry->path())))
      entry.disable_recursion_pending();
    if (entry->path().extension() != ".mlir" || !entry->is_regular_file(ignored))
      continue;
    if (std::optional<SourceFile> source = read(*entry)) {
      bytes += source->size();
      found.emplace(source->path(), *source);
    }
  }
  co_return true;
}

const std::vector<OutlineSymbol> &FileIndex::symbolsOnDisk(const SourceFile &source) {
  Read &known = onDisk[source.path()];
  if (known.source.sharedText() != source.sharedText())
    known = {.source = source};
  if (!known.symbols) {
    Outline outline(source);
    known.symbols = listSymbols(Names(outline));
  }
  return *known.symbols;
}

Async<FoundFiles> FileIndex::search(SearchScope scope, Pace &pace) {
  FoundFiles found{scope.openFiles};
  std::map<std::string, SourceFile> byPath;
  for (const std::string &folder : scope.folders)
    found.complete &= co_await searchFolder(folder, true, byPath, pace);
  for (const std::string &folder : scope.flatFolders)
    found.complete &= co_await searchFolder(folder, false, byPath, pace);
  std::erase_if(onDisk, [&](const auto &entry) { return !byPath.contains(entry.first); });
  for (const SourceFile &file : scope.openFiles)
    byPath.erase(file.path());
  for (const auto &[path, source] : byPath)
    found.files.push_back(source);
  co_return found;
}

} // namespace tlsp
