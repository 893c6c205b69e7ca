#include "core/catalog/Format.h"
#include "core/ide/Probes.h"
#include "core/ide/completion/CompletionSite.h"
#include "core/ide/completion/SignatureHelp.h"

#include "llvm/ADT/StringExtras.h"

#include <set>

namespace tlsp {
namespace {

using Kind = Completion::Kind;

/// Bounds on the work for one list: how many values get their types, and from how much text.
constexpr std::size_t kMostProbes = 100;
constexpr Offset kLongestProbe = 20'000;

void addSymbols(CompletionSite &site) {
  bool onlySequences = site.cursor.inScript && !site.opName().starts_with("transform.func.") &&
                       site.opName() != "transform.pdl_match";
  std::set<std::string> seen;
  auto offer = [&](const IndexedFile &file, const Definition &symbol) {
    const Statement &statement = file.outline().statements[symbol.statement];
    bool isSequence = file.outline().name(statement) == "transform.named_sequence";
    // Transform scripts may not recurse.
    bool encloses =
        &file == site.linked.files.front().get() && statement.range.contains(site.cursor.word);
    if (isSequence != onlySequences ||
        (encloses && (isSequence || site.cursor.statement == &statement)))
      return;
    std::string_view spelled = file.outline().text(file.outline().tokens[symbol.token]);
    std::string label = spelled.starts_with('@')
                            ? std::string(spelled)
                            : "@" + std::string(file.names.bareName(symbol.token));
    Header header = headerOf(file, symbol);
    if (seen.insert(label).second)
      site.add({Kind::Symbol, label, header.text, textDocumentation(header.comment)});
  };
  const IndexedFile &home = *site.linked.files.front();
  for (const Definition *symbol : home.names.visibleAt(site.cursor.offset, NameKind::Symbol))
    offer(home, *symbol);
  for (const IndexedFilePtr &library : std::span(site.linked.files).subspan(1))
    for (const Definition &symbol : library->names.definitions())
      if (symbol.kind == NameKind::Symbol && onlySequences)
        offer(*library, symbol);
}

std::vector<Completion> blocksAt(const CompletionSite &site) {
  std::vector<Completion> blocks;
  for (const Definition *block : site.view.names.visibleAt(site.cursor.offset, NameKind::Block))
    if (const Token &label = site.outline().tokens[block->token]; label.range != site.cursor.word)
      blocks.push_back({Kind::Block, std::string(site.outline().text(label))});
  return blocks;
}

/// The values in scope in payload code, and how to give them their types.
class PayloadValues {
public:
  PayloadValues(CompletionSite &site, ProbeQuery &question) : file(site.linked.files.front()) {
    std::vector<const Definition *> visible =
        file->names.visibleAt(site.cursor.word.begin, NameKind::Value);
    for (const Definition *value : visible) {
      if (!fitsInList(site, file->names.bareName(value->token), visible.size(), values.size()))
        continue;
      const Statement &statement = file->outline().statements[value->statement];
      std::optional<std::size_t> probe;
      if (question.statements.size() < kMostProbes && writtenTypeOf(file->names, *value).empty() &&
          (!statement.regions.empty() || statement.range.size() < kLongestProbe)) {
        probe = question.statements.size();
        question.statements.push_back(
            probeOf(file->names, site.catalog, statement, statement.range.end));
      }
      values.emplace_back(value, probe);
    }
  }

