#include "core/engines/driver/PrintedIr.h"

#include "core/syntax/ScriptLayout.h"
#include "core/syntax/TokenReader.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/xxhash.h"

namespace tlsp {
namespace {

constexpr std::size_t kLongestText = 240;
constexpr std::size_t kMostTypes = 8;

bool startsLocation(const TokenReader &tokens, TokenId id) {
  return tokens.kind(id + 1) == TokenKind::LParen && tokens.text(id) == "loc";
}

/// The first place among these tokens that lies in one of our files.
std::optional<Span> sourceIn(const Invocation &invocation, const TokenReader &tokens, TokenId first,
                             TokenId end) {
  for (TokenId id = first; id + 4 < end; ++id) {
    unsigned line = 0;
    unsigned column = 0;
    if (tokens.kind(id) != TokenKind::String ||
        llvm::StringRef(tokens.text(id + 2)).getAsInteger(10, line) ||
        llvm::StringRef(tokens.text(id + 4)).getAsInteger(10, column))
      continue;
    if (std::optional<Span> span =
            invocation.spanOf(llvm::StringRef(tokens.text(id)).trim('"'), line, column))
      return span;
  }
  return std::nullopt;
}

/// Custom syntax may leave an op's dialect out.
PayloadId idOf(llvm::StringRef opName, std::optional<Span> source) {
  constexpr PayloadId kMask = (PayloadId{1} << 52U) - 1;
  if (!source)
    return 0;
  std::string key = llvm::formatv("{0} {1} {2}", opName.substr(opName.rfind('.') + 1), source->file,
                                  source->range.begin);
  return (llvm::xxh3_64bits(key) & kMask) + 1;
}

std::string shortened(std::string text) {
  if (text.size() > kLongestText)
    text = text.substr(0, text.rfind(' ', kLongestText)) + "…";
  return text;
}

/// The types of `(a, b)`, or the one type that starts at `first`.
std::vector<std::string> typesAt(const TokenReader &tokens, TokenId first, TokenId end) {
  if (tokens.kind(first) == TokenKind::LParen)
    end = tokens.closerOf(first++, end);
  std::vector<std::string> types;
  for (auto [begin, after] : tokens.splitAtCommas(first, end))
    if (begin < after && types.size() < kMostTypes)
      types.push_back(shortened(tokens.spell(begin, after)));
  return types;
}

PayloadItem readItem(const Invocation &invocation, llvm::StringRef line) {
  SourceFile file("", line.str());
  TokenReader tokens(file, {0, file.size()});
  TokenId name =
      tokens.kind(0) == TokenKind::Value ? std::min(tokens.skipResults(0), tokens.size()) : 0;
  auto find = [&](TokenId from, auto wanted) {
    return tokens.findOutsideBrackets(from, tokens.size(), wanted);
  };
  TokenId colon = find(name, [&](TokenId id) { return tokens.kind(id) == TokenKind::Colon; });
  TokenId arrow = find(colon, [&](TokenId id) { return tokens.kind(id) == TokenKind::Arrow; });
  TokenId location = find(arrow, [&](TokenId id) { return startsLocation(tokens, id); });

  PayloadItem item{.opName = llvm::StringRef(tokens.text(name)).trim('"').str(),
                   .source = sourceIn(invocation, tokens, location, tokens.size())};
  item.id = idOf(item.opName, item.source);
  if (arrow >= location)
    return item;
  item.text = shortened(tokens.spell(name, location));
  item.types = typesAt(tokens, arrow + 1, location);
  if (item.types.empty())
    item.types = typesAt(tokens, colon + 1, arrow);
  return item;
}

/// Copies printed IR without some parts, and keeps track of where its ops end up.
class PayloadReader {
public:
  PayloadReader(const Invocation &invocation, llvm::StringRef text, llvm::StringRef mark,
                bool keepsScripts)
      : invocation(invocation),
        outline(SourceFile("", text.str()), {0, static_cast<Offset>(text.size())}), tokens(outline),
        mark(mark), keepsScripts(keepsScripts) {}

