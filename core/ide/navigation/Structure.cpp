#include "core/ide/navigation/Structure.h"

#include "core/syntax/ScriptLayout.h"
#include "core/syntax/TokenReader.h"

#include "llvm/ADT/StringExtras.h"

#include <algorithm>

namespace tlsp {
namespace {

using Kind = OutlineSymbol::Kind;

/// Editors and JSON libraries recurse over nested symbols and selection ranges.
constexpr std::size_t kDeepest = 64;

Kind kindOf(const Statement &statement, std::string_view name) {
  if (statement.kind == Statement::Kind::Alias)
    return Kind::Alias;
  if (name.ends_with("module"))
    return Kind::Module;
  if (name.starts_with("transform."))
    return Kind::Sequence;
  return name.ends_with("func") || !statement.regions.empty() ? Kind::Function : Kind::Global;
}

bool isListed(const Names &names, StatementId id) {
  const Outline &outline = names.outline();
  const Statement &statement = outline.statements[id];
  std::string_view name = outline.name(statement);
  if (statement.kind == Statement::Kind::Alias)
    return TokenReader(outline).text(statement.nameToken + 2) != "loc";
  if (names.symbolOf(id) || isModule(outline, statement))
    return true;
  const Statement *parent = outline.parentOf(statement);
  return (name == "transform.sequence" || name == "transform.with_pdl_patterns") &&
         (!parent || outline.name(*parent).ends_with("module"));
}

void addCommentFolds(std::vector<Fold> &folds, const Outline &outline) {
  const SourceFile &file = outline.file;
  std::size_t first = folds.size();
  for (Range comment : outline.comments) {
    std::uint32_t line = file.lineOf(comment.begin);
    if (file.lineRange(line).begin + file.indentationAt(comment.begin).size() != comment.begin ||
        file.slice(comment).starts_with("// -----"))
      continue;
    if (folds.size() > first && folds.back().lastLine + 1 == line)
      folds.back().lastLine = line;
    else
      folds.push_back({line, line, true});
  }
}

/// A label with the statements up to the next one.
std::vector<Range> blocksOf(const Outline &outline, const Region &region) {
  std::vector<Range> blocks;
  for (StatementId id : region.statements) {
    const Statement &statement = outline.statements[id];
    if (statement.kind == Statement::Kind::Label)
      blocks.push_back(statement.range);
    else if (!blocks.empty())
      blocks.back().end = statement.range.end;
  }
  return blocks;
}

/// The pairs of brackets of a statement that hold `offset`, innermost first, each without and with
/// the brackets.
std::vector<Range> bracketsAround(const Outline &outline, const Statement &statement,
                                  Offset offset) {
  std::vector<Range> around;
  std::vector<TokenId> open;
  TokenReader tokens(outline);
  for (TokenId id : outline.ownTokens(statement)) {
    TokenId opener = open.empty() ? kNoId : open.back();
    std::size_t depth = open.size();
    tokens.trackBrackets(open, id);
    if (open.size() >= depth || !tokens.range(opener, id + 1).contains(offset))
      continue;
    if (opener + 1 < id)
      around.push_back(tokens.range(opener + 1, id));
    around.push_back(tokens.range(opener, id + 1));
  }
  return around;
}

} // namespace

OutlineSymbol describeStatement(const Names &names, StatementId id) {
  const Outline &outline = names.outline();
  const Statement &statement = outline.statements[id];
  std::string name(outline.name(statement));
  OutlineSymbol symbol{
      kindOf(statement, name), name, {}, statement.range, outline.nameRange(statement)};
  const Definition *defined = names.symbolOf(id);
  symbol.isNamed = defined != nullptr;
  if (defined && !llvm::StringRef(names.bareName(defined->token)).trim().empty()) {
    symbol.detail = std::exchange(symbol.name, std::string(names.bareName(defined->token)));
    symbol.nameRange = outline.tokens[defined->token].range;
  }
  return symbol;
}

std::vector<OutlineSymbol> listSymbols(const Names &names) {
  std::vector<OutlineSymbol> symbols;
  std::vector<std::uint32_t> open;
  for (StatementId id = 0; id < names.outline().statements.size(); ++id) {
    if (!isListed(names, id))
      continue;
    OutlineSymbol symbol = describeStatement(names, id);
    while (!open.empty() && !symbols[open.back()].range.contains(symbol.range))
      open.pop_back();
    symbol.parent = open.empty() ? kNoId : open.back();
    if (open.size() < kDeepest)
      open.push_back(static_cast<std::uint32_t>(symbols.size()));
    symbols.push_back(std::move(symbol));
  }
  return symbols;
}

bool matchesQuery(std::string_view name, std::string_view query) {
  if (query.starts_with('@'))
    query.remove_prefix(1);
  for (char c : name)
    if (!query.empty() && llvm::toLower(c) == llvm::toLower(query.front()))
      query.remove_prefix(1);
  return query.empty();
}

std::vector<Fold> listFolds(const Outline &outline) {
  const SourceFile &file = outline.file;
  std::vector<Fold> folds;
  auto add = [&](Range range) {
    folds.push_back({file.lineOf(range.begin), file.lineOf(range.end)});
  };
  for (const Region &region : outline.regions) {
    // The closing brace stays in sight.
    bool closerStartsLine = region.closed && outline.tokens[region.endToken - 1].firstOnLine;
    add(region.range);
    if (closerStartsLine)
      --folds.back().lastLine;
    if (std::vector<Range> blocks = blocksOf(outline, region);
        blocks.size() > 1 ||
        (blocks.size() == 1 &&
         outline.statements[region.statements.front()].kind != Statement::Kind::Label))
      std::ranges::for_each(blocks, add);
  }
  for (const Statement &statement : outline.statements)
    if (statement.regions.empty())
      add(statement.range);
  for (const Section &section : std::span(outline.sections).subspan(1))
    if (!section.statements.empty())
      add({section.range.begin, outline.statements[section.statements.back()].range.end});
  addCommentFolds(folds, outline);
  std::erase_if(folds, [](const Fold &fold) { return fold.lastLine <= fold.firstLine; });
  std::ranges::stable_sort(folds, {}, &Fold::firstLine);
  folds.erase(std::ranges::unique(folds, {}, &Fold::firstLine).begin(), folds.end());
  return folds;
}

std::vector<Range> enclosingRanges(const Outline &outline, Offset offset) {
  std::vector<Range> ranges;
  auto grow = [&](Range range) {
    if (range.touches(offset) && ranges.size() < kDeepest &&
        (ranges.empty() || (range.contains(ranges.back()) && range != ranges.back())))
      ranges.push_back(range);
  };
  if (std::optional<TokenId> token = outline.tokenAt(offset))
    grow(outline.tokens[*token].range);
  for (const Statement *statement = outline.statementAt(offset);
       statement && ranges.size() < kDeepest; statement = outline.parentOf(*statement)) {
    for (RegionId id : statement->regions) {
      const Region &region = outline.regions[id];
      std::ranges::for_each(blocksOf(outline, region), grow);
      if (!region.statements.empty())
        grow({outline.statements[region.statements.front()].range.begin,
              outline.statements[region.statements.back()].range.end});
    }
    std::ranges::for_each(bracketsAround(outline, *statement, offset), grow);
    grow(statement->range);
  }
  grow(outline.sections[outline.sectionAt(offset)].range);
  grow({0, outline.file.size()});
  return ranges;
}

} // namespace tlsp
