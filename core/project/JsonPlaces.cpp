#include "core/project/JsonPlaces.h"

#include "core/syntax/Lexer.h"

namespace tlsp {

std::map<std::string, JsonPlace> findJsonPlaces(std::string_view text) {
  constexpr std::size_t kMaxDepth = 8;
  struct Level {
    bool isArray = false;
    std::size_t index = 0;
    Range key;
  };
  std::vector<Level> levels;
  std::map<std::string, JsonPlace> places;
  auto record = [&](Range value) {
    if (levels.size() > kMaxDepth)
      return;
    std::string path;
    for (const Level &level : levels)
      path.append("/").append(level.isArray ? std::to_string(level.index)
                                            : std::string(textOf(text, level.key)));
    places[path] = {levels.empty() || levels.back().isArray ? value : levels.back().key, value};
  };

  std::vector<Token> tokens = lex(text, {0, static_cast<Offset>(text.size())}).tokens;
  for (std::size_t index = 0; index < tokens.size(); ++index) {
    const Token &token = tokens[index];
    Range inner = token.range;
    if (token.kind == TokenKind::String)
      inner = {inner.begin + 1, inner.end - 1};

    if (token.kind == TokenKind::LBrace || token.kind == TokenKind::LSquare) {
      record(inner);
      levels.push_back({token.kind == TokenKind::LSquare, 0, {}});
    } else if (levels.empty() || token.kind == TokenKind::Colon) {
      continue;
    } else if (token.kind == TokenKind::RBrace || token.kind == TokenKind::RSquare) {
      levels.pop_back();
    } else if (token.kind == TokenKind::Comma) {
      ++levels.back().index;
    } else if (index + 1 < tokens.size() && tokens[index + 1].kind == TokenKind::Colon) {
      levels.back().key = inner;
    } else {
      record(inner);
    }
  }
  return places;
}

} // namespace tlsp
