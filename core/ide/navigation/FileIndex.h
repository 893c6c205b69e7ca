#pragma once

#include "core/ide/navigation/Pace.h"
#include "core/ide/navigation/Structure.h"
#include "core/project/Project.h"

#include <filesystem>
#include <map>

namespace tlsp {

/// A file with its names resolved.
struct IndexedFile {
  explicit IndexedFile(std::shared_ptr<const Outline> made) : held(std::move(made)), names(*held) {}

  const Outline &outline() const { return *held; }
  const SourceFile &source() const { return held->file; }

  const std::shared_ptr<const Outline> held;
  const Names names;
};
using IndexedFilePtr = std::shared_ptr<const IndexedFile>;

/// Where to look for the other files that have to do with one.
struct SearchScope {
  /// They win over the disk.
  std::vector<SourceFile> openFiles;
  /// Searched with all below them.
  std::vector<std::string> folders;
  /// Searched without what lies below them.
  std::vector<std::string> flatFolders;
  /// What decides the libraries of the files that are found.
  Overrides overrides;
  Overlay overlay;
};

struct FoundFiles {
  std::vector<SourceFile> files;
  /// False if the folders hold more than can be searched.
  bool complete = true;
};

/// Files that share named sequences. The first is the one that was asked about.
struct LinkedFiles {
  std::vector<IndexedFilePtr> files;
};

/// Finds and outlines files on demand, and keeps what it can use again.
class FileIndex {
public:
  IndexedFilePtr of(const std::shared_ptr<const Outline> &outline);
  IndexedFilePtr of(const SourceFile &source);

  /// The project's main file, then its libraries.
  LinkedFiles withLibraries(const Project &project);
  /// The open files, and the `.mlir` files of the folders.
  Async<FoundFiles> search(SearchScope scope, Pace &pace);
  /// Of a file that a search has read from disk. The next search may drop them.
  const std::vector<OutlineSymbol> &symbolsOnDisk(const SourceFile &source);

private:
  struct Read {
    std::filesystem::file_time_type modified;
    std::uintmax_t size = 0;
    SourceFile source;
    std::optional<std::vector<OutlineSymbol>> symbols;
  };
  IndexedFilePtr find(const SourceFile &source) const;
  /// Gives whether it has seen all of the folder.
  Async<bool> searchFolder(std::string folder, bool below, std::map<std::string, SourceFile> &found,
                           Pace &pace);
  /// No value if it is too large, or cannot be read.
  std::optional<SourceFile> read(const std::filesystem::directory_entry &entry);

  /// The most recent last.
  std::vector<IndexedFilePtr> indexed;
  /// What the last search read, by path.
  std::map<std::string, Read> onDisk;
};

} // namespace tlsp
