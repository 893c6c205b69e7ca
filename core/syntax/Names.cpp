#include "core/syntax/Names.h"

#include "core/syntax/Declarations.h"
#include "core/syntax/TokenReader.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"

#include <algorithm>

namespace tlsp {
namespace {

/// Whether the token is the `#1` of `%loops#1`.
bool isGroupIndex(const Outline &outline, TokenId id) {
  TokenReader reader(outline);
  return reader.kind(id - 1) == TokenKind::Value && reader.afterUse(id - 1) > id;
}

} // namespace

/// One pass over the tokens, with its own stack so that nesting cannot overflow the real one.
class Names::Resolver {
public:
  explicit Resolver(Names &names) : names(names), outline(*names.source), lexed(outline) {}

  void run() {
    recordSymbols();
    for (const Section &section : outline.sections) {
      visible.clear();
      forward.clear();
      scopes.assign(1, {});
      declareHoisted(section.statements);
      for (StatementId id : section.statements)
        walk(id);
    }
    for (TokenId id = 0; id < names.targets.size(); ++id)
      if (DefinitionId target = names.targets[id];
          target != kNoId && names.defined[target].token != id)
        names.defined[target].uses.push_back(id);
  }

private:
  /// A name with its sigil.
  using Key = std::pair<char, llvm::StringRef>;

  struct Scope {
    RegionId region = kNoId;
    std::vector<Key> introduced;
  };

  /// A statement that is being read.
  struct Frame {
    StatementId statement = 0;
    TokenId next = 0;
    std::vector<TokenId> arguments = {};
    std::size_t nextArgument = 0;
    std::size_t nextRegion = 0;
    bool inRegion = false;
    std::size_t nextChild = 0;
    /// Values before the next region that nothing above defines.
    std::vector<TokenId> unresolved = {};
  };

  Key keyOf(TokenId id) const {
    char sigil = lexed.text(id).front();
    return {sigil == '"' ? '@' : sigil, names.bareName(id)};
  }

  DefinitionId record(Definition definition) {
    auto id = static_cast<DefinitionId>(names.defined.size());
    names.targets[definition.token] = id;
    names.defined.push_back(std::move(definition));
    return id;
  }

  DefinitionId introduce(Definition definition) {
    Key key = keyOf(definition.token);
    definition.scope = scopes.back().region;
    DefinitionId id = record(std::move(definition));
    visible[key].push_back(id);
    scopes.back().introduced.push_back(key);
    return id;
  }

  /// Takes the uses of a name that wait for a definition and lie at or after `from`.
  void resolveForward(Key key, TokenId from, DefinitionId id) {
    auto waiting = forward.find(key);
    if (waiting == forward.end())
      return;
    for (auto &uses = waiting->second; !uses.empty() && uses.back() >= from; uses.pop_back())
      if (names.targets[uses.back()] == kNoId)
        names.targets[uses.back()] = id;
  }

  void introduceValue(Definition definition) {
    Key key = keyOf(definition.token);
    RegionId region = scopes.back().region;
    resolveForward(key, region == kNoId ? 0 : outline.regions[region].firstToken,
                   introduce(std::move(definition)));
  }

  /// Blocks, aliases and symbols are visible above their definitions too.
  void declareHoisted(const std::vector<StatementId> &statements) {
    for (StatementId id : statements) {
      const Statement &statement = outline.statements[id];
      if (statement.kind == Statement::Kind::Label)
        introduce({NameKind::Block, statement.nameToken, id});
      else if (statement.kind == Statement::Kind::Alias)
        introduce({NameKind::Alias, statement.nameToken, id});
      else if (DefinitionId symbol = names.symbols[id]; symbol != kNoId)
        showSymbol(symbol);
    }
  }

  void showSymbol(DefinitionId id) {
    Key key = keyOf(names.defined[id].token);
    auto &stack = visible[key];
    if (!stack.empty() && names.defined[stack.back()].scope == names.defined[id].scope)
      return;
    stack.push_back(id);
    scopes.back().introduced.push_back(key);
  }

  /// Comes first, since `@outer::@inner` reaches into regions that lie further down.
  void recordSymbols() {
    for (StatementId id = 0; id < outline.statements.size(); ++id) {
      const Statement &statement = outline.statements[id];
      TokenId token = findDefinedSymbol(outline, statement);
      if (token == kNoId)
        continue;
      names.symbols[id] = record({NameKind::Symbol, token, id, statement.parent});
      if (statement.parent != kNoId)
        members.try_emplace({outline.regions[statement.parent].owner, names.bareName(token)},
                            names.symbols[id]);
    }
  }

  DefinitionId lookUp(TokenId id) const {
    auto found = visible.find(keyOf(id));
    return found == visible.end() || found->second.empty() ? kNoId : found->second.back();
  }

