#include "server/lsp/Framing.h"

#include "core/project/Policy.h"

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/ConvertUTF.h"

#include <utility>

namespace tlsp::lsp {
namespace {

constexpr std::size_t kMaxHeaderBytes = 4096;
constexpr llvm::StringLiteral kLengthHeader = "content-length:";
constexpr std::size_t kEscapeBytes = 6;

/// The character set that a `Content-Type` header names, unless it is UTF-8.
std::string foreignCharsetIn(llvm::StringRef header) {
  constexpr llvm::StringLiteral kCharset = "charset=";
  std::size_t at = header.find_insensitive(kCharset);
  if (at == llvm::StringRef::npos)
    return {};
  std::string name = header.substr(at + kCharset.size()).split(';').first.trim(" \t\"").lower();
  // Early versions of the protocol spelled it without the hyphen.
  return name == "utf-8" || name == "utf8" ? "" : name;
}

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
  auto fault = [&](std::string message, bool tooLarge = false) {
    length.reset();
    foreignCharset.clear();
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
    if (text.starts_with_insensitive("content-type:"))
      foreignCharset = foreignCharsetIn(text);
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
  Frame whole{.body = buffer.substr(consumed, size),
              .foreignCharset = std::exchange(foreignCharset, {})};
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
  const std::size_t deepest = policy().jsonDepth;
  std::size_t depth = 0;
  bool inString = false;
  while (!body.empty()) {
    std::string_view piece = takeCharacter(body);
    char first = piece.front();
    inString = inString != (first == '"');
    if (!inString && (first == '[' || first == '{') && ++depth == deepest + 1) {
      tamed.tooDeep = true;
      tamed.text += "null";
    }
    if (depth <= deepest)
      tamed.text += piece;
    if (!inString && (first == ']' || first == '}') && depth > 0)
      --depth;
  }
  return tamed;
}

} // namespace tlsp::lsp
