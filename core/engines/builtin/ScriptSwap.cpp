#include "core/engines/builtin/ScriptSwap.h"

#include "core/engines/builtin/Preparation.h"
#include "core/ir/ScriptOps.h"

#include <map>

namespace tlsp {
namespace {

/// The kinds of the ops after `last` that use a handle.
llvm::SmallVector<llvm::StringRef> laterUsers(mlir::Value handle, mlir::Operation *last) {
  llvm::SmallVector<llvm::StringRef> names;
  for (mlir::Operation *user : handle.getUsers())
    if (mlir::Operation *statement = last->getBlock()->findAncestorOpInBlock(*user);
        last->isBeforeInBlock(statement))
      names.push_back(writtenName(user));
  llvm::sort(names);
  return names;
}

class Swap {
public:
  Swap(Program &program, const Pause &pause, Program &edited, std::vector<TextMove> moves)
      : program(program), pause(pause), edited(edited), edit{std::move(moves)} {}

  std::optional<ScriptEdit> run(llvm::ArrayRef<UnreachedText> unreached) && {
    if (edited.entries.size() != 1 || findObstacle(edited, /*evenWithoutPayload=*/false))
      return std::nullopt;
    program.source.follow(edit.moves);
    for (mlir::Operation *script : edited.scripts)
      unpaired.emplace(edited.source.statementSpan(script), script);
    llvm::DenseSet<mlir::Operation *> replaced;
    for (const UnreachedText &text : unreached) {
      edit.replaced.push_back(text.span);
      replaced.insert_range(text.scripts);
      if (!text.scripts.empty() && !swapScripts(text))
        return std::nullopt;
    }
    for (mlir::Operation *script : program.scripts)
      if (!replaced.contains(script) && !keep(script))
        return std::nullopt;
    if (!unpaired.empty() || !hasFaultsOnlyAhead())
      return std::nullopt;
    adoptFacts();
    edit.isNew = [kept = std::move(kept)](mlir::Operation *op) { return !kept.contains(op); };
    return std::move(edit);
  }

private:
  bool swapScripts(const UnreachedText &text) {
    Span rest = text.span;
    for (const TextMove &move : edit.moves) {
      if (rest == Span{move.file, move.splice.range})
        rest.range = move.splice.inserted();
      else
        move(rest);
    }
    auto next = unpaired.lower_bound({rest.file, {rest.range.begin, rest.range.begin}});
    for (; next != unpaired.end() && rest.contains(next->first); next = unpaired.erase(next)) {
      Range statement = next->first.range;
      if (!isBlank(program.source, {rest.file, {rest.range.begin, statement.begin}}))
        return false;
      rest.range.begin = statement.end;
      next->second->moveBefore(text.scripts.front());
    }
    for (mlir::Operation *script : text.scripts)
      script->moveBefore(edited.module->getBody(), edited.module->getBody()->end());
    return isBlank(program.source, rest);
  }

  bool keep(mlir::Operation *script) {
    Span statement = program.source.statementSpan(script);
    auto twin = unpaired.extract(statement);
    if (!twin)
      return false;
    bool isEntry = script == program.entries.front();
    if (isEntry != (twin.mapped() == edited.entries.front()))
      return false;
    Span lastUsed = isEntry && pause.last ? program.source.statementSpan(pause.last) : statement;
    edit.renumbersLines |= llvm::any_of(edit.moves, [&](const TextMove &move) {
      return move.lines != 0 && move.file == lastUsed.file &&
             move.splice.range.begin < lastUsed.range.end;
    });
    return isEntry && pause.last ? pair(script, twin.mapped()) && swapTail(twin.mapped())
                                 : pairTrees(script, twin.mapped());
  }

  /// Equal text may still mean something else: linking renames symbols and merges annotations.
  bool pair(mlir::Operation *old, mlir::Operation *fresh) {
    twins[fresh] = old;
    kept.insert(old);
    return old->getName() == fresh->getName() &&
           old->getAttrDictionary() == fresh->getAttrDictionary() &&
           program.source.statementSpan(old) == edited.source.statementSpan(fresh);
  }

  bool pairTrees(mlir::Operation *old, mlir::Operation *fresh) {
    auto opsIn = [](mlir::Operation *root) {
      llvm::SmallVector<mlir::Operation *> ops;
      root->walk([&](mlir::Operation *op) { ops.push_back(op); });
      return ops;
    };
    return std::ranges::equal(opsIn(old), opsIn(fresh), std::bind_front(&Swap::pair, this));
  }

