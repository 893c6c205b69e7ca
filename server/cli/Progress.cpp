#include "server/cli/Progress.h"

#include <csignal>
#include <sys/ioctl.h>
#include <unistd.h>

namespace tlsp::cli {

using namespace std::chrono_literals;

static constexpr std::string_view kEraseLine = "\r\x1b[K";
static volatile std::sig_atomic_t isShown = 0;

static void clearAndDie(int signal) {
  Progress::clear();
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

Progress::Progress(EventLoop &loop, const Console &console, std::function<std::string()> describe)
    : loop(loop), console(console), describe(std::move(describe)) {
  if (!console.isTerminal())
    return;
  if (std::signal(SIGINT, clearAndDie) == SIG_IGN)
    std::signal(SIGINT, SIG_IGN);
  drawAfter(500ms);
}

Progress::~Progress() { clear(); }

void Progress::clear() {
  if (isShown != 0 && write(STDERR_FILENO, kEraseLine.data(), kEraseLine.size()) >= 0)
    isShown = 0;
}

void Progress::drawAfter(std::chrono::milliseconds delay) {
  timer = loop.after(delay, [this] {
    winsize size{};
    bool known = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0;
    // A line that wraps could not be erased.
    std::string text = describe().substr(0, known ? size.ws_col - 1 : 79);
    isShown = 1;
    console.write(std::string(kEraseLine) + console.styled(Style::Dim, text));
    drawAfter(100ms);
  });
}

} // namespace tlsp::cli
