#include "core/project/DriverArguments.h"

#include "core/project/Files.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/StringSaver.h"

namespace tlsp {

using llvm::StringRef;

static bool loadsFile(StringRef option) {
  return option == "irdl-file" || (option.contains("load") && option.contains("plugin"));
}

/// The driver does not start in our working folder, and no shell expands `~`.
static std::string placeLoadedFile(StringRef value) {
  llvm::SmallString<128> path;
  llvm::sys::fs::expand_tilde(value, path);
  return llvm::sys::fs::exists(path) ? absolutePath(path.str().str()) : value.str();
}

/// The first word stands for the program.
static ShellCommand splitDriverArguments(const std::string &text) {
  llvm::BumpPtrAllocator memory;
  llvm::StringSaver saver(memory);
  llvm::SmallVector<const char *> tokens;
  llvm::cl::TokenizeGNUCommandLine(text, saver, tokens);
  ShellCommand words{{"driver", {}}};
  for (std::size_t index = 0; index < tokens.size(); ++index) {
    StringRef word = tokens[index];
    auto [name, value] = word.split('=');
    bool loads = word.starts_with("-") && loadsFile(name.ltrim('-'));
    if (loads && name == word && index + 1 < tokens.size())
      value = tokens[++index];
    words.push_back({loads ? name.str() + "=" + placeLoadedFile(value) : word.str(), {}});
  }
  return words;
}

static bool mayTakeNextWord(StringRef word) {
  const Interpreter *interpreter = findInterpreter(word.ltrim('-'));
  return word.starts_with("-") && !word.contains('=') && (!interpreter || interpreter->isFlag);
}

DriverArguments readDriverArguments(const std::string &text) {
  ShellCommand words = splitDriverArguments(text);
  auto mentions = [&](StringRef part) {
    return llvm::any_of(words,
                        [&](const ShellWord &word) { return StringRef(word.text).contains(part); });
  };
  // A script that is the input holds its payload.
  if (!mentions(kPayloadSlot))
    for (auto [before, word] : llvm::zip(words, llvm::drop_begin(words)))
      if (word.text == kScriptSlot && !mayTakeNextWord(before.text))
        word.text = kPayloadSlot;

  DriverArguments result;
  OptCommand command(words);
  readPassLine(result.line, command, /*knowsOthers=*/true,
               [](const OptCommand::Option &) { return false; });
  bool mayInterpret = result.line.isPipeline;
  for (const OptCommand::Option &option : command.options) {
    if (loadsFile(option.name) || option.name.contains("plugin") ||
        option.name == "allow-unregistered-dialect" || option.name == "no-implicit-module")
      result.reading.push_back(option.word->text);
    else if (!option.configuresDriver() && option.name != kPreloadPass)
      mayInterpret |= option.name.contains("transform") || option.name.contains("interpret") ||
                      option.name.contains("schedule") || option.name.contains("script");
  }

  const Interpreter *interpreter = result.line.interpreter;
  bool placesScripts = mentions(kScriptSlot) || mentions(kLibrariesSlot);
  bool hasOtherInput = llvm::any_of(
      command.inputs, [](const ShellWord *input) { return input->text != kPayloadSlot; });
  if (interpreter && !interpreter->name.empty() && !interpreter->isFlag &&
      result.line.scriptOption.empty() && !placesScripts && !hasOtherInput)
    result.kind = DriverArguments::Kind::Interpreter;
  else if (placesScripts || interpreter || mayInterpret)
    result.kind = DriverArguments::Kind::Template;

  bool isTemplate = result.kind == DriverArguments::Kind::Template;
  if (isTemplate && !mentions(kPayloadSlot))
    result.words.push_back(kPayloadSlot.str());
  for (const ShellWord &word : llvm::drop_begin(words))
    if (isTemplate || word.text != kPayloadSlot)
      result.words.push_back(word.text);
  return result;
}

} // namespace tlsp
