#include "core/ide/navigation/Navigation.h"

#include <algorithm>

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

std::vector<WrittenPlace> findOrigins(const IndexedFile &file, Offset offset) {
  const Outline &outline = file.outline();
  const Statement *statement = outline.statementAt(offset);
  if (!statement || statement->kind != Statement::Kind::Op ||
      !outline.nameRange(*statement).touches(offset))
    return {};
  return WrittenLocations(outline).at(offset);
}

} // namespace tlsp
