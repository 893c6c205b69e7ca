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

} // namespace

std::vector<SequenceMentions> findSequenceMentions(const IndexedFilePtr &file,
                                                   std::string_view name) {
  const Outline &outline = file->outline();
  std::vector<SequenceMentions> found;
  std::map<std::pair<std::size_t, const Definition *>, std::size_t> known;
  for (TokenId id = 0; id < outline.tokens.size(); ++id) {
    TokenKind kind = outline.tokens[id].kind;
    if ((kind != TokenKind::Symbol && kind != TokenKind::String) ||
        file->names.bareName(id) != name)
      continue;
    std::optional<Mention> mention = file->names.mention(id);
    if (!mention || !mayCrossFiles(*file, *mention))
      continue;
    std::size_t section = outline.sectionAt(outline.tokens[id].range.begin);
    bool hasBody = !isImported(*file, *mention);
    auto [entry, isNew] =
        known.try_emplace({section, hasBody ? mention->definition : nullptr}, found.size());
    if (isNew)
      found.push_back({section, hasBody, {}});
    found[entry->second].occurrences.push_back(
        {file, id, mention->isDefinition() ? roleOf(outline, *mention->definition) : Role::Use});
  }
  return found;
}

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

std::vector<Occurrence> findOccurrences(const IndexedFilePtr &home, const Mention &mention,
                                        bool wholeGroup) {
  if (mayCrossFiles(*home, mention))
    for (SequenceMentions &same : findSequenceMentions(home, home->names.bareName(mention.token)))
      if (std::ranges::count(same.occurrences, mention.token, &Occurrence::token) > 0)
        return std::move(same.occurrences);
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
