#include "core/query/MatcherRecorder.h"

#include "core/ir/ScriptOps.h"
#include "core/rules/run/MatcherTrial.h"
#include "core/rules/support/Scripts.h"
#include "core/rules/support/Wording.h"

namespace tlsp {

/// Each costs a few bytes, and a line of a report.
constexpr std::size_t kMostAttempts = 1000000;

static bool liesInScript(mlir::Operation *op) {
  for (; op; op = op->getParentOp())
    if (isScriptOp(op))
      return true;
  return false;
}

static std::string typesOf(mlir::Operation *op) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  llvm::interleaveComma(op->getNumResults() > 0 ? mlir::TypeRange(op->getResults())
                                                : mlir::TypeRange(op->getOperands()),
                        stream);
  return text;
}

bool MatcherRecorder::stopsRun(mlir::Operation *op) const {
  return llvm::any_of(program.problems, [&](const LoadProblem &problem) {
    return problem.op == op && problem.kind != LoadProblem::Kind::Warning;
  });
}

void MatcherRecorder::afterStep(const RunningStep &step, const StepResult &outcome) {
  progress.afterStep(program.source, step, outcome, /*wordsComplaint=*/true);
  open.erase(step.id);
}

MatcherRecorder::OpenTable &MatcherRecorder::tableOf(const RunningStep &step) {
  auto [entry, isNew] = open.try_emplace(step.id);
  if (!isNew)
    return entry->second;
  const SourceIndex &source = program.source;
  entry->second.index = result.tables.size();
  MatcherTable &table = result.tables.emplace_back();
  table.opName = displayName(step.op);
  table.nameSpan = source.nameSpan(step.op);
  for (mlir::SymbolRefAttr reference : matchersOf(step.op)) {
    mlir::Operation *matcher = mlir::SymbolTable::lookupNearestSymbolFrom(step.op, reference);
    std::string name = reference.getLeafReference().str();
    entry->second.matchers.push_back(matcher);
    table.matchers.push_back({name, source.findToken(step.op, "@" + name),
                              source.findToken(matcher ? matcher : step.op, "@" + name)});
  }
  return entry->second;
}

void MatcherRecorder::triedMatcher(const RunningStep &step, mlir::Operation *matcher,
                                   mlir::Operation *candidate, mlir::Operation *rejectedBy) {
  MatcherProgress::Attempt ended = progress.endAttempt(matcher, candidate);
  // A search inside a matcher is one of that matcher's predicates.
  if (step.matcher || !candidate || liesInScript(candidate))
    return;
  if (++attempts > kMostAttempts) {
    result.obstacle = "only the first " + std::to_string(kMostAttempts) + " attempts are listed";
    return;
  }
  OpenTable &state = tableOf(step);
  MatcherTable &table = result.tables[state.index];
  auto position =
      static_cast<std::uint32_t>(llvm::find(state.matchers, matcher) - state.matchers.begin());
  if (position == state.matchers.size())
    return;
  if (position == 0 || table.candidates.empty())
    table.candidates.push_back({candidate->getName().getStringRef().str(),
                                typesOf(candidate),
                                program.source.span(candidate->getLoc()),
                                {}});
  std::vector<MatcherAttempt> &tried = table.candidates.back().attempts;
  MatcherAttempt &attempt =
      tried.emplace_back(MatcherAttempt{position, {}, ended.passed, ended.isRightKind});
  if (rejectedBy) {
    auto [entry, isNew] = state.rejections.try_emplace(
        {program.source.nameSpan(rejectedBy), displayName(rejectedBy), std::move(ended.complaint)},
        table.rejections.size());
    if (isNew)
      table.rejections.push_back(entry->first);
    attempt.rejection = entry->second;
    return;
  }
  for (std::uint32_t later = position + 1; later < state.matchers.size(); ++later)
    if (state.matchers[later] && isForKindOf(state.matchers[later], candidate) &&
        wouldAccept(step, state.matchers[later], candidate))
      tried.push_back({later, {}});
}

} // namespace tlsp
