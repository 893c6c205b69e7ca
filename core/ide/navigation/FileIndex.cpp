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

bool isSame(const SourceFile &left, const SourceFile &right) {
  return left.path() == right.path() || isSameFile(left.path(), right.path());
}

void addOnce(LinkedFiles &linked, IndexedFilePtr file) {
  if (std::ranges::none_of(linked.files, [&](const IndexedFilePtr &other) {
        return isSame(other->source(), file->source());
      }))
    linked.files.push_back(std::move(file));
}

} // namespace

IndexedFilePtr FileIndex::find(const SourceFile &source) const {
  auto found = std::ranges::find_if(indexed, [&](const IndexedFilePtr &file) {
    const SourceFile &known = file->source();
    return known.path() == source.path() &&
           (&known.text() == &source.text() || known.text() == source.text());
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
  for (FileId id : project.inputs.libraries)
    addOnce(linked, of(project.inputs.files[id]));
  return linked;
}

void FileIndex::searchFolder(const std::string &folder, bool below,
                             std::map<std::string, Read> &found, bool &complete) {
  std::error_code error;
  std::size_t entries = 0;
  std::uintmax_t bytes = 0;
  for (fs::recursive_directory_iterator
           entry(folder, fs::directory_options::skip_permission_denied, error),
       end;
       !error && entry != end; entry.increment(error)) {
    if (++entries > kMostEntries || bytes > kMostBytes) {
      complete = false;
      return;
    }
    std::error_code ignored;
    if (entry->is_directory(ignored) && (!below || isSkipped(entry->path())))
      entry.disable_recursion_pending();
    if (entry->path().extension() != ".mlir" || !entry->is_regular_file(ignored))
      continue;
    Read read{entry->last_write_time(ignored), entry->file_size(ignored)};
    if (read.size > kLargestFile)
      continue;
    std::string path = entry->path().string();
    if (auto known = onDisk.find(path); known != onDisk.end() &&
                                        known->second.modified == read.modified &&
                                        known->second.size == read.size)
      read = known->second;
    else if (ReadResult result = readSourceFile(path); std::holds_alternative<DecodedFile>(result))
      read.source = std::get<DecodedFile>(result).source;
    else
      continue;
    bytes += read.size;
    found.emplace(std::move(path), std::move(read));
  }
}

const std::vector<OutlineSymbol> &FileIndex::symbolsOnDisk(const std::string &path) {
  Read &read = onDisk.at(path);
  if (!read.symbols) {
    Outline outline(read.source);
    read.symbols = listSymbols(Names(outline));
  }
  return *read.symbols;
}

FoundFiles FileIndex::search(const SearchScope &scope) {
  FoundFiles found{scope.openFiles};
  std::map<std::string, Read> fresh;
  for (const std::string &folder : scope.folders)
    searchFolder(folder, true, fresh, found.complete);
  for (const std::string &folder : scope.flatFolders)
    searchFolder(folder, false, fresh, found.complete);
  onDisk = std::move(fresh);
  std::set<std::string_view> open;
  for (const SourceFile &file : scope.openFiles)
    open.insert(file.path());
  for (const auto &[path, read] : onDisk)
    if (!open.contains(path))
      found.files.push_back(read.source);
  return found;
}

} // namespace tlsp
