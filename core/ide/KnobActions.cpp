#include "core/ide/KnobActions.h"

#include "core/project/Knobs.h"
#include "core/syntax/TokenReader.h"

#include "llvm/ADT/StringExtras.h"

#include <set>

namespace tlsp {
namespace {

constexpr const char *kSizeType = "!transform.param<i64>";

/// One that no handle and no knob of the file has.
std::string unusedKnobName(const Outline &outline) {
  std::set<llvm::StringRef> used;
  for (const Token &token : outline.tokens)
    if (token.kind == TokenKind::Value || token.kind == TokenKind::String)
      used.insert(llvm::StringRef(outline.text(token)).trim("%\""));
  std::string name = "size";
  for (unsigned number = 2; used.contains(name); ++number)
    name = "size" + std::to_string(number);
  return name;
}

std::string optionsAround(std::uint32_t size) {
  std::set<std::uint64_t> options{size, 2ULL * size, 4ULL * size};
  for (std::uint32_t divisor : {2, 4})
    if (size % divisor == 0)
      options.insert(size / divisor);
  return llvm::join(llvm::map_range(options, [](auto option) { return std::to_string(option); }),
                    ", ");
}

std::optional<Fix> turnIntoKnob(const Outline &outline, const Statement &statement,
                                TokenId literal) {
  llvm::StringRef op = outline.name(statement);
  TokenReader tokens(outline);
  std::uint32_t size = 0;
  // A size of 0 decides how many loops there are.
  if (!(op.ends_with("structured.tile_using_for") ||
        op.ends_with("structured.tile_using_forall")) ||
      llvm::StringRef(tokens.text(literal)).getAsInteger(10, size) || size == 0)
    return std::nullopt;
  TokenId end = statement.endToken;
  auto find = [&](TokenId from, std::string_view text) {
    return tokens.findOutsideBrackets(from, end,
                                      [&](TokenId id) { return tokens.text(id) == text; });
  };
  TokenId list = find(statement.nameToken, "tile_sizes") + 1;
  TokenId types = find(statement.nameToken, ":") + 1;
  if (types >= end || tokens.kind(list) != TokenKind::LSquare ||
      tokens.kind(types) != TokenKind::LParen)
    return std::nullopt;
  auto sizes = tokens.splitAtCommas(list + 1, tokens.closerOf(list, end));
  auto own = llvm::find(sizes, std::pair(literal, literal + 1));
  auto operandTypes = tokens.splitAtCommas(types + 1, tokens.closerOf(types, end));
  // The target's type comes first, and then one for each handle among the sizes.
  auto earlier = static_cast<std::size_t>(
      std::count_if(outline.tokens.begin() + list, outline.tokens.begin() + std::max(literal, list),
                    [](const Token &token) { return token.kind == TokenKind::Value; }));
  if (own == sizes.end() || earlier >= operandTypes.size())
    return std::nullopt;

  const SourceFile &file = outline.file;
  std::string name = unusedKnobName(outline);
  Offset start = statement.range.begin;
  Offset afterType = tokens.range(operandTypes[earlier].second - 1).end;
  std::string knob = "%" + name + " = transform.tune.knob<\"" + name +
                     "\"> = " + std::to_string(size) + " from options = [" + optionsAround(size) +
                     "] -> " + kSizeType;
  return Fix{"Turn the tile size " + std::to_string(size) + " into a knob",
             /*safe=*/true,
             {{{start, start}, knob.append(file.lineEnding()).append(file.indentationAt(start))},
              {tokens.range(literal), "%" + name},
              {{afterType, afterType}, std::string(", ") + kSizeType}}};
}

} // namespace

std::vector<Fix> knobActionsAt(const Outline &outline, Offset offset) {
  const Statement *statement = outline.statementAt(offset);
  if (!statement)
    return {};
  std::vector<Fix> fixes;
  if (std::optional<Knob> knob = knobOf(outline, *statement)) {
    for (const std::string &option : knob->options)
      if (option != knob->selected)
        fixes.push_back(knob->selectionFix(option));
    return fixes;
  }
  // The cursor may stand just after the number.
  for (Offset at : {offset, offset - (offset > 0 ? 1 : 0)})
    if (std::optional<TokenId> token = outline.tokenAt(at))
      if (std::optional<Fix> fix = turnIntoKnob(outline, *statement, *token))
        return {std::move(*fix)};
  return {};
}

} // namespace tlsp
