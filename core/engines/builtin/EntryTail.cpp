#include "core/engines/builtin/EntryTail.h"

#include "core/ir/ScriptOps.h"
#include "core/source/Assert.h"

namespace tlsp {
namespace {

/// The kinds of the ops after `last` that use a handle.
llvm::SmallVector<llvm::StringRef> laterUsers(mlir::Value handle, mlir::Operation *last) {
  llvm::SmallVector<llvm::StringRef> names;
  for (mlir::Operation *user : handle.getUsers())
    if (followsInBlock(user, last))
      names.push_back(writtenName(user));
  llvm::sort(names);
  return names;
}

bool problemsAreAfter(const Program &program, mlir::Operation *last) {
  return program.payloadProblem.empty() &&
         llvm::all_of(program.problems, [&](const LoadProblem &problem) {
           return problem.op && followsInBlock(problem.op, last);
         });
}

/// Pairs the handles up to `last` with the edited program's. Returns what `last` is there, or null.
mlir::Operation *pairHandles(const Program &program, mlir::Operation *last, const Program &edited,
                             std::vector<std::pair<mlir::Value, mlir::Value>> &pairs) {
  mlir::Block &body = *last->getBlock();
  if (edited.entries.size() != 1 || edited.entries.front()->getRegion(0).empty() ||
      edited.source.nameSpan(edited.entries.front()) !=
          program.source.nameSpan(last->getParentOp()))
    return nullptr;
  mlir::Block &editedBody = edited.entries.front()->getRegion(0).front();
  for (auto [old, fresh] : llvm::zip(body.getArguments(), editedBody.getArguments()))
    pairs.emplace_back(old, fresh);
  for (auto [old, fresh] : llvm::zip(body, editedBody)) {
    if (old.getName() != fresh.getName() ||
        program.source.statementSpan(&old) != edited.source.statementSpan(&fresh))
      return nullptr;
    for (auto [oldResult, freshResult] : llvm::zip(old.getResults(), fresh.getResults()))
      pairs.emplace_back(oldResult, freshResult);
    if (&old == last)
      return &fresh;
  }
  return nullptr;
}

} // namespace

bool followsInBlock(mlir::Operation *op, mlir::Operation *last) {
  mlir::Operation *statement = last->getBlock()->findAncestorOpInBlock(*op);
  return statement && last->isBeforeInBlock(statement);
}

bool replaceEntryTail(Program &program, mlir::Operation *last, Program &edited,
                      llvm::function_ref<bool(mlir::Value)> usesMayChange) {
  precondition(last->getNextNode() != nullptr, "the run has statements left");
  std::vector<std::pair<mlir::Value, mlir::Value>> pairs;
  mlir::Operation *editedLast = pairHandles(program, last, edited, pairs);
  if (!editedLast || editedLast->getNextNode() == &editedLast->getBlock()->back() ||
      !problemsAreAfter(program, last) || !problemsAreAfter(edited, editedLast))
    return false;
  for (auto [old, fresh] : pairs)
    if (laterUsers(old, last) != laterUsers(fresh, editedLast) && !usesMayChange(old))
      return false;

  // The interpreter's loop ends at the terminator that it saw first, so that op has to stay.
  mlir::Block &body = *last->getBlock();
  mlir::Block &editedBody = *editedLast->getBlock();
  mlir::Operation *terminator = &body.back();
  mlir::Operation *editedTerminator = &editedBody.back();
  for (auto [old, fresh] : pairs)
    fresh.replaceUsesWithIf(
        old, [&](mlir::OpOperand &use) { return followsInBlock(use.getOwner(), editedLast); });
  while (last->getNextNode() != terminator) {
    last->getNextNode()->walk([&](mlir::Operation *op) {
      program.blockers.erase(op);
      op->setOperands({});
    });
    last->getNextNode()->moveBefore(&editedBody.front());
  }
  while (editedLast->getNextNode() != editedTerminator)
    editedLast->getNextNode()->moveBefore(terminator);
  terminator->setOperands(editedTerminator->getOperands());
  terminator->setAttrs(editedTerminator->getAttrDictionary());
  terminator->setLoc(editedTerminator->getLoc());
  editedTerminator->setOperands({});

  program.source.absorb(edited.source);
  program.source.transfer(editedTerminator, terminator);
  mlir::Operation *editedEntry = edited.entries.front();
  program.source.add(last->getParentOp(), {edited.source.nameSpan(editedEntry),
                                           edited.source.statementSpan(editedEntry).range});
  program.blockers.insert(edited.blockers.begin(), edited.blockers.end());
  program.problems = edited.problems;
  for (LoadProblem &problem : program.problems)
    if (problem.op == editedTerminator)
      problem.op = terminator;
  program.tolerated = edited.tolerated;
  program.unverified = edited.unverified;
  return true;
}

} // namespace tlsp
