#pragma once

#include "llvm/ADT/StringRef.h"

namespace tlsp {

inline constexpr llvm::StringLiteral kUpstreamInterpreter = "transform-interpreter";
inline constexpr llvm::StringLiteral kPreloadPass = "transform-preload-library";
inline constexpr llvm::StringLiteral kPreloadOption = "transform-library-paths";

/// A way in which a program is told to run a script.
struct Interpreter {
  /// Of its pass or flag; empty for one that we know only by the sound of its name.
  llvm::StringRef name = {};
  /// The option of the pass that names a separate script.
  llvm::StringRef scriptOption = {};
  /// Empty for `__transform_main`.
  llvm::StringRef defaultEntry = {};
  /// Not a pass, but a flag whose value is the script: `PATH`, or `PATH@ENTRY` if it takes one.
  bool isFlag = false;
  bool takesEntry = false;
  /// Whether it needs the script as a file even if the payload holds it.
  bool needsFile = false;
  bool copiesScript = false;
  bool expensiveChecks = true;
  /// Whether a compiler applies it to parts of the payload, which only that compiler can make.
  bool runsOnParts = false;

  bool isUpstream() const { return name == kUpstreamInterpreter; }
};

const Interpreter &upstreamInterpreter();
/// By the name of a pass or flag; null if it runs no script.
const Interpreter *findInterpreter(llvm::StringRef name);
/// Whether an interpreter's option of this name holds the paths of scripts.
bool isScriptOption(llvm::StringRef name);

} // namespace tlsp
