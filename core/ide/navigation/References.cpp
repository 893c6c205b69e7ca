#include "core/ide/navigation/References.h"

#include "core/project/Files.h"
#include "core/project/PayloadSearch.h"

#include "llvm/ADT/IntEqClasses.h"
#include "llvm/ADT/STLExtras.h"

#include <set>

namespace tlsp {
namespace {

/// Finds which mentions of one name mean the same sequence. Each script joins what it links: those
/// that lack a body take the body of any other file, and a setting takes any of them. Two bodies
/// are joined only through such a third, since one of them may be private.
class SequenceSearch {
public:
  SequenceSearch(FileIndex &index, const Project &home, std::string_view name, SearchScope scope)
      : index(index), home(home), name(name), scope(std::move(scope)) {}

  Async<References> find(TokenId asked, Pace &pace) {
    fileAt(home.inputs.main().path()).indexed = index.of(home.outline);
    FoundFiles found = co_await index.search(withNearbyFolders(), pace);
    for (auto [done, source] : llvm::enumerate(found.files)) {
      if (File &file = fileAt(source.path()); !file.source && !file.indexed)
        file.source = source;
      co_await pace.pause("Following links", done, found.files.size());
    }
    addScript(home);
    if (home.inputs.payload)
      found.files.push_back(home.inputs.files[*home.inputs.payload]);
    for (auto [done, source] : llvm::enumerate(found.files)) {
      if (&fileAt(source.path()) != &homeFile())
        addScript(open(source));
      co_await pace.pause("Reading scripts", done, found.files.size());
    }

    auto start = llvm::find_if(homeFile().parties, [&](unsigned id) {
      return llvm::count_if(parties[id].mentions.occurrences,
                            [&](const Occurrence &place) { return place.token == asked; }) > 0;
    });
    leader = classes.findLeader(*start);
    References references = collect();
    references.gap = found.complete ? findGap(references)
                                    : "the workspace is too large to find every script that uses "
                                      "this sequence; open a smaller folder to rename it";
    co_return references;
  }

private:
  /// Mentions that belong together whatever is linked: those of a sequence, or a file's settings.
  struct Party {
    SequenceMentions mentions;
    std::vector<EntryPointName> entryPoints = {};

    bool isSetting() const { return mentions.occurrences.empty(); }
  };
  struct File {
    std::optional<SourceFile> source;
    IndexedFilePtr indexed;
    bool isSearched = false;
    std::vector<unsigned> parties;
  };
  struct Script {
    /// Its own first.
    std::vector<File *> files;
    /// Whether its runs start at a sequence of this name.
    bool startsHere = false;
  };

  /// One for all the names of a file.
  File &fileAt(const std::string &path) {
    auto [known, isNew] = byPath.try_emplace(path);
    if (isNew)
      known->second = &files[resolvedPath(path)];
    return *known->second;
  }
  File &homeFile() { return fileAt(home.inputs.main().path()); }

  std::optional<SourceFile> read(const std::string &path) {
    File &file = fileAt(path);
    if (!file.source && file.indexed)
      file.source = file.indexed->source();
    if (!file.source && scope.overlay)
      file.source = scope.overlay(path);
    if (!file.source)
      if (ReadResult result = readSourceFile(path); std::holds_alternative<DecodedFile>(result))
        file.source = std::get<DecodedFile>(result).source;
    return file.source;
  }

  /// Outside the workspace, a library's scripts most likely lie beside it or one folder up.
  SearchScope withNearbyFolders() const {
    SearchScope wider = scope;
    std::vector<FileId> linked = home.inputs.libraries;
    linked.push_back(kMainFile);
    for (FileId id : linked) {
      const std::string &path = home.inputs.files[id].path();
      auto holdsIt = [&](const std::string &folder) { return path.starts_with(folder + "/"); };
      if (!path.empty() && llvm::none_of(scope.folders, holdsIt))
        for (const std::string &folder : payloadFolders(path))
          if (!llvm::is_contained(wider.flatFolders, folder))
            wider.flatFolders.push_back(folder);
    }
    return wider;
  }

  /// Only for what it links, so its payload is neither looked for nor read.
  Project open(const SourceFile &source) {
    Overrides overrides = scope.overrides;
    overrides.payload = source.path();
    overrides.driver.clear();
    // The project file may give libraries and an entry point even to a plain payload.
    bool isPlain = !source.contains("transform");
    return openProject(std::make_shared<Outline>(isPlain ? SourceFile(source.path(), "") : source),
                       overrides, [this](const std::string &path) { return read(path); });
  }

  void addParty(File &file, Party party) {
    file.parties.push_back(parties.size());
    parties.push_back(std::move(party));
    classes.grow(parties.size());
  }

  File &searched(const std::string &path) {
    File &file = fileAt(path);
    if (std::exchange(file.isSearched, true) || !read(path) || !file.source->contains(name))
      return file;
    if (!file.indexed)
      file.indexed = index.of(*file.source);
    for (SequenceMentions &mentions : findSequenceMentions(file.indexed, name))
      addParty(file, {std::move(mentions)});
    if (auto names = findEntryPointInComments(file.indexed->outline(), name); !names.empty())
      addParty(file, {{}, std::move(names)});
    return file;
  }

