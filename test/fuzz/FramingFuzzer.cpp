// A byte stream gives the same messages however it arrives, and replacing invalid Unicode
// changes nothing else.

#include "server/lsp/Framing.h"
#include "test/fuzz/Fuzz.h"

#include "llvm/Support/ConvertUTF.h"

#include <nlohmann/json.hpp>

namespace tlsp::fuzz {
namespace {

using nlohmann::json;
/// Bodies and faults.
using Frames = std::vector<std::pair<std::string, std::string>>;

Frames readInPieces(std::string_view stream, std::size_t pieceSize) {
  Frames frames;
  lsp::FrameReader reader;
  for (std::size_t at = 0; at < stream.size(); at += pieceSize) {
    reader.feed(stream.substr(at, pieceSize));
    while (std::optional<lsp::Frame> frame = reader.next())
      frames.emplace_back(frame->body, frame->fault);
  }
  return frames;
}

bool isUtf8(std::string_view text) {
  const auto *bytes = reinterpret_cast<const llvm::UTF8 *>(text.data());
  return llvm::isLegalUTF8String(&bytes, bytes + text.size()) != 0;
}

void checkBody(std::string_view body) {
  std::string replaced = lsp::replaceInvalidUnicode(std::string(body));
  REQUIRE(replaced.size() == body.size() && isUtf8(replaced));
  // The parser stops at a zero byte, so valid JSON may be followed by anything.
  REQUIRE(!json::accept(body) || body.find('\0') != std::string_view::npos || replaced == body);
}

} // namespace

void check(std::string_view input) {
  Frames frames = readInPieces(input, input.size());
  REQUIRE(frames == readInPieces(input, 1 + input.size() % 61));
  for (const auto &[body, fault] : frames) {
    REQUIRE(body.empty() || fault.empty());
    checkBody(body);
  }
  checkBody(input);
  REQUIRE(readInPieces(lsp::frame(input), 509) == Frames({{std::string(input), ""}}));
}

} // namespace tlsp::fuzz