  RenderedPayload read() && {
    for (StatementId id : outline.sections.front().statements)
      visit(outline.statements[id]);
    std::ranges::sort(cuts);
    std::vector<std::pair<Offset, Offset>> shifts{{0, 0}};
    for (Range cut : cuts) {
      if (cut.begin < shifts.back().first)
        continue;
      result.text += outline.file.slice({shifts.back().first, cut.begin});
      shifts.emplace_back(cut.end, shifts.back().second + cut.size());
    }
    result.text += outline.file.slice({shifts.back().first, outline.file.size()});
    auto moved = [&](Offset offset) {
      return offset - std::prev(std::ranges::upper_bound(shifts, offset, {},
                                                         &std::pair<Offset, Offset>::first))
                          ->second;
    };
    for (RenderedOp &op : result.ops)
      op.range = {moved(op.range.begin), moved(op.range.end)};
    return std::move(result);
  }

private:
  bool isHidden(const Statement &statement) const {
    if (statement.kind == Statement::Kind::Alias)
      return startsLocation(tokens, statement.firstToken + 2);
    if (outline.name(statement).starts_with("transform."))
      return !keepsScripts || llvm::any_of(outline.ownTokens(statement), [&](TokenId id) {
        return tokens.kind(id) == TokenKind::String &&
               llvm::StringRef(tokens.text(id)).contains(mark);
      });
    if (keepsScripts || !isModule(outline, statement) || statement.parent == kNoId ||
        statement.regions.empty())
      return false;
    const std::vector<StatementId> &children =
        outline.regions[statement.regions.front()].statements;
    return !children.empty() &&
           llvm::all_of(children, [&](StatementId id) { return isHidden(outline.statements[id]); });
  }

  void visit(const Statement &statement) {
    const SourceFile &file = outline.file;
    if (isHidden(statement)) {
      std::uint32_t lastLine = file.lineOf(statement.range.end);
      cuts.push_back({file.lineRange(file.lineOf(statement.range.begin)).begin,
                      std::min(file.lineRange(lastLine).end + 1, file.size())});
      return;
    }
    std::optional<Span> source;
    TokenId resume = 0;
    for (TokenId id : outline.ownTokens(statement)) {
      if (id < resume || id == 0 || !startsLocation(tokens, id))
        continue;
      resume = std::min(tokens.closerOf(id + 1, statement.endToken) + 1, statement.endToken);
      cuts.push_back({tokens.range(id - 1).end, tokens.range(resume - 1).end});
      source = sourceIn(invocation, tokens, id, resume);
    }
    if (statement.kind == Statement::Kind::Op && source)
      result.ops.push_back(
          {idOf(outline.name(statement), source), statement.range, kNoStep, source});
    for (RegionId region : statement.regions)
      for (StatementId id : outline.regions[region].statements)
        visit(outline.statements[id]);
  }

  const Invocation &invocation;
  Outline outline;
  TokenReader tokens;
  llvm::StringRef mark;
  bool keepsScripts;
  std::vector<Range> cuts;
  RenderedPayload result;
};

} // namespace

std::vector<PayloadItem> readItems(const Invocation &invocation, llvm::StringRef text) {
  std::vector<PayloadItem> items;
  for (llvm::StringRef line : llvm::split(text, '\n'))
    if (!line.trim().empty())
      items.push_back(readItem(invocation, line));
  return items;
}

std::vector<PayloadItem> readParameters(llvm::StringRef text, HandleKind kind) {
  SourceFile file("", text.str());
  TokenReader tokens(file, {0, file.size()});
  std::vector<PayloadItem> items;
  for (auto [first, end] : tokens.splitAtCommas(0, tokens.size())) {
    if (first == end)
      continue;
    std::string spelled = shortened(tokens.spell(first, end));
    PayloadItem &item = items.emplace_back(PayloadItem{.text = spelled});
    llvm::StringRef number = llvm::StringRef(spelled).split(" : ").first;
    if (double value = 0; kind == HandleKind::Value)
      item = {.text = "a value", .types = {spelled}};
    else if (!number.getAsDouble(value))
      item.number = number;
  }
  return items;
}

RenderedPayload readPayload(const Invocation &invocation, llvm::StringRef text,
                            llvm::StringRef mark, bool keepsScripts) {
  return PayloadReader(invocation, text, mark, keepsScripts).read();
}

} // namespace tlsp