  bool swapTail(mlir::Operation *editedEntry) {
    mlir::Operation *last = pause.last;
    mlir::Block &body = *last->getBlock();
    mlir::Block &editedBody = editedEntry->getRegion(0).front();
    llvm::SmallVector<std::pair<mlir::Value, mlir::Value>> handles;
    for (auto [old, fresh] : llvm::zip(body.getArguments(), editedBody.getArguments()))
      handles.emplace_back(old, fresh);
    mlir::Operation *editedLast = nullptr;
    for (auto [old, fresh] : llvm::zip(body, editedBody)) {
      if (!pairTrees(&old, &fresh))
        return false;
      for (auto [oldResult, freshResult] : llvm::zip(old.getResults(), fresh.getResults()))
        handles.emplace_back(oldResult, freshResult);
      if (&old == last) {
        editedLast = &fresh;
        break;
      }
    }
    mlir::Operation *editedTerminator = &editedBody.back();
    if (!editedLast || editedLast->getNextNode() == editedTerminator)
      return false;
    for (auto [old, fresh] : handles)
      if (laterUsers(old, last) != laterUsers(fresh, editedLast) && !pause.isAsDefined(old))
        return false;

    for (auto [old, fresh] : handles)
      fresh.replaceUsesWithIf(
          old, [&](mlir::OpOperand &use) { return !twins.contains(use.getOwner()); });
    // The interpreter's loop ends at the terminator that it saw first, so that op has to stay.
    mlir::Operation *terminator = &body.back();
    while (last->getNextNode() != terminator) {
      last->getNextNode()->walk([](mlir::Operation *op) { op->setOperands({}); });
      last->getNextNode()->moveBefore(&editedBody.front());
    }
    while (editedLast->getNextNode() != editedTerminator)
      editedLast->getNextNode()->moveBefore(terminator);
    terminator->setOperands(editedTerminator->getOperands());
    terminator->setAttrs(editedTerminator->getAttrDictionary());
    terminator->setLoc(editedTerminator->getLoc());
    editedTerminator->setOperands({});
    twins[editedTerminator] = terminator;
    program.source.forget(terminator);
    edited.source.transfer(editedTerminator, terminator);
    return true;
  }

  mlir::Operation *inProgram(mlir::Operation *fresh) const { return twins.lookup_or(fresh, fresh); }

  /// A fault in what has run might have stopped the run, and one in the payload is not read again.
  bool hasFaultsOnlyAhead() const {
    auto isAhead = [&](mlir::Operation *op) { return op && !kept.contains(inProgram(op)); };
    return llvm::all_of(std::array{&program, &edited}, [&](const Program *version) {
      return std::ranges::all_of(version->problems, isAhead, &LoadProblem::op) &&
             llvm::all_of(llvm::make_first_range(version->blockers), isAhead);
    });
  }

  void adoptFacts() {
    program.source.absorb(edited.source);
    program.section = edited.section;
    program.entries = {inProgram(edited.entries.front())};
    program.scripts.clear();
    for (mlir::Operation *script : edited.scripts)
      program.scripts.push_back(inProgram(script));
    program.blockers.clear();
    for (const auto &[op, reason] : edited.blockers)
      program.blockers[inProgram(op)] = reason;
    program.problems = edited.problems;
    for (LoadProblem &problem : program.problems)
      problem.op = inProgram(problem.op);
    program.tolerated.clear();
    for (mlir::Operation *op : edited.tolerated)
      program.tolerated.insert(inProgram(op));
    program.brokenSequences = edited.brokenSequences;
    program.unfilled = edited.unfilled;
    program.unverified = edited.unverified;
  }

  Program &program;
  const Pause &pause;
  Program &edited;
  ScriptEdit edit;
  /// The scripts of `edited` that have no part yet.
  std::map<Span, mlir::Operation *> unpaired;
  /// From ops of `edited` to those that stay in their place.
  llvm::DenseMap<mlir::Operation *, mlir::Operation *> twins;
  /// The ops that the run may have used.
  llvm::DenseSet<mlir::Operation *> kept;
};

} // namespace

std::optional<ScriptEdit> swapUnreached(Program &program, const Pause &pause,
                                        llvm::ArrayRef<UnreachedText> unreached, Program &edited,
                                        std::vector<TextMove> moves) {
  return Swap(program, pause, edited, std::move(moves)).run(unreached);
}

} // namespace tlsp
