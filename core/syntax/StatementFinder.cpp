#include "core/syntax/StatementFinder.h"

#include "core/syntax/TokenShapes.h"

#include <algorithm>
#include <set>
#include <utility>

namespace tlsp {
namespace {

/// Braces that an earlier pass found to have no partner.
using LoneBraces = std::set<TokenId>;

/// One pass over the tokens. It keeps its own stack, so nesting cannot overflow the real one.
class Pass {
public:
  Pass(Outline &outline, const std::vector<Range> &rulers, const LoneBraces &lone,
       EarlierOutline *earlier)
      : outline(outline), shapes(outline), rulers(rulers), lone(lone), earlier(earlier),
        ruler(rulers.begin()) {}

  /// Returns the first closing brace that closed nothing, or kNoId.
  TokenId run() {
    outline.statements.clear();
    constexpr std::size_t kTokensPerStatement = 8;
    outline.statements.reserve(outline.tokens.size() / kTokensPerStatement);
    outline.regions.clear();
    levels.emplace_back();
    for (at = 0; at < outline.tokens.size(); ++at) {
      passRulers();
      while (endsLoneRegion())
        closeRegion(false);
      take();
    }
    while (levels.size() > 1)
      closeRegion(false);
    endStatement();
    outline.depth = static_cast<std::uint32_t>(level().deepest);
    outline.deepestToken = level().deepestToken;
    return strayBrace;
  }

private:
  /// The top level or an open region, with the statement being read in it.
  struct Level {
    RegionId region = kNoId;
    StatementId statement = kNoId;
    std::vector<TokenId> brackets;
    bool sawColon = false;

    /// That of the first op to start a line.
    std::optional<unsigned> bodyIndent;
    std::size_t deepest = 0;
    TokenId deepestToken = 0;
  };

  const Token &token() const { return outline.tokens[at]; }
  Level &level() { return levels.back(); }
  Statement &statement() { return outline.statements[level().statement]; }
  bool inScript() { return level().region != kNoId && outline.regions[level().region].inScript; }
  unsigned indentOf(StatementId id) const {
    return outline.tokens[outline.statements[id].firstToken].indent;
  }

  void passRulers() {
    afterRuler = false;
    for (; ruler != rulers.end() && ruler->begin < token().range.begin; ++ruler)
      afterRuler = true;
  }

  TokenId firstLoneFrom(TokenId id) const {
    auto found = lone.lower_bound(id);
    return found == lone.end() ? kNoId : *found;
  }

  /// A region that lacks its closing brace ends where the indentation returns to its owner's.
  bool endsLoneRegion() {
    if (level().region == kNoId || !token().firstOnLine)
      return false;
    const Region &region = outline.regions[level().region];
    if (!lone.contains(region.firstToken))
      return false;
    unsigned ownerIndent = indentOf(region.owner);
    if (token().kind == TokenKind::RBrace)
      return token().indent < ownerIndent;
    if (afterRuler && token().indent == 0)
      return true;
    // A body written flush with its owner gives no hint.
    bool flush = level().bodyIndent ? *level().bodyIndent <= ownerIndent
                                    : outline.name(outline.statements[region.owner]) == "module";
    return token().kind != TokenKind::Block &&
           (flush ? token().indent < ownerIndent : token().indent <= ownerIndent);
  }

  bool closesRegion() {
    if (level().region == kNoId || lone.contains(at))
      return false;
    if (level().statement == kNoId)
      return true;
    bool inBraces = std::ranges::any_of(
        level().brackets, [&](TokenId open) { return shapes.kind(open) == TokenKind::LBrace; });
    // Attributes that were left open do not get the brace that lines up with the region's owner.
    return !inBraces || (token().firstOnLine && token().indent < indentOf(level().statement) &&
                         token().indent <= indentOf(outline.regions[level().region].owner) &&
                         (at + 1 == outline.tokens.size() || outline.tokens[at + 1].firstOnLine) &&
                         shapes.kind(at + 1) != TokenKind::Colon && !continuesList(at + 1));
  }

