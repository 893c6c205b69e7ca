#include "core/ide/completion/Cursor.h"

#include "core/ide/OpLookup.h"
#include "core/ide/preview/Preview.h"
#include "core/syntax/TokenReader.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringRef.h"

#include <algorithm>

namespace tlsp {
namespace {

using PieceKind = OpSyntax::Piece::Kind;

void findWord(const Outline &outline, Cursor &cursor) {
  auto after = std::ranges::lower_bound(outline.tokens, cursor.offset, {},
                                        [](const Token &token) { return token.range.begin; });
  cursor.word = {cursor.offset, cursor.offset};
  cursor.before = static_cast<TokenId>(after - outline.tokens.begin()) - 1;
  if (cursor.before == kNoId)
    return;
  const Token &last = outline.tokens[cursor.before];
  bool isWord = llvm::is_contained({TokenKind::Word, TokenKind::Value, TokenKind::Hash,
                                    TokenKind::Bang, TokenKind::Symbol, TokenKind::Block,
                                    TokenKind::Number, TokenKind::OpenString},
                                   last.kind);
  if (isWord ? !last.range.touches(cursor.offset)
             : last.kind != TokenKind::String || !last.range.contains(cursor.offset))
    return;
  cursor.word = last.range;
  cursor.wordKind = last.kind == TokenKind::OpenString ? TokenKind::String : last.kind;
  --cursor.before;
  // `%loops#` is one word.
  if (TokenReader reader(outline); reader.kind(cursor.before) == TokenKind::Value &&
                                   reader.afterUse(cursor.before) > cursor.before + 1) {
    cursor.word.begin = outline.tokens[cursor.before--].range.begin;
    cursor.wordKind = TokenKind::Value;
  }
}

/// The outline takes `{}` for a region, which on an op that has none holds attributes.
const Statement *ownerOfAttributes(const Outline &outline, const Catalog &catalog, RegionId id,
                                   Offset offset) {
  if (id == kNoId)
    return nullptr;
  const Region &region = outline.regions[id];
  const Statement &owner = outline.statements[region.owner];
  const OpInfo *op = catalog.findOp(outline.name(owner));
  // The regions of an op that has no TableGen definition are not known.
  bool isRegionless = op && op->regions.empty() && !(op->format.empty() && op->summary.empty());
  return isRegionless && outline.file.lineOf(region.range.begin) == outline.file.lineOf(offset)
             ? &owner
             : nullptr;
}

/// Whether a cursor on a later line than the token before it still belongs to that one's statement.
bool continuesStatement(const Outline &outline, const Cursor &cursor) {
  TokenReader lexed(outline);
  const Statement &statement = *cursor.statement;
  if (llvm::is_contained({TokenKind::Comma, TokenKind::Colon, TokenKind::Arrow, TokenKind::Equal},
                         lexed.kind(cursor.before)))
    return true;
  // A keyword with its list or value, such as `outs(`, starts no statement.
  TokenId word = cursor.before + 1;
  if (cursor.wordKind == TokenKind::Word && word < statement.endToken &&
      (lexed.kind(word + 1) == TokenKind::LParen || lexed.kind(word + 1) == TokenKind::Equal))
    return true;
  if (outline.file.indentationAt(cursor.offset).size() <=
      outline.file.indentationAt(statement.range.begin).size())
    return false;
  std::vector<TokenId> open;
  bool hasTypes = false;
  for (TokenId id : cursor.typed) {
    lexed.trackBrackets(open, id);
    hasTypes |= open.empty() && lexed.kind(id) == TokenKind::Colon;
  }
  bool followsRegion =
      !statement.regions.empty() && outline.regions[statement.regions.back()].endToken == word;
  return !open.empty() || (!hasTypes && !followsRegion);
}

} // namespace

Cursor cursorAt(const Names &names, const Catalog &catalog, Offset offset) {
  const Outline &outline = names.outline();
  TokenReader lexed(outline);
  Cursor cursor;
  cursor.offset = offset;
  auto comment = std::ranges::lower_bound(outline.comments, offset, {}, &Range::end);
  cursor.inComment = comment != outline.comments.end() && comment->begin < offset;
  findWord(outline, cursor);
  cursor.region = names.regionAt(cursor.word.begin);

  const Statement *statement = ownerOfAttributes(outline, catalog, cursor.region, offset);
  std::vector<TokenId> tokens;
  if (statement) {
    tokens = outline.ownTokens(*statement);
    for (TokenId id = outline.regions[cursor.region].firstToken + 1; id <= cursor.before; ++id)
      tokens.insert(std::ranges::lower_bound(tokens, id), id);
    cursor.region = statement->parent;
  } else if (cursor.before != kNoId &&
             (cursor.region == kNoId ||
              outline.regions[cursor.region].firstToken != cursor.before)) {
    statement = &outline.statements[names.statementOf(cursor.before)];
    tokens = outline.ownTokens(*statement);
  }
  if (statement) {
    cursor.statement = statement;
    for (TokenId id : tokens) {
      if (id <= cursor.before && id > statement->nameToken) {
        cursor.typed.push_back(id);
        lexed.trackBrackets(cursor.open, id);
      }
    }
    bool afterLabel = statement->kind == Statement::Kind::Label && cursor.open.empty() &&
                      lexed.kind(cursor.before) == TokenKind::Colon;
    bool onNewLine = outline.file.lineOf(outline.tokens[cursor.before].range.end) <
                     outline.file.lineOf(cursor.word.begin);
    if (afterLabel || (onNewLine && !continuesStatement(outline, cursor))) {
      statement = cursor.statement = nullptr;
      cursor.typed.clear();
      cursor.open.clear();
    }
  }
  TokenId afterResults = statement ? lexed.skipResults(statement->firstToken) : kNoId;
  if (afterResults != kNoId)
    cursor.namedResults = lexed.countResults(statement->firstToken, afterResults);
  cursor.atOpName = !statement || afterResults == cursor.before + 1;
  cursor.inScript = (statement && isInScript(outline, *statement)) ||
                    (cursor.region != kNoId &&
                     isInScript(outline, outline.statements[outline.regions[cursor.region].owner]));
  if (!cursor.atOpName && statement->kind == Statement::Kind::Op)
    cursor.op = opOf(catalog, outline, *statement);
  return cursor;
}

const OpSyntax::Piece *pieceAt(const Outline &outline, const Cursor &cursor,
                               const OpSyntax &syntax) {
  TokenReader lexed(outline);
  auto end = syntax.pieces.end();
  auto isLiteral = [&](TokenId id) {
    return [text = lexed.text(id)](const OpSyntax::Piece &piece) {
      return piece.kind == PieceKind::Literal && piece.name == text;
    };
  };
  // The piece that a token which starts with `kind` belongs to.
  auto takes = [](TokenKind kind) {
    return [kind](const OpSyntax::Piece &piece) {
      if (kind == TokenKind::Value)
        return piece.kind == PieceKind::Operand;
      if (kind == TokenKind::LBrace)
        return piece.kind == PieceKind::Dictionary || piece.kind == PieceKind::Region;
      return piece.kind != PieceKind::Literal;
    };
  };
  auto next = syntax.pieces.begin();
  auto last = end;
  std::vector<TokenId> open;
  for (TokenId id : cursor.typed) {
    if (!open.empty()) {
      lexed.trackBrackets(open, id);
      continue;
    }
    TokenKind kind = lexed.kind(id);
    if (last != end && last->kind == PieceKind::Types && (next == end || !isLiteral(id)(*next)))
      continue;
    // Keywords and the colon can be told wherever they stand; other marks only in their turn.
    bool stands = kind == TokenKind::Word || kind == TokenKind::Colon || kind == TokenKind::Arrow;
    auto literal = std::find_if(next, stands || next == end ? end : next + 1, isLiteral(id));
    if (literal == end && kind == TokenKind::Word)
      literal = std::find_if(syntax.pieces.begin(), end, isLiteral(id));
    if (literal != end && isLiteral(id)(*literal)) {
      next = literal + 1;
      last = end;
    } else if (kind == TokenKind::Comma && last != end) {
      next = last;
    } else if (auto piece = std::find_if(next, end, takes(kind));
               piece != end && kind != TokenKind::Hash) {
      last = piece;
      next = piece + 1;
      if (piece->kind != PieceKind::Types)
        lexed.trackBrackets(open, id);
    }
  }
  if (last != end && (!open.empty() || last->kind == PieceKind::Types))
    return &*last;
  TokenKind coming = cursor.wordKind == TokenKind::Value ? TokenKind::Value : TokenKind::Other;
  // An optional part starts with a keyword, which has not been typed.
  auto piece = std::find_if(next, end, [&](const OpSyntax::Piece &candidate) {
    return takes(coming)(candidate) && (!candidate.optional || &candidate == &*next);
  });
  return piece == end ? nullptr : &*piece;
}

std::optional<std::uint32_t> argumentAt(const Outline &outline, const Cursor &cursor) {
  TokenReader lexed(outline);
  if (cursor.open.size() != 1 || lexed.kind(cursor.open.front()) != TokenKind::LParen)
    return std::nullopt;
  TokenKind before = lexed.kind(cursor.open.front() - 1);
  if (before != TokenKind::Symbol && before != TokenKind::RParen)
    return std::nullopt;
  return static_cast<std::uint32_t>(std::ranges::count_if(cursor.typed, [&](TokenId id) {
    return id > cursor.open.front() && lexed.kind(id) == TokenKind::Comma;
  }));
}

} // namespace tlsp
