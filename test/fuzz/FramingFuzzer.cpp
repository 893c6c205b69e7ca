// A byte stream gives the same messages however it arrives, and a tamed body is safe to parse.

#include "core/project/Policy.h"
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

std::size_t depthOf(const json &value) {
  if (!value.is_structured())
    return 0;
  std::size_t deepest = 0;
  for (const json &child : value)
    deepest = std::max(deepest, depthOf(child));
  return deepest + 1;
}

void checkBody(std::string_view body) {
  lsp::TamedJson tamed = lsp::tameJson(body);
  bool wasValid = json::accept(body);
  json value = json::parse(tamed.text, nullptr, /*allow_exceptions=*/false);
  if (value.is_discarded()) {
    REQUIRE(!wasValid);
    return;
  }
  REQUIRE(depthOf(value) <= policy().jsonDepth);
  // The parser stops at a zero byte, so valid JSON may be followed by anything.
  REQUIRE(!wasValid || tamed.tooDeep || !isUtf8(body) || value == json::parse(body));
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
