#include "server/lsp/Framing.h"

#include "core/project/Policy.h"

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/ConvertUTF.h"

namespace tlsp::lsp {
namespace {

constexpr std::size_t kMaxHeaderBytes = 4096;
constexpr llvm::StringLiteral kLengthHeader = "content-length:";

/// Whether the text starts with a `\u` escape in the 1024 code units from `first`.
bool escapesSurrogate(llvm::StringRef text, unsigned first) {
  unsigned unit = 0;
  return text.consume_front("\\u") && text.size() >= 4 &&
         !text.take_front(4).getAsInteger(16, unit) && unit - first < 0x400;
}

} // namespace

void FrameReader::feed(std::string_view bytes) {
  buffer.erase(0, consumed);
  consumed = 0;
  buffer += bytes;
}

std::optional<Frame> FrameReader::readHeader(std::string_view line) {
  auto fault = [&](std::string message, bool tooLarge = false) {
    length.reset();

    sawHeader = false;
    skipping = true;
    return Frame{{}, std::move(message), tooLarge};
  };
  llvm::StringRef text = llvm::StringRef(line).trim();
  // The body of a faulty frame runs into the next header, which so need not start its line.
  if (std::size_t at = text.rfind_insensitive(kLengthHeader); at != llvm::StringRef::npos) {
    std::size_t size = 0;
    if (text.substr(at + kLengthHeader.size()).trim().getAsInteger(10, size))
      return fault("the Content-Length header is not a number of bytes");
    if (size > bytesIn(policy().messageMegabytes))
      return fault("a message of " + std::to_string(size) + " bytes is over the limit of " +
                       std::to_string(policy().messageMegabytes) + " MB (--max-message-size)",
                   /*tooLarge=*/true);
    length = size;
    skipping = false;
  } else if (!text.empty()) {
    sawHeader = true;

  } else if (length) {
    inBody = true;
  } else if (sawHeader && !skipping) {
    return fault("a message has no Content-Length header");
  }
  return std::nullopt;
}

std::optional<Frame> FrameReader::next() {
  while (!inBody) {
    std::size_t end = buffer.find('\n', consumed);
    if (end == std::string::npos) {
      if (buffer.size() - consumed > kMaxHeaderBytes)
        consumed = buffer.size() - kMaxHeaderBytes;
      return std::nullopt;
    }
    std::string_view line = std::string_view(buffer).substr(consumed, end - consumed);
    consumed = end + 1;
    // As above, so that it does not matter in what pieces a long line arrived.
    line.remove_prefix(line.size() - std::min(line.size(), kMaxHeaderBytes));
    if (std::optional<Frame> fault = readHeader(line))
      return fault;
  }
  std::size_t size = length.value_or(0);
  if (buffer.size() - consumed < size)
    return std::nullopt;
  Frame whole{.body = buffer.substr(consumed, size)};
  consumed += size;
  length.reset();
  inBody = sawHeader = false;
  return whole;
}

std::string frame(std::string_view body) {
  return ("Content-Length: " + std::to_string(body.size()) + "\r\n\r\n").append(body);
}

std::string replaceInvalidUnicode(std::string body) {
  const auto *bytes = reinterpret_cast<const llvm::UTF8 *>(body.data());
  for (const llvm::UTF8 *at = bytes; !llvm::isLegalUTF8String(&at, bytes + body.size());)
    body[at - bytes] = '?';
  constexpr std::size_t kEscapeBytes = 6;
  for (std::size_t at = 0; (at = body.find('\\', at)) != std::string::npos; at += 2) {
    llvm::StringRef rest = llvm::StringRef(body).substr(at);
    if (escapesSurrogate(rest, 0xD800) && escapesSurrogate(rest.substr(kEscapeBytes), 0xDC00))
      at += kEscapeBytes;
    else if (escapesSurrogate(rest, 0xD800) || escapesSurrogate(rest, 0xDC00))
      body.replace(at, kEscapeBytes, "\\ufffd");
  }
  return body;
}

} // namespace tlsp::lsp
