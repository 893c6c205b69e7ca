#pragma once

#include "core/syntax/Shell.h"

#include "llvm/ADT/StringRef.h"

namespace tlsp {

inline constexpr llvm::StringLiteral kDefaultSplitMarker = "// -----";

/// `mlir-opt` for `/usr/bin/mlir-opt-22` and for lit's `%mlir_opt`.
std::string programName(llvm::StringRef word);

/// A shell command, read as `mlir-opt` reads its arguments. It points into that command.
struct OptCommand {
  explicit OptCommand(const ShellCommand &command);

  struct Option {
    /// Without its dashes.
    llvm::StringRef name;
    llvm::StringRef value;
    /// The word that holds the value.
    const ShellWord *word = nullptr;

    /// Whether it sets up the program; any other option adds a pass.
    bool configuresDriver() const;
  };

  /// Its `programName`.
  std::string program;
  /// Whether it stands after `not`.
  bool mustFail = false;
  std::vector<const ShellWord *> inputs;
  std::vector<Option> options;

  bool isFileCheck() const { return llvm::StringRef(program).contains_insensitive("filecheck"); }
  /// Where it splits its input; empty if it does not.
  llvm::StringRef splitMarker() const;
};

} // namespace tlsp
