#include "server/lsp/Transport.h"

#include "core/jobs/Lifeline.h"

#include <array>
#include <cerrno>
#include <csignal>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

namespace tlsp::lsp {
namespace {

constexpr int kFarewellMilliseconds = 5000;

} // namespace

Transport::Transport(EventLoop &loop)
    : loop(loop), output(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)),
      outputFlags(fcntl(output, F_GETFL)) {
  std::signal(SIGPIPE, SIG_IGN);
  fcntl(output, F_SETFL, outputFlags | O_NONBLOCK);
  dup2(STDERR_FILENO, STDOUT_FILENO);
}

Transport::~Transport() {
  pollfd writable{output, POLLOUT, 0};
  while (!unsent.empty() && poll(&writable, 1, kFarewellMilliseconds) > 0)
    write();
  fcntl(output, F_SETFL, outputFlags);
  dup2(output, STDOUT_FILENO);
  close(output);
}

void Transport::listen(std::function<void(Frame)> receiver) {
  receive = std::move(receiver);
  reading = loop.whenReadable(STDIN_FILENO, [this] { read(); });
}

void Transport::watchClient(pid_t pid) {
  client = watchAncestor(pid);
  if (client)
    watching = loop.whenReadable(client.get(), [this] {
      inputEnded = true;
      watching = nullptr;
    });
}

void Transport::read() {
  std::array<char, std::size_t{1} << 16U> bytes;
  ssize_t count = ::read(STDIN_FILENO, bytes.data(), bytes.size());
  if (count < 0 && (errno == EINTR || errno == EAGAIN))
    return;
  if (count <= 0) {
    inputEnded = true;
    reading = nullptr;
    return;
  }
  reader.feed({bytes.data(), static_cast<std::size_t>(count)});
  while (std::optional<Frame> next = reader.next())
    receive(std::move(*next));
}

void Transport::send(std::string_view body) {
  if (outputEnded)
    return;
  unsent += frame(body);
  if (!writing)
    write();
}

void Transport::write() {
  while (sent < unsent.size() && !outputEnded) {
    ssize_t count = ::write(output, unsent.data() + sent, unsent.size() - sent);
    if (count >= 0) {
      sent += static_cast<std::size_t>(count);
    } else if (errno == EAGAIN) {
      if (!writing)
        writing = loop.whenWritable(output, [this] { write(); });
      return;
    } else if (errno != EINTR) {
      outputEnded = true;
    }
  }
  unsent.clear();
  sent = 0;
  writing = nullptr;
}

} // namespace tlsp::lsp
