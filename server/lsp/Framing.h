#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace tlsp::lsp {

struct Frame {
  std::string body;
  /// Why there is no body; empty if there is one.
  std::string fault;
  /// Whether the fault is the message's size, which is not the client's mistake.
  bool tooLarge = false;
};

/// Cuts a byte stream into the messages of LSP's base protocol. After a fault it skips to the next
/// `Content-Length` header.
class FrameReader {
public:
  void feed(std::string_view bytes);
  /// Nothing until a whole frame has been fed.
  std::optional<Frame> next();

private:
  std::optional<Frame> readHeader(std::string_view line);

  std::string buffer;
  std::size_t consumed = 0;
  std::optional<std::size_t> length;

  bool inBody = false;
  bool sawHeader = false;
  bool skipping = false;
};

std::string frame(std::string_view body);

/// The JSON library refuses invalid UTF-8 and lone surrogates, which editors do send. This replaces
/// each by a character of the same width, so that our copy of a document stays in step with theirs.
std::string replaceInvalidUnicode(std::string body);

} // namespace tlsp::lsp