  bool continuesList(TokenId id) const {
    TokenKind kind = shapes.kind(id);
    return kind == TokenKind::Comma || kind == TokenKind::Greater || kind == TokenKind::RParen ||
           kind == TokenKind::RSquare || kind == TokenKind::Arrow ||
           (kind == TokenKind::Word && !shapes.isOpName(id));
  }

  bool startsStatement() {
    if (level().statement == kNoId)
      return true;
    const Statement &current = statement();
    bool inBrackets = !level().brackets.empty();
    if (current.kind == Statement::Kind::Metadata || token().kind == TokenKind::Metadata ||
        lone.contains(current.firstToken) ||
        (token().kind == TokenKind::RBrace && lone.contains(at)))
      return true;
    if (inBrackets)
      return token().firstOnLine && shapes.isOpStart(at) && !isUnitAttribute();
    if (afterRuler && level().region == kNoId)
      return true;
    TokenKind before = shapes.kind(at - 1);
    if (current.kind == Statement::Kind::Label && before == TokenKind::Colon)
      return true;
    if (at == current.nameToken)
      return false;
    if (token().firstOnLine)
      return startsStatementOnNewLine();
    if (TokenKind kind = token().kind;
        kind != TokenKind::Word && kind != TokenKind::Value && kind != TokenKind::String)
      return false;
    if (before == TokenKind::Comma || before == TokenKind::Equal || at == current.nameToken + 1 ||
        (current.nameToken != kNoId && at < current.nameToken))
      return shapes.text(at).starts_with("transform.") && at == current.nameToken + 1;
    return shapes.isOpStart(at) && before != TokenKind::Less && before != TokenKind::Other &&
           (token().kind != TokenKind::Word || level().sawColon ||
            shapes.text(at).starts_with("transform."));
  }

  bool isUnitAttribute() {
    return shapes.kind(level().brackets.back()) == TokenKind::LBrace &&
           shapes.kind(at + 1) == TokenKind::RBrace && shapes.text(at) != "transform.yield";
  }

  bool startsStatementOnNewLine() {
    const Statement &current = statement();
    if (current.nameToken != kNoId && at < current.nameToken)
      return false;
    if (shapes.isOpStart(at) || shapes.isBareOpName(at))
      return true;
    TokenKind before = shapes.kind(at - 1);
    bool unfinished = before == TokenKind::Comma || before == TokenKind::Equal ||
                      before == TokenKind::Colon || before == TokenKind::Arrow;
    if (token().kind == TokenKind::Block)
      return !unfinished && at != current.nameToken + 1 ? true : isLabel();
    if (level().region == kNoId && shapes.isAliasStart(at))
      return true;
    if (unfinished)
      return false;
    if (shapes.skipResults(at) != kNoId)
      return shapes.kind(shapes.skipResults(at)) != TokenKind::Value || looksFinished();
    // Perhaps the start of a line that is being typed.
    return (token().kind == TokenKind::Word || token().kind == TokenKind::Value) &&
           token().indent <= indentOf(level().statement) && looksFinished();
  }

  bool isLabel() const {
    return shapes.kind(at + 1) == TokenKind::Colon ||
           (shapes.kind(at + 1) == TokenKind::LParen && shapes.kind(at - 1) != TokenKind::Comma);
  }

  bool looksFinished() {
    std::string_view name = outline.name(statement());
    bool isBare = inScript() && name.find('.') == std::string_view::npos;
    if (!name.starts_with("transform.") && !isBare)
      return statement().nameToken == kNoId;
    // These go on after their type.
    std::string_view word = shapes.text(at);
    if (word == "attributes" || word == "failures" || word == "to" || word == "with" ||
        word == "loc" || word == "into")
      return false;
    return isBare || level().sawColon || name == "transform.yield" ||
           (shapes.kind(at - 1) == TokenKind::RBrace && !statement().regions.empty());
  }

