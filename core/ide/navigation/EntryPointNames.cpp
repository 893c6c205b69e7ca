#include "core/ide/navigation/EntryPointNames.h"

#include "core/project/Files.h"
#include "core/project/JsonPlaces.h"
#include "core/project/ProjectFile.h"
#include "core/syntax/LitScript.h"

#include "llvm/ADT/StringExtras.h"

#include <set>

namespace tlsp {

/// The parts of `text` that give `name` as the value of an option that ends in `entry-point`.
static std::vector<llvm::StringRef> entryPointValues(llvm::StringRef text, llvm::StringRef name) {
  constexpr llvm::StringRef kKey = "entry-point";
  std::vector<llvm::StringRef> values;
  for (std::size_t at = 0; (at = text.find(kKey, at)) != llvm::StringRef::npos;) {
    at += kKey.size();
    llvm::StringRef rest = text.substr(at);
    llvm::StringRef value = rest.ltrim(" \t=\"'@").take_while([](char c) {
      return llvm::isAlnum(c) || llvm::StringRef("_$.").contains(c);
    });
    if (value == name && value.data() != rest.data())
      values.push_back(value);
  }
  return values;
}

std::vector<EntryPointName> findEntryPointInComments(const Outline &outline,
                                                     std::string_view name) {
  const SourceFile &file = outline.file;
  std::set<Range> ranges;
  for (Range comment : outline.comments) {
    for (llvm::StringRef value : entryPointValues(file.slice(comment), name)) {
      auto begin = static_cast<Offset>(value.data() - file.text().data());
      ranges.insert({begin, begin + static_cast<Offset>(value.size())});
    }
  }
  // The value may be on the next RUN line, or in a `DEFINE:`.
  for (const ShellPipeline &pipeline : readLitScript(outline)) {
    for (const ShellCommand &command : pipeline) {
      ShellWord line;
      for (const ShellWord &word : command) {
        line.append(word, 0, word.text.size());
        line.text += ' ';
        line.offsets.push_back(0);
      }
      for (llvm::StringRef value : entryPointValues(line.text, name))
        if (Range range = line.rangeOf(value); file.slice(range) == name)
          ranges.insert(range);
    }
  }
  std::vector<EntryPointName> found;
  found.reserve(ranges.size());
  for (Range range : ranges)
    found.push_back({file, range});
  return found;
}

std::vector<EntryPointName>
findEntryPointInProjectFile(const Project &project, std::string_view name, const Overlay &read) {
  std::vector<EntryPointName> found;
  if (project.inputs.settings.entryPoint != name)
    return found;
  std::optional<SourceFile> file;
  for (const std::string &path : project.dependencies)
    if (!file && path.ends_with(kProjectFileName))
      file = read(path);
  if (!file ||
      readProjectFile(*file, absolutePath(project.inputs.main().path())).layer.entryPoint != name)
    return found;
  for (const auto &[path, place] : findJsonPlaces(blankJsonComments(std::string(file->text()))))
    if (path.ends_with("/entryPoint") &&
        llvm::StringRef(file->slice(place.value)).ltrim('@') == llvm::StringRef(name))
      found.push_back(
          {*file, {place.value.end - static_cast<Offset>(name.size()), place.value.end}});
  return found;
}

} // namespace tlsp
