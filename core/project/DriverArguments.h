#pragma once

#include "core/project/PassLine.h"

namespace tlsp {

inline constexpr llvm::StringLiteral kPayloadSlot = "{payload}";
inline constexpr llvm::StringLiteral kScriptSlot = "{script}";
inline constexpr llvm::StringLiteral kLibrariesSlot = "{libraries}";

/// What the user's own arguments for a driver say.
struct DriverArguments {
  enum class Kind : std::uint8_t {
    /// They run no script, and are added to the command that would be used without them.
    Additions,
    /// They name an interpreter that we know, and leave the files and the settings to us.
    Interpreter,
    /// They are the whole command.
    Template,
  };
  Kind kind = Kind::Additions;
  /// A template's first is the payload's slot, if it had none.
  std::vector<std::string> words;
  PassLine line;
  /// Those that are needed just to read a file.
  std::vector<std::string> reading;
};

DriverArguments readDriverArguments(const std::string &text);

} // namespace tlsp
