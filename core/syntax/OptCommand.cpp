#include "core/syntax/OptCommand.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/CommandLine.h"

#include <array>

namespace tlsp {
namespace {

using llvm::StringRef;

/// The options of `mlir-opt` and `mlir-transform-opt` whose value may be the next word.
constexpr auto kOptionsWithValue =
    std::to_array<StringRef>({"debug-only",
                              "emit-bytecode-version",
                              "irdl-file",
                              "load-dialect-plugin",
                              "load-pass-plugin",
                              "log-actions-to",
                              "log-mlir-actions-filter",
                              "mlir-debug-counter",
                              "mlir-diagnostic-verbosity-level",
                              "mlir-elide-elementsattrs-if-larger",
                              "mlir-elide-resource-strings-if-larger",
                              "mlir-generate-reproducer",
                              "mlir-output-format",
                              "mlir-pass-pipeline-crash-reproducer",
                              "mlir-pass-statistics-display",
                              "mlir-print-elementsattrs-with-hex-if-larger",

                              "mlir-print-ir-tree-dir",
                              "mlir-timing-display",
                              "o",
                              "output-split-marker",
                              "p",
                              "pass-pipeline",
                              "profile-actions-to",
                              "remark-format",
                              "remark-policy",
                              "remarks-filter",
                              "remarks-filter-analyse",
                              "remarks-filter-failed",
                              "remarks-filter-missed",
                              "remarks-filter-passed",
                              "remarks-output-file",
                              "threads",
                              "transform",
                              "transform-entry-point",
                              "transform-library"});

/// Their other options, apart from those that start with `mlir-`.
constexpr auto kOptionsWithoutValue = std::to_array<StringRef>(
    {"allow-unregistered-dialect", "debug", "disable-expensive-checks", "dump-library-module",
     "dump-pass-pipeline", "elide-resource-data-from-bytecode", "emit-bytecode", "list-passes",
     "no-implicit-module", "run-reproducer", "show-dialects", "split-input-file",
     "verify-diagnostics", "verify-each", "verify-roundtrip"});

/// `mlir-opt` also takes all of LLVM's options, such as `--color` and `--stats`.
const llvm::cl::Option *llvmOption(StringRef name) {
  return llvm::cl::getRegisteredOptions().lookup(name);
}

bool takesValue(StringRef name) {
  const llvm::cl::Option *option = llvmOption(name);
  return llvm::is_contained(kOptionsWithValue, name) ||
         (option && option->getValueExpectedFlag() == llvm::cl::ValueRequired);
}

} // namespace

std::string programName(StringRef word) {
  word = word.substr(word.rfind('/') + 1).trim("%${}");
  if (StringRef bare = word.rtrim("0123456789"); bare.consume_back("-"))
    word = bare;
  return word.equals_insensitive("mlir_opt") ? "mlir-opt" : word.str();
}

bool OptCommand::Option::configuresDriver() const {
  return name.starts_with("mlir-") || llvm::is_contained(kOptionsWithValue, name) ||
         llvm::is_contained(kOptionsWithoutValue, name) || llvmOption(name);
}

OptCommand::OptCommand(const ShellCommand &command) {
  llvm::ArrayRef<ShellWord> words = command;
  for (; words.size() > 1; words = words.drop_front()) {
    StringRef first = words.front().text;
    if (first == "not")
      mustFail = true;
    else if (first != "env" && first != "--crash" && !first.contains('='))
      break;
  }
  program = programName(words.consume_front().text);
  while (!words.empty()) {
    const ShellWord *word = &words.consume_front();
    StringRef text = word->text;
    if (!text.starts_with('-')) {
      inputs.push_back(word);
      continue;
    }
    auto [name, value] = text.ltrim('-').split('=');
    if (!text.contains('=') && takesValue(name) && !words.empty()) {
      word = &words.consume_front();
      value = word->text;
    }
    if (!name.empty())
      options.push_back({name, value, word});
  }
}

StringRef OptCommand::splitMarker() const {
  for (const Option &option : options)
    if (option.name == "split-input-file")
      return option.value.empty() ? kDefaultSplitMarker : option.value;
  return {};
}

} // namespace tlsp
