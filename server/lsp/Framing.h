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
  /// The character set of the body, if its header names another than UTF-8.
  std::string foreignCharset = {};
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
  std::string foreignCharset;
  bool inBody = false;
  bool sawHeader = false;
  bool skipping = false;
};

std::string frame(std::string_view body);

struct TamedJson {
  std::string text;
  /// Whether values below the policy's depth were replaced by null.
  bool tooDeep = false;
};

/// Makes a body safe to parse. Invalid UTF-8 and lone surrogates are replaced by characters of the
/// same width, so that a document which holds them stays in step with the editor's copy.
TamedJson tameJson(std::string_view body);

} // namespace tlsp::lsp