  /// With all that any of its RUN lines names, and the neighbours that define what it lacks.
  Script scriptOf(const Project &project) {
    const Inputs &inputs = project.inputs;
    std::vector<std::string> paths{inputs.main().path()};
    for (FileId id : llvm::concat<const FileId>(inputs.libraries, inputs.neighbours))
      paths.push_back(inputs.files[id].path());
    for (const PathLink &link : project.links)
      llvm::append_range(paths, link.path.ends_with(".mlir") ? std::vector{link.path}
                                                             : mlirFilesIn(link.path));
    Script script{.startsHere = inputs.settings.entryName() == name};
    for (const std::string &path : paths)
      if (File &file = searched(path); !llvm::is_contained(script.files, &file))
        script.files.push_back(&file);
    return script;
  }

  void addScript(const Project &project) {
    const Script &script = scripts.emplace_back(scriptOf(project));
    std::vector<std::pair<const File *, unsigned>> linked;
    for (const File *file : script.files)
      for (unsigned id : file->parties)
        // The comments of a library say nothing of the scripts that link it.
        if (file == script.files.front() || !parties[id].isSetting())
          linked.emplace_back(file, id);
    auto readFile = [this](const std::string &path) { return read(path); };
    if (auto names = findEntryPointInProjectFile(project, name, readFile); !names.empty()) {
      File &projectFile = fileAt(names.front().file.path());
      if (projectFile.parties.empty())
        addParty(projectFile, {{}, std::move(names)});
      linked.emplace_back(&projectFile, projectFile.parties.front());
    }
    for (auto [takerFile, taker] : linked)
      if (!parties[taker].mentions.hasBody)
        for (auto [file, other] : linked)
          if (parties[taker].isSetting() || file != takerFile)
            classes.join(taker, other);
  }

  bool isMeant(unsigned party) const { return classes.findLeader(party) == leader; }
  bool isMeant(const File *file) const {
    return llvm::any_of(file->parties, [&](unsigned id) { return isMeant(id); });
  }
  bool isMeant(const Script &script) const {
    return llvm::any_of(script.files, [&](const File *file) { return isMeant(file); });
  }

  References collect() {
    References references;
    std::set<const File *> listed;
    auto list = [&](const File *file) {
      if (!file->source || !listed.insert(file).second)
        return;
      std::size_t first = references.occurrences.size();
      for (unsigned id : file->parties) {
        if (isMeant(id)) {
          llvm::append_range(references.occurrences, parties[id].mentions.occurrences);
          llvm::append_range(references.entryPoints, parties[id].entryPoints);
        }
      }
      std::ranges::sort(std::span(references.occurrences).subspan(first), {}, &Occurrence::token);
      if (file->isSearched)
        references.linked.files.push_back(file->indexed ? file->indexed : index.of(*file->source));
    };
    list(&homeFile());
    for (const auto &[path, file] : files)
      if (isMeant(&file))
        list(&file);
    for (const Script &script : scripts)
      if (isMeant(script))
        llvm::for_each(script.files, list);
    return references;
  }

  std::string findGap(const References &references) const {
    std::string symbol = "@" + name;
    auto body =
        std::ranges::find(references.occurrences, Occurrence::Role::Definition, &Occurrence::role);
    if (body == references.occurrences.end())
      return symbol + " has no body here or in a file that is linked with this one, so it cannot "
                      "be renamed";
    if (llvm::any_of(scripts, [&](const Script &one) { return one.startsHere && isMeant(one); })) {
      if (!scope.overrides.entryPoint.empty())
        return "the editor's setting transformLsp.entryPoint names " + symbol +
               "; clear it to rename the sequence";
      if (references.entryPoints.empty())
        return "runs start at " + symbol + " because of its name; give `entry-point=" + name +
               "` in a settings comment to rename it";
    }
    // A build may link a library with a script whose settings do not say so.
    if (findSequence(*body->file, Settings().entryName()))
      return {};
    std::set<unsigned> defined;
    for (auto [id, party] : llvm::enumerate(parties))
      if (party.mentions.hasBody)
        defined.insert(classes.findLeader(id));
    for (auto [id, party] : llvm::enumerate(parties))
      if (!party.isSetting() && !defined.contains(classes.findLeader(id)) &&
          party.mentions.occurrences.front().file != body->file)
        return party.mentions.occurrences.front().file->source().path() + " uses " + symbol +
               " but links no library that defines it; give it a `library=` to rename the sequence";
    return {};
  }

  FileIndex &index;
  const Project &home;
  const std::string name;
  SearchScope scope;

  /// By resolved path.
  std::map<std::string, File> files;
  std::map<std::string, File *> byPath;
  std::vector<Script> scripts;
  std::vector<Party> parties;
  llvm::IntEqClasses classes;
  /// Of the class that was asked about.
  unsigned leader = 0;
};

} // namespace

Async<References> findReferences(FileIndex &index, const Project &project, Mention mention,
                                 SearchScope scope, Pace &pace, bool wholeGroup) {
  IndexedFilePtr home = index.of(project.outline);
  if (!mayCrossFiles(*home, mention))
    co_return {.occurrences = findOccurrences(home, mention, wholeGroup), .linked = {{home}}};
  SequenceSearch search(index, project, home->names.bareName(mention.token), std::move(scope));
  co_return co_await search.find(mention.token, pace);
}

} // namespace tlsp