  void addTo(std::vector<Completion> &items, const ProbeAnswer &answer) const {
    const Outline &outline = file->outline();
    for (auto [value, probe] : values) {
      std::vector<std::string> types{writtenTypeOf(file->names, *value)};
      if (probe && *probe < answer.statements.size())
        types = parsedTypesOf(file->names, *value, answer.statements[*probe]);
      std::string name(outline.text(outline.tokens[value->token]));
      std::string origin(outline.name(outline.statements[value->statement]));
      for (std::uint32_t index = 0; index < std::min<std::size_t>(value->count, kMostProbes);
           ++index)
        items.push_back(
            {Kind::Value, value->count == 1 ? name : name + "#" + std::to_string(index),
             index < types.size() ? types[index] : "",
             Markup().text(value->isArgument ? "Argument of " : "Result of ").code(origin)});
    }
  }

private:
  IndexedFilePtr file;
  std::vector<std::pair<const Definition *, std::optional<std::size_t>>> values;
};

void addPayloadValues(CompletionSite &site) {
  PayloadValues values(site, site.draft.question.emplace());
  site.draft.finish = [values](std::vector<Completion> &items, const ProbeAnswer &answer) {
    values.addTo(items, answer);
  };
}

/// For an op that MLIR cannot parse: the keywords of its format that are not there yet.
std::vector<Completion> keywordsOfFormat(const CompletionSite &site) {
  std::vector<Completion> keywords;
  if (!site.cursor.op || site.cursor.op->registered)
    return keywords;
  std::set<std::string_view> seen;
  for (TokenId id : site.cursor.typed)
    seen.insert(site.lexed.text(id));
  OpSyntax syntax = syntaxOf(*site.cursor.op);
  if (const OpSyntax::Piece *piece = pieceAt(site.outline(), site.cursor, syntax))
    if (const AttributeInfo *attribute = findNamed(site.cursor.op->attributes, piece->name))
      for (const std::string &keyword : attribute->keywords)
        keywords.push_back({Kind::Constant, keyword});
  for (const OpSyntax::Piece &piece : syntax.pieces)
    if (piece.kind == OpSyntax::Piece::Kind::Literal && llvm::isAlpha(piece.name.front()) &&
        seen.insert(piece.name).second)
      keywords.push_back({Kind::Keyword, piece.name});
  return keywords;
}

/// Between the tokens of a statement, only its op's parser knows what may come.
void addWhatTheParserExpects(CompletionSite &site) {
  CompletionDraft &draft = site.draft;
  ProbeQuery &question = draft.question.emplace();
  question.unfinished =
      probeOf(site.view.names, site.catalog, *site.cursor.statement, site.cursor.word.begin);
  std::optional<PayloadValues> values;
  std::vector<Completion> handles;
  if (site.cursor.wordKind == TokenKind::Other && site.cursor.inScript) {
    addHandles(site);
    handles = std::exchange(draft.items, {});
  } else if (site.cursor.wordKind == TokenKind::Other) {
    values.emplace(site, question);
  }
  addTrailingTypes(site);
  llvm::append_range(draft.items, keywordsOfFormat(site));

  std::vector<Completion> types = namesAfterSigil(site, '!');
  // The operands and results of a transform op have dialect types; all else mostly built-in ones.
  bool isHandle = site.cursor.inScript && site.lexed.kind(site.bracket()) != TokenKind::Less &&
                  site.lexed.kind(site.bracket()) != TokenKind::LBrace;
  types.insert(isHandle ? types.end() : types.begin(), builtinTypes().begin(),
               builtinTypes().end());
  std::vector<Completion> attributes = builtinAttributes();
  llvm::append_range(attributes, namesAfterSigil(site, '#'));
  draft.finish = [=, blocks = blocksAt(site)](std::vector<Completion> &items,
                                              const ProbeAnswer &answer) {
    if (answer.expected.value)
      llvm::append_range(items, handles);
    if (answer.expected.value && values)
      values->addTo(items, answer);
    std::set<std::string> seen;
    for (const std::string &token : answer.expected.tokens) {
      if (!seen.insert(token).second)
        continue;
      if (token == "^")
        llvm::append_range(items, blocks);
      else
        items.push_back({Kind::Keyword, token});
    }
    if (answer.expected.type)
      llvm::append_range(items, types);
    if (answer.expected.attribute)
      llvm::append_range(items, attributes);
  };
}

void complete(CompletionSite &site) {
  const Cursor &cursor = site.cursor;
  if (cursor.inComment)
    return;
  if (cursor.atOpName &&
      (cursor.wordKind == TokenKind::Word || cursor.wordKind == TokenKind::Other))
    return addOpNames(site);
  if (cursor.atOpName && cursor.wordKind == TokenKind::String)
    return addQuotedOpNames(site);
  if (addElementTypes(site))
    return;
  // Anything else that starts a statement is a new name.
  if (!cursor.statement || cursor.atOpName || addStringContents(site) || addDictionaryEntries(site))
    return;
  switch (cursor.wordKind) {
  case TokenKind::Value:
    if (std::optional<Mention> mention = site.view.names.mention(cursor.before + 1);
        cursor.statement->nameToken > cursor.before || (mention && mention->isDefinition()))
      return;
    return cursor.inScript ? addHandles(site) : addPayloadValues(site);
  case TokenKind::Symbol:
    if (std::optional<Mention> mention = site.view.names.mention(cursor.before + 1);
        mention && mention->isDefinition())
      return;
    return addSymbols(site);
  case TokenKind::Block:
    site.draft.items = blocksAt(site);
    return;
  case TokenKind::Bang:
  case TokenKind::Hash:
    site.draft.items = namesAfterSigil(site, cursor.wordKind == TokenKind::Bang ? '!' : '#');
    return;
  case TokenKind::Number:
    return;
  default:
    return addWhatTheParserExpects(site);
  }
}

/// Between tokens the line may end, but not between a name and its few choices, as in `failures(`.
void keepChoices(CompletionSite &site) {
  CompletionDraft &draft = site.draft;
  if (site.bracket() == kNoId || site.bracket() != site.cursor.before) {
    draft = {.replaced = draft.replaced};
    return;
  }
  auto isOpenEnded = [](const Completion &item) {
    return item.kind != Kind::Keyword && item.kind != Kind::Constant;
  };
  std::erase_if(draft.items, isOpenEnded);
  if (draft.finish)
    draft.finish = [isOpenEnded, finish = draft.finish](std::vector<Completion> &items,
                                                        const ProbeAnswer &answer) {
      finish(items, answer);
      if (std::ranges::any_of(items, isOpenEnded))
        items.clear();
    };
}

} // namespace

Markup textDocumentation(std::string_view words) {
  return words.empty() ? Markup() : Markup().text(words);
}

Markup markdownDocumentation(std::string_view lines) {
  return lines.empty() ? Markup() : Markup().markdown(lines);
}

bool fitsInList(CompletionSite &site, std::string_view name, std::size_t candidates,
                std::size_t listed) {
  constexpr std::size_t kMostValues = 1000;
  if (candidates <= kMostValues)
    return true;
  site.draft.incomplete = true;
  return listed < kMostValues && matchesQuery(name, llvm::StringRef(site.prefix()).ltrim('%'));
}

bool needsHandles(const Names &names, Offset offset) {
  return cursorAt(names, {}, offset).inScript;
}

CompletionDraft completeAt(const FileView &view, const LinkedFiles &linked, const Catalog &catalog,
                           Offset offset, bool isUnasked) {
  CompletionSite site{view, linked, catalog, cursorAt(view.names, catalog, offset),
                      TokenReader(view.outline())};
  site.draft.replaced = site.cursor.word;
  complete(site);
  if (isUnasked && site.cursor.wordKind == TokenKind::Other)
    keepChoices(site);
  return std::move(site.draft);
}

} // namespace tlsp