  DefinitionId lookUpSymbol(TokenId id) const {
    if (lexed.kind(id - 1) != TokenKind::Colon || lexed.kind(id - 2) != TokenKind::Colon ||
        lexed.kind(id - 3) != TokenKind::Symbol)
      return lookUp(id);
    DefinitionId outer = names.targets[id - 3];
    if (outer == kNoId)
      return kNoId;
    auto found = members.find({names.defined[outer].statement, names.bareName(id)});
    return found == members.end() ? kNoId : found->second;
  }

  /// Where the result names of a statement end.
  TokenId endOfResults(const Statement &statement) const {
    if (statement.kind != Statement::Kind::Op)
      return statement.firstToken;
    TokenId end = lexed.skipResults(statement.firstToken);
    return end == kNoId || end > statement.endToken ? statement.firstToken : end;
  }

  void use(Frame &frame, TokenId id) {
    TokenKind kind = lexed.kind(id);
    if (names.targets[id] != kNoId || isGroupIndex(outline, id))
      return;
    if (kind == TokenKind::Symbol) {
      names.targets[id] = lookUpSymbol(id);
    } else if (kind == TokenKind::Block || kind == TokenKind::Hash || kind == TokenKind::Bang) {
      names.targets[id] = lookUp(id);
    } else if (kind == TokenKind::Value && id >= endOfResultNames &&
               !std::ranges::binary_search(frame.arguments, id)) {
      names.targets[id] = lookUp(id);
      if (names.targets[id] == kNoId) {
        forward[keyOf(id)].push_back(id);
        frame.unresolved.push_back(id);
      }
    }
  }

  Definition nextArgument(Frame &frame) {
    auto position = static_cast<std::uint32_t>(frame.nextArgument++);
    return {NameKind::Value, frame.arguments[position], frame.statement, kNoId, true, position};
  }

  void enterRegion(Frame &frame, RegionId id) {
    const Region &region = outline.regions[id];
    scopes.push_back({id, {}});
    declareHoisted(region.statements);
    while (frame.nextArgument < frame.arguments.size() &&
           frame.arguments[frame.nextArgument] < region.firstToken)
      introduceValue(nextArgument(frame));
    frame.inRegion = true;
    frame.nextChild = 0;
  }

  /// In a syntax that we do not know, a name that only the header and the body share is an
  /// argument.
  void adoptArguments(Frame &frame, const Region &region) {
    const Statement &statement = outline.statements[frame.statement];
    if (lexed.kind(statement.nameToken) != TokenKind::Word ||
        outline.name(statement).starts_with("transform."))
      return;
    for (TokenId id : frame.unresolved)
      if (const auto &uses = forward[keyOf(id)]; !uses.empty() && uses.back() > region.firstToken)
        introduceValue({NameKind::Value, id, frame.statement, kNoId, true});
  }

  void leaveRegion(Frame &frame, const Region &region) {
    adoptArguments(frame, region);
    for (Key key : scopes.back().introduced)
      visible[key].pop_back();
    scopes.pop_back();
    frame.unresolved.clear();
    frame.inRegion = false;
    ++frame.nextRegion;
    frame.next = region.closed ? region.endToken - 1 : region.endToken;
  }

  Frame begin(StatementId id) {
    const Statement &statement = outline.statements[id];
    const Definition *symbol = names.symbolOf(id);
    endOfResultNames = endOfResults(statement);
    return {id, statement.firstToken,
            findDeclaredArguments(outline, statement, symbol ? symbol->token : kNoId)};
  }

  /// Results are defined after the regions, which may use the same names.
  void finish(Frame &frame) {
    const Statement &statement = outline.statements[frame.statement];
    while (frame.nextArgument < frame.arguments.size()) {
      if (statement.kind == Statement::Kind::Label)
        introduceValue(nextArgument(frame));
      else
        record(nextArgument(frame));
    }
    std::uint32_t position = 0;
    for (TokenId id = statement.firstToken, end = endOfResults(statement); id < end; ++id) {
      if (lexed.kind(id) != TokenKind::Value)
        continue;
      std::uint32_t count = lexed.groupSize(id);
      introduceValue({NameKind::Value, id, frame.statement, kNoId, false, position, count});
      position += count;
    }
  }

  void walk(StatementId top) {
    std::vector<Frame> frames{begin(top)};
    while (!frames.empty()) {
      Frame &frame = frames.back();
      const Statement &statement = outline.statements[frame.statement];
      bool regionLeft = frame.nextRegion < statement.regions.size();
      RegionId regionId = regionLeft ? statement.regions[frame.nextRegion] : kNoId;
      if (frame.inRegion) {
        const Region &region = outline.regions[regionId];
        if (frame.nextChild < region.statements.size())
          frames.push_back(begin(region.statements[frame.nextChild++]));
        else
          leaveRegion(frame, region);
        continue;
      }
      TokenId end = regionLeft ? outline.regions[regionId].firstToken + 1 : statement.endToken;
      for (; frame.next < end; ++frame.next) {
        names.owners[frame.next] = frame.statement;
        use(frame, frame.next);
      }
      if (regionLeft) {
        enterRegion(frame, regionId);
      } else {
        finish(frame);
        frames.pop_back();
      }
    }
  }

