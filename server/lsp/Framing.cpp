#include "server/lsp/Framing.h"

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/ConvertUTF.h"

namespace tlsp::lsp {
namespace {

constexpr std::size_t kMaxHeaderBytes = 4096;
constexpr llvm::StringLiteral kLengthHeader = "content-length:";
constexpr std::size_t kEscapeBytes = 6;

/// The code unit of a leading `\uXXXX`, or 0.
unsigned escapedUnit(llvm::StringRef text) {
  unsigned unit = 0;
  if (text.size() < kEscapeBytes || !text.starts_with("\\u") ||
      text.substr(2, 4).getAsInteger(16, unit))
    return 0;
  return unit;
}

bool isHighSurrogate(unsigned unit) { return unit >= 0xD800 && unit < 0xDC00; }
bool isLowSurrogate(unsigned unit) { return unit >= 0xDC00 && unit < 0xE000; }

/// Takes one character or escape off `rest`, and gives what stands for it.
std::string_view takeCharacter(std::string_view &rest) {
  std::size_t size = 1;
  std::string_view replacement;
  if (rest.front() == '\\') {
    unsigned unit = escapedUnit(rest);
    if (isHighSurrogate(unit) && isLowSurrogate(escapedUnit(rest.substr(kEscapeBytes)))) {
      size = 2 * kEscapeBytes;
    } else if (isHighSurrogate(unit) || isLowSurrogate(unit)) {
      size = kEscapeBytes;
      replacement = "\\ufffd";
    } else {
      size = 2;
    }
  } else if (static_cast<unsigned char>(rest.front()) >= 0x80) {
    const auto *bytes = reinterpret_cast<const llvm::UTF8 *>(rest.data());
    size = llvm::getUTF8SequenceSize(bytes, bytes + rest.size());
    if (size == 0) {
      size = 1;
      replacement = "?";
    }
  }
  std::string_view taken = rest.substr(0, size);
  rest.remove_prefix(taken.size());
  return replacement.empty() ? taken : replacement;
}

} // namespace

void FrameReader::feed(std::string_view bytes) {
  buffer.erase(0, consumed);
  consumed = 0;
  buffer += bytes;
}

std::optional<Frame> FrameReader::readHeader(std::string_view line) {
  auto fault = [&](std::string message) {
    length.reset();
    sawHeader = false;
    skipping = true;
    return Frame{{}, std::move(message)};
  };
  llvm::StringRef text = llvm::StringRef(line).trim();
  // The body of a faulty frame runs into the next header, which so need not start its line.
  if (std::size_t at = text.rfind_insensitive(kLengthHeader); at != llvm::StringRef::npos) {
    std::size_t size = 0;
    if (text.substr(at + kLengthHeader.size()).trim().getAsInteger(10, size))
      return fault("the Content-Length header is not a number of bytes");
    if (size > kMaxMessageBytes)
      return fault("a message of " + std::to_string(size) + " bytes is over the limit of " +
                   std::to_string(kMaxMessageBytes >> 20U) + " MB");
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
    if (std::optional<Frame> fault = readHeader(line))
      return fault;
  }
  std::size_t size = length.value_or(0);
  if (buffer.size() - consumed < size)
    return std::nullopt;
  Frame whole{buffer.substr(consumed, size), {}};
  consumed += size;
  length.reset();
  inBody = sawHeader = false;
  return whole;
}

std::string frame(std::string_view body) {
  return ("Content-Length: " + std::to_string(body.size()) + "\r\n\r\n").append(body);
}

TamedJson tameJson(std::string_view body) {
  TamedJson tamed;
  tamed.text.reserve(body.size());
  std::size_t depth = 0;
  bool inString = false;
  while (!body.empty()) {
    std::string_view piece = takeCharacter(body);
    char first = piece.front();
    inString = inString != (first == '"');
    if (!inString && (first == '[' || first == '{') && ++depth == kMaxJsonDepth + 1) {
      tamed.tooDeep = true;
      tamed.text += "null";
    }
    if (depth <= kMaxJsonDepth)
      tamed.text += piece;
    if (!inString && (first == ']' || first == '}') && depth > 0)
      --depth;
  }
  return tamed;
}

} // namespace tlsp::lsp
