#pragma once

#include "server/cli/Options.h"

namespace tlsp::cli {

enum class Style : std::uint8_t { Plain, Bold, Dim, Red, Green, Yellow, Blue, Cyan };

/// Standard output or standard error, unbuffered.
class Console {
public:
  Console(int fd, ColourChoice colour);

  /// A reader that has left ends the process quietly, as in any filter; other faults throw.
  void write(std::string_view bytes) const;
  /// `text`, made printable, in colour if this console shows it.
  std::string styled(Style style, std::string_view text) const;
  /// Writes "transform-lsp: message".
  void complain(std::string_view message) const;
  bool isTerminal() const { return terminal; }

private:
  int fd;
  bool terminal;
  bool colourful;
};

/// Valid UTF-8 with no control characters but tabs and line feeds, so that text from a file cannot
/// drive the terminal.
std::string printable(std::string_view text);

/// A path as users want to read it: relative if it lies below the working folder.
std::string displayPath(const std::string &path);

} // namespace tlsp::cli