  Names &names;
  const Outline &outline;
  TokenReader lexed;
  std::vector<Scope> scopes;
  /// The definitions of each name, innermost last.
  llvm::DenseMap<Key, llvm::SmallVector<DefinitionId, 1>> visible;
  /// Uses of values that are not defined yet, in text order.
  llvm::DenseMap<Key, llvm::SmallVector<TokenId, 1>> forward;
  /// The symbols directly inside each statement.
  llvm::DenseMap<std::pair<StatementId, llvm::StringRef>, DefinitionId> members;
  /// Of the statement that was begun last.
  TokenId endOfResultNames = 0;
};

Names::Names(const Outline &outline)
    : source(&outline), targets(outline.tokens.size(), kNoId), owners(outline.tokens.size(), 0),
      symbols(outline.statements.size(), kNoId) {
  Resolver(*this).run();
}

std::optional<Mention> Names::mention(TokenId token) const {
  if (isGroupIndex(*source, token))
    --token;
  Mention found{NameKind::Value, token};
  if (targets[token] != kNoId) {
    found.definition = &defined[targets[token]];
    found.kind = found.definition->kind;
  } else if (source->tokens[token].kind == TokenKind::Symbol) {
    found.kind = NameKind::Symbol;
  } else if (source->tokens[token].kind == TokenKind::Block) {
    found.kind = NameKind::Block;
  } else if (source->tokens[token].kind != TokenKind::Value) {
    return std::nullopt;
  }
  if (isGroupIndex(*source, token + 1))
    llvm::StringRef(bareName(token + 1)).getAsInteger(10, found.indexInGroup);
  return found;
}

std::optional<Mention> Names::mentionAt(Offset offset) const {
  std::optional<TokenId> token = source->tokenAt(offset);
  if (!token)
    return std::nullopt;
  std::optional<Mention> found = mention(*token);
  if (!found && *token > 0 && source->tokens[*token - 1].range.end == offset)
    return mention(*token - 1);
  return found;
}

const Definition *Names::symbolOf(StatementId statement) const {
  return symbols[statement] == kNoId ? nullptr : &defined[symbols[statement]];
}

RegionId Names::regionAt(Offset offset) const {
  auto after = std::ranges::lower_bound(source->tokens, offset, {},
                                        [](const Token &token) { return token.range.begin; });
  if (after == source->tokens.begin())
    return kNoId;
  auto before = static_cast<TokenId>(after - source->tokens.begin() - 1);
  const Statement &statement = source->statements[owners[before]];
  for (RegionId id : statement.regions)
    if (source->regions[id].firstToken == before)
      return id;
  return statement.parent;
}

std::vector<const Definition *> Names::visibleAt(Offset offset, NameKind kind) const {
  auto isIsolated = [&](StatementId owner) {
    return symbolOf(owner) || source->name(source->statements[owner]) == "transform.alternatives";
  };
  // How far out each enclosing region lies. The top level is last, if it can be seen.
  llvm::DenseMap<std::uint64_t, std::size_t> distances;
  for (RegionId id = regionAt(offset);; id = source->statements[source->regions[id].owner].parent) {
    distances.try_emplace(id, distances.size());
    if (id == kNoId || kind == NameKind::Block ||
        (kind == NameKind::Value && isIsolated(source->regions[id].owner)))
      break;
  }
  Range section = source->sections[source->sectionAt(offset)].range;
  auto isAbove = [&](const Definition &value) {
    const Statement &statement = source->statements[value.statement];
    return value.isArgument ? value.scope != kNoId && source->tokens[value.token].range.end < offset
                            : statement.range.end < offset;
  };
  std::vector<const Definition *> found;
  for (const Definition &definition : defined)
    if (definition.kind == kind && distances.contains(definition.scope) &&
        section.contains(source->tokens[definition.token].range) &&
        (kind != NameKind::Value || isAbove(definition)))
      found.push_back(&definition);
  std::ranges::sort(found, {}, [&](const Definition *definition) {
    return std::pair(distances.lookup(definition->scope),
                     kind == NameKind::Value ? ~definition->token : definition->token);
  });
  llvm::DenseSet<llvm::StringRef> seen;
  std::erase_if(found, [&](const Definition *definition) {
    return !seen.insert(source->text(source->tokens[definition->token])).second;
  });
  return found;
}

Range Names::bareRange(TokenId token) const {
  Range range = source->tokens[token].range;
  if (source->tokens[token].kind != TokenKind::String)
    ++range.begin;
  if (range.size() >= 2 && source->file.text()[range.begin] == '"')
    return {range.begin + 1, range.end - 1};
  return range;
}

} // namespace tlsp
