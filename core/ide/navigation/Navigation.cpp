#include "core/ide/navigation/Navigation.h"

#include "core/syntax/TokenReader.h"

#include "llvm/ADT/StringRef.h"

#include <algorithm>
#include <set>

namespace tlsp {
namespace {

using Role = Occurrence::Role;

bool isSequence(const Outline &outline, const Definition &definition) {
  return definition.kind == NameKind::Symbol &&
         outline.name(outline.statements[definition.statement]) == "transform.named_sequence";
}

Role roleOf(const Outline &outline, const Definition &definition) {
  const std::vector<RegionId> &regions = outline.statements[definition.statement].regions;
  // The generic form of a declaration has an empty region.
  bool bare = regions.empty() || (outline.tokens[definition.token].kind == TokenKind::String &&
                                  outline.regions[regions.front()].statements.empty());
  return bare && isSequence(outline, definition) ? Role::Declaration : Role::Definition;
}

/// Whether a mention in this file has to be satisfied by another file.
bool isImported(const IndexedFile &file, const Mention &mention) {
  return mention.kind == NameKind::Symbol &&
         (!mention.definition || roleOf(file.outline(), *mention.definition) == Role::Declaration);
}

void addAll(std::vector<Occurrence> &found, const IndexedFilePtr &file,
            const Definition &definition) {
  found.push_back({file, definition.token, roleOf(file->outline(), definition)});
  for (TokenId use : definition.uses)
    found.push_back({file, use});
}

void addImports(std::vector<Occurrence> &found, const IndexedFilePtr &file, std::string_view name,
                const std::optional<Range> &within) {
  const Outline &outline = file->outline();
  for (TokenId id = 0; id < outline.tokens.size(); ++id) {
    TokenKind kind = outline.tokens[id].kind;
    if ((kind != TokenKind::Symbol && kind != TokenKind::String) ||
        file->names.bareName(id) != name || (within && !within->contains(outline.tokens[id].range)))
      continue;
    if (std::optional<Mention> mention = file->names.mention(id);
        mention && isImported(*file, *mention))
      found.push_back({file, id, mention->isDefinition() ? Role::Declaration : Role::Use});
  }
}

std::vector<Occurrence> findAcrossFiles(const LinkedFiles &linked, const Mention &mention) {
  const IndexedFilePtr &home = linked.files.front();
  std::string_view name = home->names.bareName(mention.token);
  std::optional<Occurrence> body = findDefinition(linked, mention);
  bool hasBody = body && body->role == Role::Definition;
  // The sections of a file have only what a library defines in common.
  std::optional<Range> section;
  if (!hasBody || body->file == home)
    section =
        home->outline()
            .sections[home->outline().sectionAt(home->outline().tokens[mention.token].range.begin)]
            .range;
  std::vector<Occurrence> found;
  for (const IndexedFilePtr &file : linked.files) {
    auto first = static_cast<std::ptrdiff_t>(found.size());
    if (std::optional<Mention> own =
            hasBody && body->file == file ? file->names.mention(body->token) : std::nullopt)
      addAll(found, file, *own->definition);
    addImports(found, file, name, file == home ? section : std::nullopt);
    std::ranges::sort(found.begin() + first, found.end(), {}, &Occurrence::token);
  }
  return found;
}

std::uint32_t fromZero(llvm::StringRef digits) {
  std::uint32_t number = 0;
  return digits.getAsInteger(10, number) || number == 0 ? 0 : number - 1;
}

} // namespace

const Definition *findSequence(const IndexedFile &file, std::string_view name) {
  for (const Definition &definition : file.names.definitions())
    if (isSequence(file.outline(), definition) && file.names.bareName(definition.token) == name &&
        roleOf(file.outline(), definition) == Role::Definition)
      return &definition;
  return nullptr;
}

std::optional<Mention> subjectAt(const IndexedFile &file, Offset offset) {
  if (std::optional<Mention> mention = file.names.mentionAt(offset))
    return mention;
  std::optional<TokenId> token = file.outline().tokenAt(offset);
  if (!token)
    return std::nullopt;
  StatementId statement = file.names.statementOf(*token);
  const Definition *symbol = file.names.symbolOf(statement);
  if (!symbol || file.outline().statements[statement].nameToken != *token)
    return std::nullopt;
  return file.names.mention(symbol->token);
}

bool mayCrossFiles(const IndexedFile &file, const Mention &mention) {
  return mention.kind == NameKind::Symbol &&
         (!mention.definition || isSequence(file.outline(), *mention.definition));
}

std::optional<Occurrence> findDefinition(const LinkedFiles &linked, const Mention &mention) {
  const IndexedFilePtr &home = linked.files.front();
  if (isImported(*home, mention))
    for (const IndexedFilePtr &file : std::span(linked.files).subspan(1))
      if (const Definition *body = findSequence(*file, home->names.bareName(mention.token)))
        return Occurrence{file, body->token, Role::Definition};
  if (!mention.definition)
    return std::nullopt;
  return Occurrence{home, mention.definition->token, roleOf(home->outline(), *mention.definition)};
}

std::vector<Occurrence> findOccurrences(const LinkedFiles &linked, const Mention &mention,
                                        bool wholeGroup) {
  const IndexedFilePtr &home = linked.files.front();
  if (mayCrossFiles(*home, mention))
    return findAcrossFiles(linked, mention);
  if (!mention.definition)
    return {{home, mention.token}};
  std::vector<Occurrence> found;
  addAll(found, home, *mention.definition);
  if (mention.definition->count > 1 && !mention.isDefinition() && !wholeGroup)
    std::erase_if(found, [&](const Occurrence &other) {
      std::optional<Mention> use = home->names.mention(other.token);
      return other.role == Role::Use && use && use->indexInGroup != mention.indexInGroup;
    });
  std::ranges::sort(found, {}, &Occurrence::token);
  return found;
}

std::vector<Origin> findOrigins(const IndexedFile &file, Offset offset) {
  const Outline &outline = file.outline();
  const Statement *statement = outline.statementAt(offset);
  if (!statement || statement->kind != Statement::Kind::Op ||
      !outline.nameRange(*statement).touches(offset))
    return {};
  TokenReader lexed(outline);
  // The op's own location is the last, and lies in no brackets.
  std::vector<std::pair<TokenId, TokenId>> pending;
  std::vector<TokenId> open;
  for (TokenId id : outline.ownTokens(*statement)) {
    if (open.empty() && lexed.text(id) == "loc")
      pending.assign({{id, statement->endToken}});
    lexed.trackBrackets(open, id);
  }
  std::vector<Origin> origins;
  std::set<const Definition *> followed;
  for (std::size_t next = 0; next < pending.size(); ++next) {
    for (auto [id, end] = pending[next]; id < end; ++id) {
      std::optional<Mention> alias = file.names.mention(id);
      if (alias && alias->kind == NameKind::Alias && followed.insert(alias->definition).second)
        pending.emplace_back(alias->definition->token + 1,
                             outline.statements[alias->definition->statement].endToken);
      if (lexed.kind(id) == TokenKind::String && lexed.kind(id + 1) == TokenKind::Colon &&
          lexed.kind(id + 2) == TokenKind::Number)
        origins.push_back(
            {std::string(file.names.bareName(id)),
             {fromZero(lexed.text(id + 2)),
              lexed.kind(id + 3) == TokenKind::Colon ? fromZero(lexed.text(id + 4)) : 0}});
    }
  }
  return origins;
}

} // namespace tlsp
