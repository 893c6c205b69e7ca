#include "core/ide/navigation/Rename.h"

#include "llvm/ADT/StringExtras.h"

#include <algorithm>

namespace tlsp {
namespace {

using llvm::StringRef;

char sigilOf(const IndexedFile &file, const Mention &mention) {
  return mention.kind == NameKind::Symbol
             ? '@'
             : file.outline().text(file.outline().tokens[mention.token]).front();
}

/// What a name of this kind must look like; empty if `name` does.
std::string brokenNamingRule(NameKind kind, StringRef name) {
  auto holdsOnly = [&](StringRef marks) {
    return !name.empty() && !llvm::isDigit(name.front()) &&
           llvm::all_of(name, [&](char c) { return llvm::isAlnum(c) || marks.contains(c); });
  };
  if (kind == NameKind::Symbol)
    return holdsOnly("_$.") && name.front() != '$' && name.front() != '.'
               ? ""
               : "start with a letter or _, and go on with letters, digits, _, $ or .";
  if (kind == NameKind::Alias)
    return holdsOnly("_$-") ? "" : "use letters, digits, _, $ or -, and no digit first";
  return holdsOnly("_$.-") || (!name.empty() && llvm::all_of(name, llvm::isDigit))
             ? ""
             : "use digits alone, or letters, digits, _, $, . or - with no digit first";
}

/// The text in which a definition can meet another of its name.
Range reachOf(const Outline &outline, const Definition &definition) {
  if (definition.scope != kNoId)
    return outline.regions[definition.scope].range;
  if (definition.isArgument)
    return outline.statements[definition.statement].range;
  return outline.sections[outline.sectionAt(outline.tokens[definition.token].range.begin)].range;
}

/// Whether a value is visible where one in a region inside its own is defined, or captures a use.
bool hides(const Outline &outline, const Definition &outer, const Definition &inner) {
  Offset from = outer.isArgument ? outline.tokens[outer.token].range.begin
                                 : outline.statements[outer.statement].range.end;
  Range innerReach = reachOf(outline, inner);
  return reachOf(outline, outer).contains(innerReach) &&
         (from <= outline.tokens[inner.token].range.begin ||
          (!outer.uses.empty() && outline.tokens[outer.uses.front()].range.begin < innerReach.end));
}

bool collide(const Outline &outline, const Definition &left, const Definition &right) {
  Range leftReach = reachOf(outline, left);
  Range rightReach = reachOf(outline, right);
  if (leftReach == rightReach)
    return true;
  if (left.kind == NameKind::Value)
    return hides(outline, left, right) || hides(outline, right, left);
  // A symbol of an inner module would take over the uses there.
  auto isUsedIn = [&](const Definition &symbol, Range reach) {
    return reachOf(outline, symbol).contains(reach) &&
           std::ranges::any_of(symbol.uses, [&](TokenId use) {
             return reach.contains(outline.tokens[use].range) &&
                    outline.tokens[use - 1].kind != TokenKind::Colon;
           });
  };
  return left.kind == NameKind::Symbol &&
         (isUsedIn(left, rightReach) || isUsedIn(right, leftReach));
}

/// A mention of the new name that is in the way, in the file of `definition`.
std::optional<TokenId> findLocalRival(const IndexedFile &file, const Definition &definition,
                                      char sigil, std::string_view name) {
  const Outline &outline = file.outline();
  Range reach = reachOf(outline, definition);
  for (TokenId id = 0; id < outline.tokens.size(); ++id) {
    std::optional<Mention> other = file.names.mention(id);
    if (!other || other->token != id || other->kind != definition.kind ||
        other->definition == &definition || file.names.bareName(id) != name ||
        sigilOf(file, *other) != sigil)
      continue;
    if (other->definition
            ? other->isDefinition() && collide(outline, definition, *other->definition)
            : reach.contains(outline.tokens[id].range))
      return id;
  }
  return std::nullopt;
}

std::optional<Occurrence> findRival(const LinkedFiles &linked,
                                    const std::vector<Occurrence> &occurrences, char sigil,
                                    std::string_view name, bool shared) {
  for (const Occurrence &occurrence : occurrences) {
    std::optional<Mention> mention = occurrence.file->names.mention(occurrence.token);
    if (mention && mention->isDefinition())
      if (auto rival = findLocalRival(*occurrence.file, *mention->definition, sigil, name))
        return Occurrence{occurrence.file, *rival};
  }
  if (shared && linked.files.size() > 1)
    for (const IndexedFilePtr &file : linked.files)
      if (std::vector<SequenceMentions> rivals = findSequenceMentions(file, name); !rivals.empty())
        return *std::ranges::max_element(rivals.front().occurrences, {}, &Occurrence::role);
  return std::nullopt;
}

std::string describePlace(const Occurrence &place, const IndexedFilePtr &from) {
  const SourceFile &file = place.file->source();
  return "line " + std::to_string(file.lineOf(place.range().begin) + 1) +
         (place.file == from ? "" : " of " + file.path());
}

} // namespace

std::string whyNotRenamable(const References &references, const Mention &mention) {
  const IndexedFile &home = *references.linked.files.front();
  if (!references.gap.empty() || findDefinition(references.linked, mention))
    return references.gap;
  return std::string(home.outline().text(home.outline().tokens[mention.token])) +
         " is not defined here or in a library, so it cannot be renamed";
}

Renaming renameAll(const References &references, const Mention &mention, std::string_view newName) {
  const LinkedFiles &linked = references.linked;
  const IndexedFilePtr &home = linked.files.front();
  if (std::string reason = whyNotRenamable(references, mention); !reason.empty())
    return {{}, reason};
  char sigil = sigilOf(*home, mention);
  StringRef name = StringRef(newName).trim();
  name.consume_front({&sigil, 1});
  std::string spelled = sigil + name.str();
  if (std::string rule = brokenNamingRule(mention.kind, name); !rule.empty())
    return {{}, "'" + spelled + "' is not a valid name: " + rule};
  if (name == StringRef(home->names.bareName(mention.token)))
    return {};
  if (std::optional<Occurrence> rival =
          findRival(linked, references.occurrences, sigil, name, mayCrossFiles(*home, mention)))
    return {{}, spelled + " is already used on " + describePlace(*rival, home)};

  Renaming renaming;
  std::map<std::string_view, std::size_t> places;
  auto replace = [&](const SourceFile &file, Range range) {
    auto [place, isNew] = places.try_emplace(file.path(), renaming.files.size());
    if (isNew)
      renaming.files.push_back({file, {}});
    renaming.files[place->second].edits.push_back({range, name.str()});
  };
  for (const Occurrence &place : references.occurrences)
    replace(place.file->source(), place.file->names.bareRange(place.token));
  for (const EntryPointName &place : references.entryPoints)
    replace(place.file, place.range);
  return renaming;
}

} // namespace tlsp
