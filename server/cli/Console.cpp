#include "server/cli/Console.h"

#include "core/project/Files.h"

#include "llvm/Support/ConvertUTF.h"

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <poll.h>
#include <unistd.h>

namespace tlsp::cli {

static std::string_view environment(const char *name) {
  const char *value = std::getenv(name);
  return value ? value : "";
}

Console::Console(int fd, ColourChoice colour)
    : fd(fd), terminal(isatty(fd) != 0 && environment("TERM") != "dumb"),
      colourful(colour == ColourChoice::Always ||
                (colour == ColourChoice::Auto && terminal && environment("NO_COLOR").empty())) {}

void Console::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    ssize_t count = ::write(fd, bytes.data(), bytes.size());
    if (count >= 0) {
      bytes.remove_prefix(count);
    } else if (errno == EPIPE) {
      std::signal(SIGPIPE, SIG_DFL);
      std::raise(SIGPIPE);
      _exit(kCannotProceed);
    } else if (errno == EAGAIN) {
      pollfd writable{fd, POLLOUT, 0};
      poll(&writable, 1, -1);
    } else if (errno != EINTR && fd == STDERR_FILENO) {
      return;
    } else if (errno != EINTR) {
      throw Failure(std::string("cannot write the output: ") + std::strerror(errno));
    }
  }
}

std::string Console::styled(Style style, std::string_view text) const {
  static constexpr std::array kCodes{"", "1", "2", "1;31", "1;32", "1;33", "1;34", "1;36"};
  if (!colourful || style == Style::Plain || text.empty())
    return printable(text);
  return std::string("\x1b[") + kCodes[static_cast<std::size_t>(style)] + "m" + printable(text) +
         "\x1b[0m";
}

void Console::complain(std::string_view message) const {
  write(styled(Style::Bold, "transform-lsp: ") + printable(message) + "\n");
}

std::string printable(std::string_view text) {
  std::string result;
  const auto *at = reinterpret_cast<const llvm::UTF8 *>(text.data());
  for (const auto *end = at + text.size(); at != end;) {
    const llvm::UTF8 *begin = at;
    llvm::UTF32 point = 0;
    if (llvm::convertUTF8Sequence(&at, end, &point, llvm::strictConversion) != llvm::conversionOK) {
      at = begin + 1;
      point = 0;
    }
    if ((point < 0x20 && point != '\t' && point != '\n') || (point >= 0x7F && point < 0xA0))
      result += "\uFFFD";
    else
      result.append(begin, at);
  }
  return result;
}

std::string displayPath(const std::string &path) {
  static const std::string kPrefix = absolutePath(".") + "/";
  return path.starts_with(kPrefix) ? path.substr(kPrefix.size()) : path;
}

} // namespace tlsp::cli
