#include "core/catalog/Format.h"
#include "core/catalog/Snippet.h"
#include "core/ide/HandlesInScope.h"
#include "core/ide/Probes.h"
#include "core/ide/Wording.h"
#include "core/ide/completion/CompletionSite.h"
#include "core/ide/completion/SignatureHelp.h"

#include "llvm/ADT/StringExtras.h"

namespace tlsp {
namespace {

using llvm::StringRef;

constexpr std::uint32_t kLargestGroup = 64;

HandleKind kindOfType(StringRef type) {
  if (type.contains("param") || type == "!transform.type" || type == "!transform.affine_map")
    return HandleKind::Param;
  return type.contains("value") ? HandleKind::Value : HandleKind::Op;
}

LiveHandle describe(const HandleRecord &record, Offset offset) {
  LiveHandle handle{record.name, {}, record.kind};
  if (record.facts) {
    handle.type = record.facts->type;
    handle.opNames = record.facts->opNames;
  }
  if (std::optional<AssociationAtStep> seen = lastAssociationAbove(record, offset)) {
    handle.holds = summarise(*seen->association);
    handle.wasEmpty = seen->association->count == 0;
    handle.opNames.clear();
    for (const NameCount &entry : seen->association->byName)
      handle.opNames.push_back(entry.name);
  }
  return handle;
}

/// What the operand at the cursor must be.
ValueInfo wantedOperand(const CompletionSite &site) {
  std::optional<std::uint32_t> position = argumentAt(site.outline(), site.cursor);
  if (std::optional<Header> callee =
          position ? calleeHeader(site.linked, site.cursor) : std::nullopt;
      callee && position && *position < callee->arguments.size()) {
    StringRef type = callee->arguments[*position].type;
    HandleKind kind = kindOfType(type);
    return {.takesOps = kind == HandleKind::Op,
            .takesValues = kind == HandleKind::Value,
            .takesParams = kind == HandleKind::Param,
            .payloadOp = type.split('"').second.split('"').first.str()};
  }
  if (!site.cursor.op)
    return {};
  OpSyntax syntax = syntaxOf(*site.cursor.op);
  const OpSyntax::Piece *piece = pieceAt(site.outline(), site.cursor, syntax);
  const ValueInfo *operand = piece ? findNamed(site.cursor.op->operands, piece->name) : nullptr;
  if (!operand)
    return {};
  ValueInfo wanted = *operand;
  // In a list of sizes, a parameter is far likelier than an op that computes one.
  if (wanted.takesParams && site.lexed.kind(site.bracket()) == TokenKind::LSquare)
    wanted.takesOps = false;
  return wanted;
}

/// What an operand is meant to hold. Where upstream takes more than one kind, the usual one.
Target usualTarget(const OpInfo &op, const ValueInfo &operand) {
  const KnownOp &known = knownOp(op.name);
  if (operand.name == "containing_op")
    return {Target::Kind::Loop};
  if (op.operands.empty() || operand.name != op.operands.front().name)
    return {};
  if (known.target.kind != Target::Kind::Any)
    return known.target;
  if (known.takesWholeFunctions || known.holds == OpRole::Pattern ||
      op.name == "transform.structured.match")
    return {Target::Kind::ModuleOrFunction};
  if (op.name.starts_with("transform.structured."))
    return {Target::Kind::Tileable};
  return {op.name.starts_with("transform.loop.") ? Target::Kind::Loop : Target::Kind::Any};
}

/// By its name alone, since only a job can ask for an op's interfaces.
bool looksLike(const Target &target, StringRef name) {
  bool holdsFunctions = name.ends_with(".func") || name.ends_with(".module");
  switch (target.kind) {
  case Target::Kind::Any:
    return true;
  case Target::Kind::Named:
    return llvm::is_contained(llvm::split(target.names, ' '), name);
  case Target::Kind::Tileable:
    return name.starts_with("linalg.") || name == "tensor.pad";
  case Target::Kind::Reduction:
  case Target::Kind::Structured:
    return name.starts_with("linalg.");
  case Target::Kind::Loop:
    return llvm::is_contained<std::initializer_list<StringRef>>(
        {"for", "forall", "parallel", "while"}, name.split('.').second);
  case Target::Kind::InFunction:
    return !holdsFunctions;
  case Target::Kind::Isolated:
  case Target::Kind::ModuleOrFunction:
    break;
  }
  return holdsFunctions;
}

} // namespace

std::vector<LiveHandle> liveHandles(const CompletionSite &site) {
  const Names &names = site.view.names;
  HandleIndex index(site.view);
  Offset offset = site.cursor.word.begin;
  std::vector<LiveHandle> handles;
  for (const Definition *value : names.visibleAt(offset, NameKind::Value)) {
    const Token &token = site.outline().tokens[value->token];
    if (&site.outline().statements[value->statement] == site.cursor.statement)
      continue;
    if (auto group = index.byDefinition().find(token.range.begin);
        group != index.byDefinition().end()) {
      for (const HandleRecord &record : group->second)
        if (!index.invalidationAt(record, offset))
          handles.push_back(describe(record, offset));
      continue;
    }
    // The analysis has not seen this one yet.
    std::string name(site.outline().text(token));
    std::string type = writtenTypeOf(names, *value);
    for (std::uint32_t member = 0; member < std::min(value->count, kLargestGroup); ++member)
      handles.push_back(
          {value->count == 1 ? name : name + "#" + std::to_string(member), type, kindOfType(type)});
  }
  return handles;
}

int fitOf(const LiveHandle &handle, const OpInfo *op, const ValueInfo &operand) {
  bool takesAny = !operand.takesOps && !operand.takesValues && !operand.takesParams;
  bool takesKind = (handle.kind == HandleKind::Op && operand.takesOps) ||
                   (handle.kind == HandleKind::Value && operand.takesValues) ||
                   (handle.kind == HandleKind::Param && operand.takesParams);
  if (!takesAny && !takesKind)
    return 0;
  if (!operand.payloadOp.empty()) {
    if (handle.type == defaultTypeOf(operand))
      return 3;
    return llvm::is_contained(handle.opNames, operand.payloadOp) ? 2 : 1;
  }
  if (handle.wasEmpty)
    return 1;
  Target target = op && handle.kind == HandleKind::Op ? usualTarget(*op, operand) : Target();
  if (target.kind == Target::Kind::Any || handle.opNames.empty())
    return 2;
  return llvm::all_of(handle.opNames, [&](StringRef name) { return looksLike(target, name); }) ? 3
                                                                                               : 1;
}

void addHandles(CompletionSite &site) {
  ValueInfo wanted = wantedOperand(site);
  std::vector<LiveHandle> handles = liveHandles(site);
  std::ranges::stable_sort(handles, std::greater(), [&](const LiveHandle &handle) {
    bool isRepeated = std::ranges::any_of(
        site.cursor.typed, [&](TokenId id) { return site.lexed.text(id) == handle.name; });
    return (2 * fitOf(handle, site.cursor.op, wanted)) - static_cast<int>(isRepeated);
  });
  for (const LiveHandle &handle : handles)
    if (fitsInList(site, handle.name, handles.size(), site.draft.items.size()))
      site.add({Completion::Kind::Value, handle.name,
                handle.holds.empty() ? handle.type : handle.holds + " : " + handle.type});
}

void addTrailingTypes(CompletionSite &site) {
  const Cursor &cursor = site.cursor;
  if (!cursor.inScript || !cursor.op || !cursor.open.empty() || !cursor.word.empty() ||
      site.lexed.kind(cursor.before) != TokenKind::Colon)
    return;
  std::string format = cursor.op->format;
  bool isFunctional = StringRef(format).contains("functional-type") ||
                      (StringRef(format).contains("SemiFunctionType") && cursor.namedResults);
  HandleIndex index(site.view);
  std::vector<std::string> operands;
  for (TokenId id : cursor.typed) {
    std::optional<Mention> mention = site.view.names.mention(id);
    if (!mention || mention->token != id || mention->kind != NameKind::Value)
      continue;
    std::vector<const HandleRecord *> records = index.recordsOf(*mention);
    operands.push_back(records.empty() || !records.front()->facts ? defaultTypeOf({})
                                                                  : records.front()->facts->type);
  }
  std::string text = llvm::join(operands, ", ");
  if (isFunctional) {
    std::vector<std::string> results;
    for (const ValueInfo *result : expandResults(*cursor.op, cursor.namedResults.value_or(0)))
      results.push_back(defaultTypeOf(*result));
    std::string returned =
        results.size() == 1 ? results.front() : "(" + llvm::join(results, ", ") + ")";
    if (std::optional<Header> callee = calleeHeader(site.linked, cursor))
      returned = callee->results.empty() ? "()" : callee->results;
    text = "(" + text + ") -> " + returned;
  } else if (operands.size() != 1 && cursor.op->name != "transform.yield") {
    // Ops differ in which types they leave out.
    return;
  }
  bool needsBlank = site.outline().tokens[cursor.before].range.end == cursor.offset;
  if (!text.empty())
    site.add({Completion::Kind::Type,
              text,
              "the types of this op",
              {},
              (needsBlank ? " " : "") + escapeSnippet(text)});
}

} // namespace tlsp
