#include "core/project/WrittenLocations.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <algorithm>
#include <set>

namespace tlsp {
namespace {

/// As many frames as MLIR's Python bindings record by default.
constexpr std::size_t kMostWrittenPlaces = 10;
/// These bound the time and the stack that one location can take.
constexpr TokenId kMostLocationTokens = 1024;
constexpr std::size_t kLongestWrittenPath = 4096;
constexpr std::size_t kLongestWrittenName = 200;

/// The bytes of a string token.
std::string unquoteLocationString(llvm::StringRef token) {
  std::string bytes;
  for (llvm::StringRef rest = token.drop_front().drop_back(); !rest.empty();) {
    std::uint8_t byte = 0;
    if (!rest.consume_front("\\") || rest.empty()) {
      bytes += rest.take_front();
    } else if (rest.size() > 1 && llvm::tryGetHexFromNibbles(rest[0], rest[1], byte)) {
      bytes += static_cast<char>(byte);
      rest = rest.drop_front();
    } else {
      bytes += rest[0] == 'n' ? '\n' : rest[0] == 't' ? '\t' : rest[0];
    }
    rest = rest.substr(1);
  }
  return bytes;
}

/// MLIR and Python name other buffers too. A line end or `::` could forge a line of a CI log.
bool namesAFile(llvm::StringRef path) {
  return !path.empty() && path != "-" && !(path.starts_with("<") && path.ends_with(">")) &&
         !path.starts_with("within split at ") && !path.contains("::") &&
         llvm::none_of(path, [](unsigned char c) { return c < ' '; });
}

} // namespace

LineColumn countedFromZero(LineColumn written) {
  return {written.line - 1, std::max(written.column, 1U) - 1};
}

/// Reads one location. Each `read` gives the token after what it took.
class WrittenLocations::Walk {
public:
  Walk(const TokenReader &tokens, const Aliases &aliases) : tokens(tokens), aliases(aliases) {}

  std::vector<WrittenPlace> places;

  TokenId read(TokenId id, TokenId name, bool isCaller) {
    using enum TokenKind;
    if (spent >= kMostLocationTokens || places.size() == kMostWrittenPlaces)
      return tokens.size();
    ++spent;
    TokenKind next = tokens.kind(id + 1);
    if (tokens.kind(id) == String && next == Colon)
      return readPlace(id, name, isCaller);
    if (tokens.kind(id) == String && next == LParen)
      return read(id + 2, id, isCaller) + 1;
    if (tokens.text(id) == "callsite" && next == LParen) {
      TokenId at = read(id + 2, name, isCaller);
      return tokens.text(at) == "at" ? read(at + 1, kNoId, true) + 1 : at;
    }
    if (tokens.text(id) == "fused")
      return readFused(id, name, isCaller);
    if (auto alias = aliases.find(tokens.text(id));
        alias != aliases.end() && followed.insert(alias->second).second)
      read(alias->second, name, isCaller);
    return id + 1;
  }

private:
  TokenId readFused(TokenId id, TokenId name, bool isCaller) {
    // The metadata may hold locations too, which are not the op's.
    TokenId at = tokens.afterNameAndBody(id, id + kMostLocationTokens);
    spent += at - id;
    if (tokens.kind(at) != TokenKind::LSquare)
      return at;
    if (tokens.kind(at + 1) == TokenKind::RSquare)
      return at + 2;
    do
      at = read(at + 1, name, isCaller);
    while (tokens.kind(at) == TokenKind::Comma);
    return at + 1;
  }

  /// 0 unless it is a number that LSP and SARIF can carry.
  std::uint32_t numberAt(TokenId id) const {
    constexpr std::size_t kMostDigits = 20;
    llvm::StringRef digits = tokens.text(id);
    unsigned radix = digits.consume_front("0x") ? 16 : 10;
    std::int32_t number = 0;
    return digits.size() > kMostDigits || digits.getAsInteger(radix, number) ? 0 : number;
  }

  /// `line:column`, in which either may be missing.
  TokenId readPoint(TokenId id, LineColumn &point) const {
    if (tokens.kind(id) == TokenKind::Number)
      point.line = numberAt(id++);
    if (tokens.kind(id) != TokenKind::Colon)
      return id;
    point.column = numberAt(id + 1);
    return id + 2;
  }

