#include "core/ir/SourceIndex.h"

#include "core/ir/Excerpt.h"
#include "core/source/Spelling.h"
#include "core/syntax/TokenReader.h"

#include "mlir/IR/BuiltinAttributes.h"
#include "llvm/Support/Path.h"

namespace tlsp {

std::string SourceIndex::fileNameOf(Span span, Span from) const {
  return span.file == from.file ? "" : llvm::sys::path::filename(file(span.file).path()).str();
}

std::string SourceIndex::describeLine(Span span, Span from) const {
  return tlsp::describeLine(file(span.file).lineOf(span.range.begin), fileNameOf(span, from));
}

const SourceIndex::WrittenOp *SourceIndex::nearestWritten(mlir::Operation *op) const {
  for (; op; op = op->getParentOp())
    if (auto found = ops.find(op); found != ops.end())
      return &found->second;
  return nullptr;
}

Span SourceIndex::nameSpan(mlir::Operation *op) const {
  const WrittenOp *written = nearestWritten(op);
  return written ? written->name : span(op->getLoc()).value_or(Span{});
}

Span SourceIndex::statementSpan(mlir::Operation *op) const {
  const WrittenOp *written = nearestWritten(op);
  return written ? Span{written->name.file, written->statement} : nameSpan(op);
}

Span SourceIndex::findToken(mlir::Operation *op, std::string_view spelling) const {
  Span name = nameSpan(op);
  TokenReader tokens(file(name.file), statementSpan(op).range);
  for (TokenId id = 0; id < tokens.size(); ++id)
    if (tokens.text(id) == spelling)
      return {name.file, tokens.range(id)};
  return name;
}

std::string SourceIndex::name(mlir::Value value) const {
  auto found = values.find(value);
  if (found == values.end())
    return "an unnamed handle";
  std::string spelled(text(found->second.definition));
  if (found->second.indexInGroup >= 0)
    spelled += "#" + std::to_string(found->second.indexInGroup);
  return spelled;
}

Span SourceIndex::definitionSpan(mlir::Value value) const {
  if (auto found = values.find(value); found != values.end())
    return found->second.definition;
  mlir::Operation *definer = value.getDefiningOp();
  return nameSpan(definer ? definer : value.getParentBlock()->getParentOp());
}

Span SourceIndex::operandSpan(mlir::OpOperand &operand) const {
  mlir::Operation *op = operand.getOwner();
  Span result = nameSpan(op);
  auto found = values.find(operand.get());
  if (!isWritten(op) || found == values.end())
    return result;
  FileId id = result.file;
  std::string_view wanted = text(found->second.definition);
  std::string wantedIndex = "#" + std::to_string(std::max(found->second.indexInGroup, 0));
  // The nth operand with this value is its nth mention.
  auto earlier =
      llvm::count(op->getOperands().take_front(operand.getOperandNumber()), operand.get());

  // Operands come before regions, whose text can be long.
  Range searched{result.range.end, statementSpan(op).range.end};
  if (op->getNumRegions() > 0 && !op->getRegion(0).empty() && !op->getRegion(0).front().empty())
    if (auto first = ops.find(&op->getRegion(0).front().front()); first != ops.end())
      searched.end = std::max(searched.begin, first->second.statement.begin);
  TokenReader after(file(id), searched);
  for (TokenId at = 0; at < after.size(); ++at) {
    TokenId end = after.afterUse(at);
    if (after.text(at) != wanted || (end > at + 1 ? after.text(at + 1) : "#0") != wantedIndex)
      continue;
    result.range = after.range(at, end);
    if (earlier-- == 0)
      break;
  }
  return result;
}

Span SourceIndex::tokenAt(FileId id, Offset offset) const {
  constexpr Offset kLongestToken = 200;
  const SourceFile &source = file(id);
  Range line = source.lineRange(source.lineOf(offset));
  offset = std::min(offset, line.end);
  Offset limit = std::min(line.end, offset + kLongestToken);
  while (limit < line.end && (source.text()[limit] & 0xC0) == 0x80)
    ++limit;
  // Only the first token is wanted, and most are short.
  std::size_t start = source.slice({offset, limit}).find_first_not_of(" \t");
  if (start != std::string_view::npos && source.text()[offset + start] != '"')
    limit = static_cast<Offset>(std::min<std::size_t>(
        limit, offset + std::min(source.slice({offset, limit}).find(' ', start),
                                 std::size_t{kLongestToken})));
  std::vector<Token> ahead = lex(source.text(), {offset, limit}).tokens;
  if (!ahead.empty())
    return {id, ahead.front().range};
  // MLIR puts "expected ..." just after the last token of a line.
  Offset from = offset - std::min(offset - line.begin, kLongestToken);
  std::vector<Token> behind = lex(source.text(), {from, offset}).tokens;
  return {id, behind.empty() ? Range{offset, offset} : behind.back().range};
}

std::optional<Span> SourceIndex::span(mlir::Location location) const {
  std::optional<Span> result;
  location->walk([&](mlir::Location part) {
    if (auto found = pinned.find(part); found != pinned.end()) {
      result = found->second;
    } else if (auto position = llvm::dyn_cast<mlir::FileLineColLoc>(part)) {
      if (auto buffer = buffers.find(position.getFilename().getValue()); buffer != buffers.end()) {
        const Excerpt &excerpt = *buffer->second.excerpt;
        Offset at = excerpt.toSource(excerpt.offsetOf(position.getLine(), position.getColumn()));
        Span place{excerpt.file(), {at, at}};
        moveSpans(place, buffer->second.moves);
        result = tokenAt(place.file, place.range.begin);
      }
    }
    return result ? mlir::WalkResult::interrupt() : mlir::WalkResult::advance();
  });
  return result;
}

std::string SourceIndex::uniqueName(const std::string &stem) {
  // Counted for the process, so that the names of two loads do not clash.
  static std::size_t named = 0;
  return stem + "#" + std::to_string(++named);
}

std::string SourceIndex::add(std::shared_ptr<const Excerpt> excerpt) {
  // The first takes the file's own name, since some passes write locations into the payload.
  std::string name = file(excerpt->file()).path();
  // The parser would put a name of its own in the place of an empty one.
  if (name.empty())
    name = "untitled";
  if (buffers.contains(name))
    name = uniqueName(name);
  buffers[name] = {std::move(excerpt)};
  return name;
}

mlir::Location SourceIndex::locationFor(mlir::MLIRContext *context, Span span) {
  mlir::Location location =
      mlir::FileLineColLoc::get(context, pinnedName, span.file, span.range.begin);
  pinned[location] = span;
  return location;
}

void SourceIndex::transfer(mlir::Operation *from, mlir::Operation *to) {
  auto move = [](auto &map, auto old, auto fresh) {
    if (auto found = map.find(old); found != map.end()) {
      auto written = found->second;
      map.erase(found);
      map[fresh] = written;
    }
  };
  move(ops, from, to);
  for (auto [old, fresh] : llvm::zip(from->getResults(), to->getResults()))
    move(values, mlir::Value(old), mlir::Value(fresh));
}

void SourceIndex::follow(std::span<const TextMove> moves) {
  for (auto &[op, written] : ops) {
    Span statement{written.name.file, written.statement};
    moveSpans(statement, moves);
    written.statement = statement.range;
    moveSpans(written.name, moves);
  }
  for (auto &[value, written] : values)
    moveSpans(written.definition, moves);
  for (auto &[location, span] : pinned)
    moveSpans(span, moves);
  for (auto &buffer : buffers)
    llvm::append_range(buffer.second.moves, moves);
}

void SourceIndex::absorb(const SourceIndex &other) {
  for (const auto &[op, written] : other.ops)
    ops[op] = written;
  for (const auto &[value, written] : other.values)
    values[value] = written;
  for (const auto &[location, span] : other.pinned)
    pinned[location] = span;
  for (const auto &buffer : other.buffers)
    buffers.try_emplace(buffer.getKey(), buffer.getValue());
}

void SourceIndex::keepOnly(const llvm::DenseSet<mlir::Operation *> &alive) {
  for (auto entry = ops.begin(); entry != ops.end(); ++entry)
    if (!alive.contains(entry->first))
      ops.erase(entry);
}

} // namespace tlsp
