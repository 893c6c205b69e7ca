#include "core/project/Knobs.h"

#include "core/findings/RuleIds.h"
#include "core/syntax/TokenReader.h"

#include "llvm/ADT/StringRef.h"

namespace tlsp {
namespace {

/// `next` follows the knob's name.
bool readOptions(const TokenReader &tokens, TokenId next, TokenId end, Knob &knob) {
  if (tokens.kind(next) == TokenKind::Equal) {
    TokenId from = tokens.findOutsideBrackets(
        next + 1, end, [&](TokenId id) { return tokens.text(id) == "from"; });
    if (from == next + 1 || from == end)
      return false;
    knob.selection = tokens.range(next + 1, from);
    next = from + 1;
  }
  if (tokens.text(next) != "options" || tokens.kind(next + 2) != TokenKind::LSquare)
    return false;
  for (auto [first, last] : tokens.splitAtCommas(next + 3, tokens.closerOf(next + 2, end)))
    if (first < last)
      knob.options.push_back(tokens.spell(first, last));
  return true;
}

bool readAlternatives(const TokenReader &tokens, TokenId next, std::size_t regions, Knob &knob) {
  if (tokens.text(next) == "selected_region") {
    if (tokens.kind(next + 2) != TokenKind::Number)
      return false;
    knob.selection = tokens.range(next + 2);
  }
  for (std::size_t region = 0; region < regions; ++region)
    knob.options.push_back(std::to_string(region));
  return true;
}

} // namespace

TextEdit Knob::select(const std::string &option) const {
  if (!selected.empty())
    return {selection, option};
  return {selection, isAlternatives ? " selected_region = " + option : " = " + option + " from"};
}

Fix Knob::selectionFix(const std::string &option) const {
  return {(isAlternatives ? "Select region " : "Select ") + option + " for " + name,
          /*safe=*/false,
          {select(option)}};
}

Finding Knob::describeMissingSelection() const {
  Finding finding{
      rule::kStepFailed,
      Severity::Warning,
      {kMainFile, nameRange},
      "\"" + name +
          "\" has no selection, so mlir-opt fails here; hover and preview use its first " +
          (isAlternatives ? "region" : "option, " + options.front())};
  for (const std::string &option : options)
    finding.fixes.push_back(selectionFix(option));
  return finding;
}

std::optional<Knob> knobOf(const Outline &outline, const Statement &statement) {
  llvm::StringRef op = outline.name(statement);
  op.consume_front("transform.");
  if (op != "tune.knob" && op != "tune.alternatives")
    return std::nullopt;
  TokenReader tokens(outline);
  TokenId name = statement.nameToken + 2;
  if (tokens.kind(name) != TokenKind::String || tokens.kind(name + 1) != TokenKind::Greater)
    return std::nullopt;
  Offset afterName = tokens.range(name + 1).end;
  Knob knob{.name = llvm::StringRef(tokens.text(name)).drop_front().drop_back().str(),
            .nameRange = outline.nameRange(statement),
            .selection = {afterName, afterName},
            .isAlternatives = op != "tune.knob"};
  bool isRead = knob.isAlternatives
                    ? readAlternatives(tokens, name + 2, statement.regions.size(), knob)
                    : readOptions(tokens, name + 2, statement.endToken, knob);
  knob.selected = outline.file.slice(knob.selection);
  return isRead && !knob.options.empty() ? std::optional(std::move(knob)) : std::nullopt;
}

std::vector<Knob> findKnobs(const Outline &outline) {
  std::vector<Knob> knobs;
  for (const Statement &statement : outline.statements)
    if (std::optional<Knob> knob = knobOf(outline, statement))
      knobs.push_back(std::move(*knob));
  return knobs;
}

} // namespace tlsp
