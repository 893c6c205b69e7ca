#include "core/engines/builtin/UnreachedText.h"

namespace tlsp {
namespace {

/// The scripts that some statements may use. It goes by names alone, which errs on the safe side.
class Reach {
public:
  explicit Reach(const Program &program) {
    for (mlir::Operation *script : program.scripts)
      if (auto name = script->getAttrOfType<mlir::StringAttr>("sym_name"))
        unnamedSoFar[name].push_back(script);
  }

  void add(mlir::Operation *statement) {
    for (std::vector<mlir::Operation *> pending{statement}; !pending.empty();) {
      mlir::Operation *next = pending.back();
      pending.pop_back();
      next->walk([&](mlir::Operation *op) {
        op->getAttrDictionary().walk([&](mlir::SymbolRefAttr symbol) {
          for (mlir::Operation *script : std::exchange(unnamedSoFar[symbol.getLeafReference()], {}))
            if (reached.insert(script).second)
              pending.push_back(script);
        });
      });
    }
  }

  bool contains(mlir::Operation *script) const { return reached.contains(script); }

private:
  llvm::DenseMap<mlir::StringAttr, std::vector<mlir::Operation *>> unnamedSoFar;
  llvm::DenseSet<mlir::Operation *> reached;
};

} // namespace

bool isBlank(const SourceIndex &source, Span span) {
  return lex(source.file(span.file).text(), span.range).tokens.empty();
}

std::vector<UnreachedText> findUnreachedText(const Program &program, mlir::Operation *last) {
  const SourceIndex &source = program.source;
  Reach reach(program);
  for (mlir::Operation *statement = last; statement; statement = statement->getPrevNode())
    reach.add(statement);

  std::vector<UnreachedText> found;
  for (mlir::Operation *script : program.scripts) {
    Span span = source.statementSpan(script);
    if (last && script == last->getParentOp()) {
      if (!reach.contains(script))
        found.push_back(
            {{span.file, {source.statementSpan(last).range.end, span.range.end - 1}}, {}});
      continue;
    }
    if (reach.contains(script) || !source.isWritten(script))
      continue;
    UnreachedText *above = found.empty() ? nullptr : &found.back();
    if (above && !above->scripts.empty() && above->scripts.back()->getNextNode() == script &&
        above->span.file == span.file && above->span.range.end <= span.range.begin &&
        isBlank(source, {span.file, {above->span.range.end, span.range.begin}})) {
      above->span.range.end = span.range.end;
      above->scripts.push_back(script);
    } else {
      found.push_back({span, {script}});
    }
  }
  std::ranges::sort(found, {}, &UnreachedText::span);
  return found;
}

mlir::Operation *findFirstToReach(const Program &program, Span place) {
  const SourceIndex &source = program.source;
  mlir::Operation *entry = program.entries.front();
  auto holder = llvm::find_if(program.scripts, [&](mlir::Operation *script) {
    return source.statementSpan(script).contains(place);
  });
  if (holder == program.scripts.end())
    return nullptr;
  Reach reach(program);
  for (mlir::Operation &statement : entry->getRegion(0).getOps()) {
    if (*holder != entry)
      reach.add(&statement);
    if (*holder == entry ? place.range.begin <= source.statementSpan(&statement).range.end
                         : reach.contains(*holder))
      return &statement;
  }
  return nullptr;
}

} // namespace tlsp
