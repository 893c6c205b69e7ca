#include "core/ide/completion/SignatureHelp.h"

#include "core/catalog/Format.h"
#include "core/ide/navigation/Navigation.h"
#include "core/syntax/TokenReader.h"

#include "llvm/ADT/StringExtras.h"

namespace tlsp {
namespace {

using PieceKind = OpSyntax::Piece::Kind;

void addArgument(Header &header, const TokenReader &tokens, TokenId first, TokenId end) {
  if (!header.arguments.empty())
    header.text += ", ";
  auto begin = static_cast<Offset>(header.text.size());
  header.text += tokens.spell(first, end);
  header.arguments.push_back(
      {{begin, static_cast<Offset>(header.text.size())},
       tokens.typeAt(first + (tokens.kind(first) == TokenKind::Value ? 2 : 0), end)});
}

std::string describeOperand(const ValueInfo &operand) {
  std::string text = operand.summary;
  if (operand.effect != OperandEffect::Unknown)
    text += std::string(text.empty() ? "" : "; ") +
            (operand.effect == OperandEffect::Consumes ? "consumed" : "only read") +
            (operand.effectUnless.empty() ? "" : " unless " + operand.effectUnless + " is set");
  return text;
}

std::string describePiece(const OpInfo &op, const OpSyntax::Piece &piece) {
  if (const ValueInfo *operand = findNamed(op.operands, piece.name);
      operand && piece.kind == PieceKind::Operand)
    return describeOperand(*operand);
  const AttributeInfo *attribute = findNamed(op.attributes, piece.name);
  return attribute ? describeAttribute(*attribute) : std::string();
}

} // namespace

std::string commentAbove(const SourceFile &file, const Statement &statement) {
  std::string comment;
  for (std::uint32_t line = file.lineOf(statement.range.begin); line-- > 0;) {
    llvm::StringRef text = llvm::StringRef(file.slice(file.lineRange(line))).trim();
    if (!text.consume_front("//") || text.contains("CHECK") || text.contains("RUN:") ||
        text.contains("-----") || text.contains("transform-lsp:") || text.contains("expected-"))
      break;
    comment.insert(0, text.ltrim("/ ").str() + (comment.empty() ? "" : " "));
  }
  return comment;
}

std::string describeAttribute(const AttributeInfo &attribute) {
  std::string text =
      attribute.keywords.empty() ? attribute.summary : llvm::join(attribute.keywords, " | ");
  if (attribute.required)
    return text + "; required";
  if (attribute.defaultValue.empty() || attribute.storage == "UnitAttr")
    return text;
  llvm::StringRef value = attribute.defaultValue;
  return text + "; default " + (value == "{}" ? "empty" : value.substr(value.rfind(':') + 1).str());
}

Header headerOf(const IndexedFile &file, const Definition &symbol) {
  const Outline &outline = file.outline();
  TokenReader lexed(outline);
  const Statement &statement = outline.statements[symbol.statement];
  Header header{"@" + std::string(file.names.bareName(symbol.token))};
  header.comment = commentAbove(outline.file, statement);
  TokenId id = symbol.token + 1;
  if (lexed.kind(id) != TokenKind::LParen)
    return header;
  TokenId end = statement.regions.empty() ? statement.endToken
                                          : outline.regions[statement.regions.back()].firstToken;
  header.text += "(";
  TokenId closer = lexed.closerOf(id, end);
  for (auto [first, last] : lexed.splitAtCommas(id + 1, closer))
    addArgument(header, lexed, first, last);
  header.text += ")";
  if (id = closer + 1; id < end && lexed.kind(id) == TokenKind::Arrow) {
    header.results = lexed.spell(id + 1, lexed.findOutsideBrackets(id, end, [&](TokenId at) {
      return lexed.text(at) == "attributes" || lexed.text(at) == "loc";
    }));
    header.text += " -> " + header.results;
  }
  return header;
}

std::optional<Header> calleeHeader(const LinkedFiles &linked, const Cursor &cursor) {
  const IndexedFile &home = *linked.files.front();
  if (cursor.typed.empty())
    return std::nullopt;
  std::string_view name = home.outline().name(*cursor.statement);
  std::optional<Mention> callee = home.names.mention(cursor.typed.front());
  if (!(name.ends_with("include") || name.ends_with("call")) || !callee ||
      callee->kind != NameKind::Symbol)
    return std::nullopt;
  std::optional<Occurrence> target = findDefinition(linked, *callee);
  const Definition *symbol = target ? target->file->names.symbolOf(target->statement()) : nullptr;
  return symbol ? std::optional(headerOf(*target->file, *symbol)) : std::nullopt;
}

std::optional<Signature> signatureAt(const LinkedFiles &linked, const Catalog &catalog,
                                     Offset offset) {
  const IndexedFile &home = *linked.files.front();
  Cursor cursor = cursorAt(home.names, catalog, offset);
  if (cursor.inComment)
    return std::nullopt;
  std::optional<std::uint32_t> argument = argumentAt(home.outline(), cursor);
  if (std::optional<Header> header = argument ? calleeHeader(linked, cursor) : std::nullopt) {
    Signature signature{header->text, header->comment};
    for (const Header::Argument &declared : header->arguments)
      signature.parameters.push_back({declared.range, {}});
    if (argument < header->arguments.size())
      signature.active = argument;
    return signature;
  }
  if (!cursor.op || home.outline().tokens[cursor.statement->nameToken].kind == TokenKind::String)
    return std::nullopt;
  OpSyntax syntax = syntaxOf(*cursor.op);
  if (syntax.text.empty())
    return std::nullopt;
  Signature signature{syntax.text, cursor.op->summary};
  const OpSyntax::Piece *active = pieceAt(home.outline(), cursor, syntax);
  for (const OpSyntax::Piece &piece : syntax.pieces) {
    if (piece.kind == PieceKind::Literal)
      continue;
    if (&piece == active)
      signature.active = signature.parameters.size();
    signature.parameters.push_back({piece.range, describePiece(*cursor.op, piece)});
  }
  return signature;
}

} // namespace tlsp
