// Any text has an outline that is a well-formed tree, and names that lead to their definitions.

#include "core/syntax/Names.h"
#include "core/syntax/ScriptLayout.h"
#include "core/syntax/TokenShapes.h"
#include "test/fuzz/Fuzz.h"

#include <algorithm>

namespace tlsp::fuzz {
namespace {

void checkTokens(const Outline &outline) {
  Offset end = 0;
  for (const Token &token : outline.tokens) {
    REQUIRE(end <= token.range.begin && token.range.begin < token.range.end);
    end = token.range.end;
  }
  REQUIRE(end <= outline.file.size());
  for (Range comment : outline.comments)
    REQUIRE(liesIn(comment, outline.file.text()) && outline.file.slice(comment).starts_with("//"));
}

void checkSiblings(const Outline &outline, const std::vector<StatementId> &ids, RegionId parent,
                   Range within) {
  Offset end = within.begin;
  for (StatementId id : ids) {
    const Statement &statement = outline.statements[id];
    REQUIRE(statement.parent == parent);
    REQUIRE(end <= statement.range.begin && statement.range.end <= within.end);
    end = statement.range.end;
  }
}

void checkStatement(const Outline &outline, StatementId id) {
  const Statement &statement = outline.statements[id];
  REQUIRE(statement.firstToken < statement.endToken);
  REQUIRE(statement.range.begin == outline.tokens[statement.firstToken].range.begin);
  REQUIRE(statement.range.end == outline.tokens[statement.endToken - 1].range.end);
  REQUIRE(statement.range.contains(outline.nameRange(statement)));
  REQUIRE(outline.name(statement).size() <= statement.range.size());
  REQUIRE(outline.statementAt(statement.range.begin) == &statement);
  for (TokenId token : outline.ownTokens(statement))
    REQUIRE(statement.firstToken <= token && token < statement.endToken);
  for (RegionId regionId : statement.regions) {
    const Region &region = outline.regions[regionId];
    REQUIRE(region.owner == id && statement.range.contains(region.range));
    REQUIRE(outline.tokens[region.firstToken].kind == TokenKind::LBrace);
    REQUIRE(!region.closed || outline.tokens[region.endToken - 1].kind == TokenKind::RBrace);
    checkSiblings(outline, region.statements, regionId, region.range);
  }
  if (statement.nameToken != kNoId) {
    TokenShapes shapes(outline);
    shapes.countResults(statement.firstToken, statement.nameToken);
    shapes.countResultTypes(statement.nameToken);
  }
}

void checkTree(const Outline &outline) {
  checkTokens(outline);
  REQUIRE(!outline.sections.empty());
  std::size_t listed = 0;
  Offset end = 0;
  for (const Section &section : outline.sections) {
    REQUIRE(end <= section.range.begin && liesIn(section.range, outline.file.text()));
    end = section.range.end;
    checkSiblings(outline, section.statements, kNoId, section.range);
    listed += section.statements.size();
  }
  for (const Region &region : outline.regions)
    listed += region.statements.size();
  REQUIRE(listed == outline.statements.size());
  for (StatementId id = 0; id < outline.statements.size(); ++id)
    checkStatement(outline, id);
}

/// Jobs outline a section again without the payload that they know to be sound.
void checkWithoutPayload(const Outline &outline, const Section &section) {
  std::optional<SeparablePayload> payload = separatePayload(outline, section);
  if (!payload)
    return;
  for (Range range : payload->outsideScripts)
    REQUIRE(range.begin <= range.end && section.range.contains(range));
  checkTree(Outline(outline.file, section.range, payload->ops));
}

void checkNames(const Names &names) {
  const Outline &outline = names.outline();
  for (const Definition &definition : names.definitions()) {
    REQUIRE(outline.tokens[definition.token].range.contains(names.bareRange(definition.token)));
    REQUIRE(std::ranges::is_sorted(definition.uses));
    for (TokenId use : definition.uses) {
      std::optional<Mention> mention = names.mention(use);
      REQUIRE(mention && mention->definition == &definition);
      REQUIRE(names.bareName(use) == names.bareName(definition.token));
    }
  }
  for (TokenId token = 0; token < outline.tokens.size(); ++token)
    if (std::optional<Mention> mention = names.mention(token))
      REQUIRE(liesIn(names.bareRange(mention->token), outline.file.text()));
}

void checkCursor(const Names &names, Offset offset) {
  const Outline &outline = names.outline();
  REQUIRE(outline.sectionAt(offset) < outline.sections.size());
  if (std::optional<TokenId> token = outline.tokenAt(offset))
    REQUIRE(outline.tokens[*token].range.touches(offset));
  names.mentionAt(offset);
  for (NameKind kind : {NameKind::Value, NameKind::Block, NameKind::Alias, NameKind::Symbol})
    for (const Definition *definition : names.visibleAt(offset, kind))
      REQUIRE(definition->kind == kind);
  for (ColumnUnit unit : {ColumnUnit::Byte, ColumnUnit::Utf16, ColumnUnit::CodePoint}) {
    // An offset inside a character or a line end moves to its edge, and then stays.
    Offset edge = outline.file.offset(outline.file.position(offset, unit), unit);
    REQUIRE(edge <= offset + 3 && offset <= edge + 3);
    REQUIRE(outline.file.offset(outline.file.position(edge, unit), unit) == edge);
  }
}

} // namespace

void check(std::string_view input) {
  Outline outline(SourceFile("fuzz.mlir", std::string(input)));
  checkTree(outline);
  for (const Section &section : outline.sections)
    checkWithoutPayload(outline, section);
  Names names(outline);
  checkNames(names);
  for (Offset eighth = 0; eighth <= 8; ++eighth)
    checkCursor(names, outline.file.size() * eighth / 8);
}

} // namespace tlsp::fuzz
