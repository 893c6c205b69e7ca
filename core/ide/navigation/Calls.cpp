#include "core/ide/navigation/Calls.h"

namespace tlsp {
namespace {

/// The function or sequence that a statement lies in: the outermost op below a module.
StatementId enclosingCallable(const IndexedFile &file, StatementId id) {
  const Outline &outline = file.outline();
  while (!file.names.symbolOf(id) && outline.statements[id].parent != kNoId) {
    StatementId parent = outline.regions[outline.statements[id].parent].owner;
    if (outline.name(outline.statements[parent]).ends_with("module"))
      break;
    id = parent;
  }
  return id;
}

} // namespace

std::vector<Caller> findCallers(const std::vector<Occurrence> &occurrences) {
  std::vector<Caller> callers;
  for (const Occurrence &use : occurrences) {
    if (use.role != Occurrence::Role::Use)
      continue;
    StatementId statement = enclosingCallable(*use.file, use.statement());
    if (callers.empty() || callers.back().file != use.file || callers.back().statement != statement)
      callers.push_back({use.file, statement, {}});
    callers.back().sites.push_back(use.range());
  }
  return callers;
}

std::vector<Callee> findCallees(const IndexedFile &file, StatementId statement) {
  const Outline &outline = file.outline();
  std::vector<Callee> callees;
  std::map<std::pair<const Definition *, std::string_view>, std::size_t> known;
  for (TokenId id = outline.statements[statement].firstToken;
       id < outline.statements[statement].endToken; ++id) {
    std::optional<Mention> mention = file.names.mention(id);
    if (!mention || mention->kind != NameKind::Symbol || mention->isDefinition())
      continue;
    auto [entry, isNew] =
        known.try_emplace({mention->definition, file.names.bareName(id)}, callees.size());
    if (isNew)
      callees.push_back({*mention, {}});
    callees[entry->second].sites.push_back(outline.tokens[id].range);
  }
  return callees;
}

} // namespace tlsp