  void beginStatement() {
    endStatement();
    Statement fresh;
    fresh.firstToken = at;
    fresh.parent = level().region;
    TokenKind kind = token().kind;
    if (kind == TokenKind::Metadata) {
      fresh.kind = Statement::Kind::Metadata;
    } else if (kind == TokenKind::Block || (level().region == kNoId && shapes.isAliasStart(at))) {
      fresh.kind = kind == TokenKind::Block ? Statement::Kind::Label : Statement::Kind::Alias;
      fresh.nameToken = at;
    } else {
      fresh.nameToken = findOpName();
      if (token().firstOnLine && !level().bodyIndent)
        level().bodyIndent = token().indent;
    }
    level().statement = static_cast<StatementId>(outline.statements.size());
    if (level().region != kNoId)
      outline.regions[level().region].statements.push_back(level().statement);
    outline.statements.push_back(std::move(fresh));
  }

  TokenId findOpName() const {
    TokenId name = token().kind == TokenKind::Value ? shapes.skipResults(at) : at;
    if (shapes.kind(name) != TokenKind::Word && shapes.kind(name) != TokenKind::String)
      return kNoId;
    // A list of results may go on over lines, or be a half-typed line above the next statement.
    for (TokenId id = at + 1; id <= name; ++id) {
      if (!outline.tokens[id].firstOnLine || outline.tokens[id].indent > token().indent)
        continue;
      if (shapes.countResultTypes(name) == shapes.countResults(id, name))
        return kNoId;
    }
    return name;
  }

  void endStatement() {
    if (level().statement == kNoId)
      return;
    Statement &done = statement();
    done.endToken = at;
    done.range = {outline.tokens[done.firstToken].range.begin, outline.tokens[at - 1].range.end};
    if (done.nameToken >= at)
      done.nameToken = kNoId;
    if (!level().brackets.empty())
      done.openBracket = level().brackets.front();
    depth -= level().brackets.size();
    level().brackets.clear();
    level().statement = kNoId;
    level().sawColon = false;
  }

  void openRegion() {
    auto id = static_cast<RegionId>(outline.regions.size());
    outline.regions.push_back({{}, at, at, false, level().statement, {}});
    statement().regions.push_back(id);
    outline.regions.back().inScript =
        inScript() || outline.name(statement()).starts_with("transform.");
    levels.emplace_back().region = id;
    deepen();
    std::optional<Region> known =
        earlier ? earlier->copyContents(id, firstLoneFrom(at)) : std::nullopt;
    if (!known)
      return;
    outline.regions[id].statements = std::move(known->statements);
    reach(depth - 1 + known->depth, known->deepestToken);
    at = known->endToken - 1;
    passRulers();
    closeRegion(true);
  }

  void closeRegion(bool closed) {
    endStatement();
    Region &region = outline.regions[level().region];
    region.closed = closed;
    region.endToken = closed ? at + 1 : at;
    region.range = {outline.tokens[region.firstToken].range.begin,
                    outline.tokens[region.endToken - 1].range.end};
    region.balanced = closed && afterLastStray <= region.firstToken &&
                      firstLoneFrom(region.firstToken) >= region.endToken;
    std::size_t deepest = level().deepest;
    region.depth = static_cast<std::uint32_t>(deepest - --depth);
    region.deepestToken = level().deepestToken;
    levels.pop_back();
    reach(deepest, region.deepestToken);
    if (!closed)
      endStatement();
  }

  void deepen() { reach(++depth, at); }

  void reach(std::size_t reached, TokenId token) {
    if (reached > level().deepest) {
      level().deepest = reached;
      level().deepestToken = token;
    }
  }

  /// Closes the nearest open bracket of this kind, with those left open inside it.
  bool closeBracket(TokenKind opener) {
    std::vector<TokenId> &open = level().brackets;
    constexpr std::size_t kSearched = 8;
    for (std::size_t count = 1; count <= std::min(open.size(), kSearched); ++count) {
      if (shapes.kind(open[open.size() - count]) == opener) {
        open.resize(open.size() - count);
        depth -= count;
        return true;
      }
    }
    return false;
  }

  bool opensRegion() {
    const Statement &current = statement();
    const std::vector<TokenId> &open = level().brackets;
    if (current.kind != Statement::Kind::Op)
      return false;
    if (shapes.kind(current.nameToken) != TokenKind::String)
      return shapes.opensRegion(at, outline.name(current), !open.empty());
    // The generic form lists its regions in parentheses; any other braces hold attributes.
    return open.size() == 1 && shapes.kind(open.front()) == TokenKind::LParen &&
           shapes.kind(open.front() + 1) == TokenKind::LBrace;
  }

