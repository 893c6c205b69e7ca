#pragma once

#include "core/project/Interpreters.h"
#include "core/syntax/OptCommand.h"

#include "llvm/ADT/STLFunctionalExtras.h"

namespace tlsp {

/// What the arguments of a `*-opt` ask for, around the first that runs a script. Passes are spelled
/// as in a pipeline: `name{options}`.
struct PassLine {
  /// The passes on either side of the interpreter, or of the level that holds it.
  struct Level {
    std::string anchor = {};
    std::vector<std::string> before = {};
    std::vector<std::string> after = {};
  };
  /// The outermost first.
  std::vector<Level> levels = {{"builtin.module"}};
  /// The options that add no pass, as `name` or `name=value`.
  std::vector<std::string> flags = {};
  bool isPipeline = false;

  const Interpreter *interpreter = nullptr;
  std::string interpreterName = {};
  /// As `name` or `name=value`.
  std::vector<std::string> options = {};
  /// The option that names the script, if the line has one.
  std::string scriptOption = {};
};

/// Gets each option of the interpreter and of the pass that preloads its libraries; the value of an
/// interpreter's flag comes as such options too. Returns whether that makes the option needless.
using OptionTaker = llvm::function_ref<bool(const OptCommand::Option &)>;

/// Adds a command to `line`. Without `knowsOthers`, only upstream's interpreter counts as one.
void readPassLine(PassLine &line, const OptCommand &command, bool knowsOthers, OptionTaker take);

/// Splits at separators outside brackets and quotes, as pass pipelines and their options nest.
std::vector<llvm::StringRef> splitOutside(llvm::StringRef text, char separator);

/// `name{options}`, or `name(passes)` for a nested pipeline.
struct PipelineElement {
  explicit PipelineElement(llvm::StringRef text);
  llvm::StringRef name;
  llvm::StringRef inside;
  bool isNested = false;
};

std::string spellPass(llvm::StringRef name, llvm::StringRef options);

} // namespace tlsp
