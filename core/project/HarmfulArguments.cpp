#include "core/project/HarmfulArguments.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <array>

namespace tlsp {
namespace {

using llvm::StringRef;

/// Of `mlir-opt`'s and LLVM's own options, a document may give only these.
constexpr auto kHarmlessFlags = std::to_array<StringRef>(
    {"mlir-elide-elementsattrs-if-larger", "mlir-elide-resource-strings-if-larger",
     "mlir-print-assume-verified", "mlir-print-debuginfo",
     "mlir-print-elementsattrs-with-hex-if-larger", "mlir-print-local-scope",
     "mlir-print-op-generic", "mlir-print-unique-ssa-ids", "mlir-use-nameloc-as-prefix",
     "no-implicit-module", "verify-each"});

constexpr auto kFileWords =
    std::to_array<StringRef>({"dir", "directory", "file", "filename", "files", "folder", "lib",
                              "library", "libs", "output", "path", "paths", "to", "toolkit"});

bool isOptionChar(char c) { return llvm::isAlnum(c) || c == '-' || c == '_'; }

/// Other projects' options cannot be listed, so their names decide.
bool namesFileOrCode(StringRef name, bool hasValue) {
  if (name.contains("plugin") || name.contains("reproducer") || name == "load" ||
      name == "snapshot-op-locations" || name == "gpu-module-to-binary")
    return true;
  StringRef last = name.substr(name.find_last_of("-_") + 1);
  return hasValue && (llvm::is_contained(kFileWords, last) || name.ends_with("file-name") ||
                      name.ends_with("output-prefix") || name.starts_with("load-"));
}

/// For one option or pass, with any pipeline among its options.
bool isHarmfulText(StringRef text) {
  // A path, one of lit's substitutions, a response file, or the end of a C string.
  if (text.find_first_of(StringRef("/%@\0", 4)) != StringRef::npos)
    return true;
  while (!(text = text.drop_until(isOptionChar)).empty()) {
    StringRef name = text.take_while(isOptionChar);
    text = text.drop_front(name.size()).ltrim();
    // `flag{value}` is how a flag is spelled that we took for a pass.
    bool hasValue =
        text.starts_with("=") ||
        (text.starts_with("{") && !text.take_until([](char c) { return c == '}'; }).contains('='));
    if (namesFileOrCode(name, hasValue))
      return true;
  }
  return false;
}

bool isHarmfulOption(StringRef name, StringRef text) {
  return name.empty() || !llvm::isAlnum(name.front()) ||
         OptCommand::Option{name, {}}.configuresDriver() || isHarmfulText(text) ||
         // As a flag, it would take the next argument for its value.
         namesFileOrCode(name, /*hasValue=*/true);
}

void dropHarmfulPasses(std::vector<std::string> &passes, std::vector<std::string> &dropped,
                       unsigned depth = 0) {
  constexpr unsigned kMaxDepth = 16;
  std::vector<std::string> kept;
  for (const std::string &pipeline : passes) {
    for (StringRef text : splitOutside(pipeline, ',')) {
      PipelineElement element(text);
      if (element.isNested && depth < kMaxDepth && !isHarmfulText(element.name)) {
        std::vector<std::string> inner{element.inside.str()};
        dropHarmfulPasses(inner, dropped, depth + 1);
        kept.push_back(element.name.str() + "(" + llvm::join(inner, ",") + ")");
      } else {
        (isHarmfulOption(element.name, text) ? dropped : kept).push_back(text.str());
      }
    }
  }
  passes = std::move(kept);
}

} // namespace

std::vector<std::string> dropHarmfulArguments(PassLine &line) {
  std::erase_if(line.flags, [](StringRef flag) {
    StringRef name = flag.split('=').first;
    return llvm::is_contained(kHarmlessFlags, name) ? isHarmfulText(flag)
                                                    : isHarmfulOption(name, flag);
  });
  std::erase_if(line.options, isHarmfulText);
  std::vector<std::string> dropped;
  if (line.interpreter && line.interpreter->name.empty() &&
      (!llvm::all_of(line.interpreterName, isOptionChar) ||
       isHarmfulOption(line.interpreterName, line.interpreterName))) {
    dropped.push_back(line.interpreterName);
    line.interpreter = nullptr;
  }
  bool lacksLaterPass = false;
  for (PassLine::Level &level : line.levels) {
    if (isHarmfulText(level.anchor))
      dropped.push_back(std::exchange(level.anchor, "any"));
    dropHarmfulPasses(level.before, dropped);
    std::size_t earlier = dropped.size();
    dropHarmfulPasses(level.after, dropped);
    lacksLaterPass |= dropped.size() > earlier;
  }
  // The others may need it, as a second interpreter needs its library, and the script does not.
  for (PassLine::Level &level : line.levels)
    if (lacksLaterPass)
      level.after.clear();
  return dropped;
}

} // namespace tlsp