  void take() {
    TokenKind kind = token().kind;
    if (kind == TokenKind::RBrace && closesRegion())
      return closeRegion(true);
    if (startsStatement())
      beginStatement();
    bool nested = !level().brackets.empty();
    if (kind == TokenKind::LBrace && opensRegion()) {
      openRegion();
    } else if (kind == TokenKind::LBrace || kind == TokenKind::LParen ||
               kind == TokenKind::LSquare) {
      level().brackets.push_back(at);
      deepen();
    } else if (kind == TokenKind::RParen || kind == TokenKind::RSquare) {
      closeBracket(kind == TokenKind::RParen ? TokenKind::LParen : TokenKind::LSquare);
    } else if (kind == TokenKind::RBrace) {
      if (!closeBracket(TokenKind::LBrace) && !lone.contains(at)) {
        strayBrace = std::min(strayBrace, at);
        afterLastStray = at + 1;
      }
    } else if (kind == TokenKind::Colon && !nested && statement().nameToken < at) {
      level().sawColon = true;
    }
  }

  Outline &outline;
  TokenShapes shapes;
  const std::vector<Range> &rulers;
  const LoneBraces &lone;
  EarlierOutline *earlier;
  std::vector<Range>::const_iterator ruler;
  std::vector<Level> levels;
  TokenId at = 0;
  TokenId strayBrace = kNoId;
  TokenId afterLastStray = 0;
  std::size_t depth = 0;
  bool afterRuler = false;
};

/// How far right of its owner a region's closing brace stands, if it starts a line.
int closerShift(const Outline &outline, const Region &region) {
  if (!region.closed)
    return 0;
  const Token &closer = outline.tokens[region.endToken - 1];
  const Token &owner = outline.tokens[outline.statements[region.owner].firstToken];
  return closer.firstOnLine ? closer.indent - owner.indent : 0;
}

/// A missing brace makes each enclosing region take its parent's, which stands too far left.
/// Follows those from `region` down to the one that lacks its own.
TokenId findUnclosed(const Outline &outline, const Region *region) {
  for (const Region *inner = region; inner;) {
    region = std::exchange(inner, nullptr);
    for (StatementId id : region->statements)
      for (RegionId child : outline.statements[id].regions)
        if (closerShift(outline, outline.regions[child]) < 0 &&
            (!inner || closerShift(outline, outline.regions[child]) < closerShift(outline, *inner)))
          inner = &outline.regions[child];
  }
  return region->firstToken;
}

/// An extra brace closes a region early, and stands too far right for it.
TokenId findExtra(const Outline &outline, TokenId stray) {
  auto last = std::ranges::find_if(
      outline.regions.rbegin(), outline.regions.rend(), [&](const Region &region) {
        return region.endToken <= stray && outline.statements[region.owner].parent == kNoId &&
               closerShift(outline, region) > 0;
      });
  if (last == outline.regions.rend())
    return stray;
  TokenId extra = last->endToken - 1;
  for (auto inner = last.base(); inner != outline.regions.end(); ++inner)
    if (inner->endToken <= extra && closerShift(outline, *inner) > 0)
      extra = inner->endToken - 1;
  return extra;
}

} // namespace

void findStatements(Outline &outline, const std::vector<Range> &rulers, EarlierOutline *earlier) {
  // Each pass blames one more brace. The bound keeps hopeless text linear.
  constexpr int kMostPasses = 8;
  LoneBraces lone;
  for (int pass = 0; pass < kMostPasses; ++pass) {
    TokenId stray = Pass(outline, rulers, lone, earlier).run();
    auto open = std::ranges::find_if(
        outline.regions.rbegin(), outline.regions.rend(),
        [&](const Region &region) { return !region.closed && !lone.contains(region.firstToken); });
    if (open != outline.regions.rend())
      lone.insert(findUnclosed(outline, &*open));
    else if (stray != kNoId)
      lone.insert(findExtra(outline, stray));
    else
      return;
  }
}

} // namespace tlsp