  TokenId readPlace(TokenId id, TokenId name, bool isCaller) {
    WrittenPlace place{.isCaller = isCaller};
    TokenId after = readPoint(id + 2, place.start);
    place.end = place.start;
    if (tokens.text(after) == "to")
      after = readPoint(after + 1, place.end);
    place.end = std::max(place.start, place.end);
    if (tokens.range(id).size() <= kLongestWrittenPath)
      place.path = unquoteLocationString(tokens.text(id));
    if (name != kNoId && tokens.range(name).size() <= kLongestWrittenName)
      place.name = unquoteLocationString(tokens.text(name));
    auto isSame = [&](const WrittenPlace &other) {
      return other.start == place.start && other.path == place.path;
    };
    if (place.start.line > 0 && namesAFile(place.path) && llvm::none_of(places, isSame))
      places.push_back(std::move(place));
    return after;
  }

  const TokenReader &tokens;
  const Aliases &aliases;
  std::set<TokenId> followed;
  TokenId spent = 0;
};

TokenId WrittenLocations::locationOfArgument(TokenId name, const Statement &statement) const {
  using enum TokenKind;
  if (tokens.kind(name) != Value || tokens.kind(name + 1) != Colon || name < statement.nameToken)
    return kNoId;
  TokenId end = std::min(statement.endToken, name + kMostLocationTokens);
  TokenId found = tokens.findOutsideBrackets(name, end, [&](TokenId id) {
    return tokens.kind(id) == Comma || tokens.kind(id) == RParen || tokens.text(id) == "loc";
  });
  return found < end && tokens.text(found) == "loc" ? found + 2 : kNoId;
}

TokenId WrittenLocations::locationOfOp(const Statement &statement) {
  auto [entry, isNew] = opLocations.try_emplace(&statement, kNoId);
  if (!isNew || statement.kind != Statement::Kind::Op)
    return entry->second;
  // Those in brackets belong to arguments and attributes.
  std::vector<TokenId> open;
  for (TokenId id : outline.ownTokens(statement)) {
    if (open.empty() && tokens.text(id) == "loc" && tokens.kind(id + 1) == TokenKind::LParen)
      entry->second = id + 2;
    tokens.trackBrackets(open, id);
  }
  return entry->second;
}

const WrittenLocations::Aliases &WrittenLocations::aliasesOf(std::size_t section) {
  auto [entry, isNew] = aliasesBySection.try_emplace(section);
  if (!isNew)
    return entry->second;
  for (StatementId id : outline.sections[section].statements) {
    const Statement &alias = outline.statements[id];
    if (alias.kind == Statement::Kind::Alias && tokens.text(alias.nameToken + 2) == "loc")
      entry->second.try_emplace(outline.name(alias), alias.nameToken + 4);
  }
  return entry->second;
}

const std::vector<WrittenPlace> &WrittenLocations::at(Offset offset) {
  TokenId location = kNoId;
  if (const Statement *statement = outline.statementAt(offset)) {
    if (std::optional<TokenId> token = outline.tokenAt(offset))
      location = locationOfArgument(*token, *statement);
    if (statement->kind == Statement::Kind::Label && outline.parentOf(*statement))
      statement = outline.parentOf(*statement);
    if (location == kNoId)
      location = locationOfOp(*statement);
  }
  auto [entry, isNew] = placesByLocation.try_emplace(location);
  if (isNew && location != kNoId) {
    Walk walk(tokens, aliasesOf(outline.sectionAt(offset)));
    walk.read(location, kNoId, false);
    entry->second = std::move(walk.places);
  }
  return entry->second;
}

bool mayHoldLocations(const SourceFile &file) {
  constexpr std::string_view kWord = "loc";
  llvm::StringRef text = file.text();
  for (Range rest = file.whole(); std::optional<Offset> at = file.find(kWord, rest);) {
    rest.begin = *at + kWord.size();
    if ((*at == 0 || !llvm::isAlnum(text[*at - 1])) &&
        text.substr(rest.begin).ltrim().starts_with("("))
      return true;
  }
  return false;
}

} // namespace tlsp
