// Edits of whole tokens and lines. They leave text that MLIR's parser gets further into than it
// does after a change of random bytes.

#include "core/syntax/Lexer.h"

#include <random>
#include <string>

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t *data, std::size_t size, std::size_t most);

namespace tlsp::fuzz {
namespace {

Range lineAround(std::string_view text, Range range) {
  std::size_t end = std::min(text.find('\n', range.end), text.size() - 1) + 1;
  return {static_cast<Offset>(text.rfind('\n', range.begin) + 1), static_cast<Offset>(end)};
}

/// Deletes a token or a line, or puts another from the text before it or in its place.
void edit(std::string &text, const std::vector<Token> &tokens, std::minstd_rand &random) {
  auto pick = [&] { return tokens[random() % tokens.size()]; };
  Token at = pick();
  Token other = pick();
  for (int tries = random() % 64; tries > 0 && other.kind != at.kind; --tries)
    other = pick();
  if (random() % 2 == 0) {
    at.range = lineAround(text, at.range);
    other.range = lineAround(text, other.range);
  }
  unsigned choice = random() % 4;
  text.replace(at.range.begin, choice == 0 ? 0 : at.range.size(),
               std::string(choice == 1 ? "" : textOf(text, other.range)));
}

} // namespace

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t *data, std::size_t size,
                                               std::size_t most, unsigned seed) {
  std::minstd_rand random(seed);
  std::string text(data, data + size);
  std::vector<Token> tokens = lex(text, {0, static_cast<Offset>(size)}).tokens;
  if (tokens.empty() || random() % 4 == 0)
    return LLVMFuzzerMutate(data, size, most);
  edit(text, tokens, random);
  return text.copy(reinterpret_cast<char *>(data), most);
}

} // namespace tlsp::fuzz
