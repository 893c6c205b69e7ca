#pragma once

#include "core/jobs/EventLoop.h"
#include "core/jobs/FileDescriptor.h"
#include "server/lsp/Framing.h"

namespace tlsp::lsp {

/// Frames on standard input and output. It never blocks: what a slow client has not taken is kept.
/// While it lives, anything else that writes to standard output reaches standard error instead.
class Transport {
public:
  explicit Transport(EventLoop &loop);
  /// Gives the client a few seconds to take what is left.
  ~Transport();
  Transport(const Transport &) = delete;
  Transport &operator=(const Transport &) = delete;

  void listen(std::function<void(Frame)> receiver);
  void send(std::string_view body);
  /// Ends the input when the client's process ends, even if another still holds the stream open.
  void watchClient(pid_t pid);
  /// Whether the client has closed either stream, or is gone.
  bool closed() const { return inputEnded || outputEnded; }

private:
  void read();
  void write();

  EventLoop &loop;
  int output;
  int outputFlags;
  FrameReader reader;
  std::function<void(Frame)> receive;
  std::string unsent;
  std::size_t sent = 0;
  bool inputEnded = false;
  bool outputEnded = false;
  FileDescriptor client;
  Task watching;
  Task reading;
  Task writing;
};

} // namespace tlsp::lsp
