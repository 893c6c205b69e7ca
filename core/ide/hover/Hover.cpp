#include "core/ide/hover/Hover.h"

#include "core/catalog/Format.h"
#include "core/ide/OpLookup.h"
#include "core/ide/Probes.h"
#include "core/ide/completion/SignatureHelp.h"
#include "core/ide/hover/HandleHover.h"
#include "core/ide/hover/HoverParts.h"
#include "core/ide/hover/OpHover.h"
#include "core/ide/preview/Preview.h"
#include "core/source/Spelling.h"
#include "core/syntax/TokenReader.h"

#include "llvm/ADT/StringExtras.h"

namespace tlsp {
namespace {

using Kind = HoverSubject::Kind;

constexpr Offset kMaxHeadBytes = 600;

const Statement &statementOf(const Names &names, TokenId token) {
  return names.outline().statements[names.statementOf(token)];
}

/// The statement as written, up to its first region.
std::string headOf(const Outline &outline, const Statement &statement) {
  Range head = statement.range;
  if (!statement.regions.empty())
    head.end = outline.regions[statement.regions.front()].range.begin;
  bool cut = head.size() > kMaxHeadBytes;
  head.end = std::min(head.end, head.begin + kMaxHeadBytes);
  return llvm::StringRef(outline.file.slice(head)).rtrim().str() + (cut ? "…" : "");
}

void addBlockNeighbours(Markup &out, const Names &names, const Definition &block) {
  const Outline &outline = names.outline();
  if (block.scope == kNoId)
    return;
  std::vector<std::string> predecessors;
  std::vector<std::string> successors;
  const Statement *label = nullptr;
  for (StatementId id : outline.regions[block.scope].statements) {
    const Statement &statement = outline.statements[id];
    if (statement.kind == Statement::Kind::Label) {
      label = &statement;
      continue;
    }
    for (TokenId token : outline.ownTokens(statement)) {
      std::optional<Mention> target = names.mention(token);
      if (target && target->definition == &block)
        predecessors.emplace_back(label ? outline.name(*label) : "the entry block");
      if (target && target->kind == NameKind::Block && label && label->nameToken == block.token)
        successors.emplace_back(outline.text(outline.tokens[token]));
    }
  }
  if (!predecessors.empty())
    out.paragraph().text("Predecessors: " + llvm::join(predecessors, ", "));
  if (!successors.empty())
    out.paragraph().text("Successors: " + llvm::join(successors, ", "));
}

Markup describeName(const FileView &view, const Mention &mention) {
  Markup out;
  if (!mention.definition)
    return out;
  const Statement &statement = view.outline().statements[mention.definition->statement];
  out.codeBlock(headOf(view.outline(), statement));
  if (std::string comment = commentAbove(view.source(), statement); !comment.empty())
    out.paragraph().text(comment);
  if (mention.kind == NameKind::Block)
    addBlockNeighbours(out, view.names, *mention.definition);
  out.paragraph().text("Defined on ").lineLink(view.source(), statement.range.begin, view.source());
  out.text("; " + countOf(mention.definition->uses.size(), "use") + " in this file.");
  return out;
}

Markup describeValue(const FileView &view, const Mention &mention, const ParsedStatement &parsed) {
  Markup out;
  if (!mention.definition)
    return out;
  const Outline &outline = view.outline();
  const Definition &definition = *mention.definition;
  const Token &token = outline.tokens[definition.token];
  std::string name(outline.text(token));
  if (definition.count > 1)
    name += mention.isDefinition() ? ":" + std::to_string(definition.count)
                                   : "#" + std::to_string(mention.indexInGroup);
  std::vector<std::string> types = parsedTypesOf(view.names, definition, parsed);
  if (std::string written = writtenTypeOf(view.names, definition);
      types.empty() && !written.empty())
    types = {written};
  if (!mention.isDefinition() && mention.indexInGroup < types.size())
    types = {types[mention.indexInGroup]};
  out.codeBlock(types.empty() ? name : name + " : " + llvm::join(types, ", "));

  const Statement &statement = outline.statements[definition.statement];
  out.paragraph().text(definition.isArgument ? "Argument of " : "Result of ");
  out.code(outline.name(statement)).text(" on ");
  out.lineLink(view.source(), token.range.begin, view.source());
  if (types.size() == 1 && parsed.shapes.contains(types.front()))
    addShape(out, parsed.shapes.at(types.front()));
  return out;
}

Markup describePass(const PassInfo &pass) {
  Markup out;
  out.paragraph().strong(pass.name).text(pass.summary.empty() ? "" : ": " + pass.summary);
  for (const PassOptionInfo &option : pass.options)
    out.bullet().code(option.name).text(": " + option.description);
  if (!pass.description.empty())
    out.rule().markdown(pass.description);
  return out;
}

Markup describeAttribute(const AttributeInfo &attribute, const OpInfo &op) {
  Markup out;
  out.paragraph().strong(attribute.name).text(": " + attribute.summary);
  out.paragraph().text(attribute.required ? "Required by " : "Optional for ").code(op.name);
  if (!attribute.keywords.empty())
    out.text("; one of ").code(llvm::join(attribute.keywords, ", "));
  return out;
}

Markup describeTerm(const FileView &view, TokenId id, const Catalog &catalog) {
  const Outline &outline = view.outline();
  const Token &token = outline.tokens[id];
  const Statement &statement = statementOf(view.names, id);
  bool inScript = isInScript(outline, statement);
  std::string_view text = outline.text(token);
  Markup out;
  if (token.kind == TokenKind::String && inScript) {
    text = text.substr(1, text.size() - 2);
    if (const OpInfo *op = catalog.findOp(text))
      return describeOpName(*op);
    const PassInfo *pass = catalog.findPass(text);
    if (pass && outline.name(statement) == "transform.apply_registered_pass")
      return describePass(*pass);
  } else if (token.kind == TokenKind::Word) {
    if (const OpInfo *op = opOf(catalog, outline, statement))
      if (const AttributeInfo *attribute = findNamed(op->attributes, text))
        return describeAttribute(*attribute, *op);
  } else if (const TypeInfo *type = catalog.findType(text)) {
    out.paragraph().strong(type->name).text(type->summary.empty() ? "" : ": " + type->summary);
    if (!type->description.empty())
      out.markdown(type->description);
  }
  return out;
}

} // namespace

std::optional<HoverSubject> hoverSubjectAt(const Names &names, Offset offset) {
  const Outline &outline = names.outline();
  std::optional<Mention> mention = names.mentionAt(offset);
  std::optional<TokenId> id = mention ? mention->token : outline.tokenAt(offset);
  if (!id || names.statementOf(*id) == kNoId)
    return std::nullopt;
  const Statement &statement = statementOf(names, *id);
  bool inScript = isInScript(outline, statement);
  HoverSubject subject{Kind::Term, *id, outline.tokens[*id].range};
  if (mention && mention->kind == NameKind::Value) {
    subject.kind = inScript ? Kind::Handle : Kind::PayloadValue;
    subject.range.end = outline.tokens[TokenReader(outline).afterUse(*id) - 1].range.end;
  } else if (mention && mention->definition) {
    subject.kind = Kind::Name;
  } else if (statement.kind == Statement::Kind::Op && statement.nameToken == *id) {
    subject.kind = outline.name(statement).starts_with("transform.") ||
                           (inScript && outline.name(statement).find('.') == std::string_view::npos)
                       ? Kind::TransformOp
                       : Kind::PayloadOp;
  }
  return subject;
}

std::optional<Probe> probeFor(const Names &names, const Catalog &catalog,
                              const HoverSubject &subject) {
  const Statement *statement = nullptr;
  std::optional<Mention> mention = names.mention(subject.token);
  if (subject.kind == Kind::PayloadOp || subject.kind == Kind::TransformOp)
    statement = &statementOf(names, subject.token);
  else if (subject.kind == Kind::PayloadValue && mention && mention->definition)
    statement = &names.outline().statements[mention->definition->statement];
  if (!statement)
    return std::nullopt;
  return probeOf(names, catalog, *statement, statement->range.end);
}

Markup describe(const FileView &view, const HoverSubject &subject, const Catalog &catalog,
                const ParsedStatement &parsed) {
  const Statement &statement = statementOf(view.names, subject.token);
  const OpInfo *op = opOf(catalog, view.outline(), statement);
  if (subject.kind == Kind::TransformOp)
    return describeTransformOp(view, statement, op, parsed.genericForm);
  if (subject.kind == Kind::PayloadOp)
    return describePayloadOp(view, statement, op, parsed.genericForm);
  std::optional<Mention> mention = view.names.mention(subject.token);
  if (subject.kind == Kind::Term || !mention)
    return describeTerm(view, subject.token, catalog);
  if (subject.kind == Kind::Name)
    return describeName(view, *mention);
  if (subject.kind == Kind::PayloadValue)
    return describeValue(view, *mention, parsed);

  Markup out = describeHandle(view, *mention);
  if (out.empty() && mention->definition) {
    out = describeValue(view, *mention, parsed);
    addWhyNotRun(out, view, subject.range.begin);
  }
  return out;
}

} // namespace tlsp
