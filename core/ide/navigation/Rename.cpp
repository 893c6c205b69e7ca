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
      if (const Definition *rival = findSequence(*file, name))
        return Occurrence{file, rival->token};
  return std::nullopt;
}

/// `entry-point=NAME` in settings comments and RUN lines.
void renameEntryPoint(FileEdits &target, const Outline &outline, StringRef from, StringRef to) {
  constexpr StringRef kKey = "entry-point=";
  for (Range comment : outline.comments) {
    StringRef text = outline.file.slice(comment);
    for (std::size_t at = text.find(kKey); at != StringRef::npos; at = text.find(kKey, at + 1)) {
      StringRef value = text.substr(at + kKey.size()).ltrim("\"'@").take_while([](char c) {
        return llvm::isAlnum(c) || StringRef("_$.").contains(c);
      });
      auto begin = comment.begin + static_cast<Offset>(value.data() - text.data());
      if (value == from)
        target.edits.push_back({{begin, begin + static_cast<Offset>(from.size())}, to.str()});
    }
  }
}

std::string describePlace(const Occurrence &place, const IndexedFilePtr &from) {
  const SourceFile &file = place.file->source();
  return "line " + std::to_string(file.lineOf(place.range().begin) + 1) +
         (place.file == from ? "" : " of " + file.path());
}

} // namespace

std::string whyNotRenamable(const LinkedFiles &linked, const Mention &mention) {
  const IndexedFile &home = *linked.files.front();
  if (findDefinition(linked, mention))
    return {};
  return std::string(home.outline().text(home.outline().tokens[mention.token])) +
         " is not defined here or in a library, so it cannot be renamed";
}

Renaming renameAll(const LinkedFiles &linked, const Mention &mention, std::string_view newName) {
  const IndexedFilePtr &home = linked.files.front();
  if (std::string reason = whyNotRenamable(linked, mention); !reason.empty())
    return {{}, reason};
  char sigil = sigilOf(*home, mention);
  StringRef name = StringRef(newName).trim();
  name.consume_front({&sigil, 1});
  std::string spelled = sigil + name.str();
  if (std::string rule = brokenNamingRule(mention.kind, name); !rule.empty())
    return {{}, "'" + spelled + "' is not a valid name: " + rule};
  StringRef oldName = home->names.bareName(mention.token);
  if (name == oldName)
    return {};
  if (!linked.complete)
    return {{},
            "the workspace is too large to find every script that uses this sequence; open a "
            "smaller folder to rename it"};

  bool shared = mayCrossFiles(*home, mention);
  std::vector<Occurrence> occurrences = findOccurrences(linked, mention, true);
  if (std::optional<Occurrence> rival = findRival(linked, occurrences, sigil, name, shared))
    return {{}, spelled + " is already used on " + describePlace(*rival, home)};

  Renaming renaming;
  for (const IndexedFilePtr &file : linked.files) {
    FileEdits target{file->source(), {}};
    for (const Occurrence &occurrence : occurrences)
      if (occurrence.file == file)
        target.edits.push_back({file->names.bareRange(occurrence.token), name.str()});
    // With several sections, the comment names a sequence of each.
    if (shared && !target.edits.empty() && file->outline().sections.size() == 1)
      renameEntryPoint(target, file->outline(), oldName, name);
    if (!target.edits.empty())
      renaming.files.push_back(std::move(target));
  }
  return renaming;
}

} // namespace tlsp
