#include "core/query/SectionChecks.h"

#include "core/trace/Activity.h"

#include "llvm/Support/SaveAndRestore.h"

namespace tlsp {

void SectionChecks::explainProblems(StaticResult &result) {
  bool rejected = false;
  bool lacksSomething = !program.tolerated.empty() || program.unverified;
  for (const LoadProblem &problem : program.problems) {
    // What our MLIR makes of the text is nothing to a driver. Brackets must pair up for any.
    if (program.inputs.driver && problem.kind != LoadProblem::Kind::Limit &&
        !problem.breaksAnyParser)
      continue;

    for (const Rule *rule : allRules())
      if (rule->explainProblem && rule->explainProblem(log, problem))
        break;
    llvm::append_range(result.mlirDiagnostics, problem.upstream);
    rejected |= problem.kind != LoadProblem::Kind::Warning;
    lacksSomething |= problem.upstream.empty();
  }
  // `mlir-opt` does not get past text that it rejects.
  result.matchesUpstream = rejected && !lacksSomething && !program.inputs.driver;
}

StaticResult SectionChecks::analyseStatically() {
  llvm::SaveAndRestore phase(Activity::current().phase, Activity::Phase::Analysing);
  lifetimes = analyseLifetimes(program);
  StaticResult result{.hasScript = !program.scripts.empty(), .runnable = !obstacle};
  explainProblems(result);
  for (const Rule *rule : allRules())
    if (rule->checkScript && applies(*rule))
      rule->checkScript(log);
  certainErrors = log.certainErrors();

  result.run = obstacle.value_or(RunSummary{.reason = "only the static analysis was asked for"});
  if (!program.entries.empty())
    result.run.entry = program.source.nameSpan(program.entries.front());
  if (program.payloadIsSound)
    result.soundPayloadHasOps = program.hasPayload;
  StaticResult sent = result;
  if (withHandles)
    sent.handles = std::move(lifetimes.handles);
  job.send(std::move(sent));
  return result;
}

void SectionChecks::report(Finding finding) {
  mlir::Operation *at = nullptr;
  for (mlir::Operation *script : program.scripts)
    script->walk([&](mlir::Operation *op) {
      if (!at && program.source.isWritten(op) &&
          program.source.statementSpan(op).contains(finding.span))
        at = op;
    });
  bool isBroken = std::ranges::any_of(program.problems, &LoadProblem::breaksAnyParser);
  if (finding.upstream.empty() || !(log.hasError(at) || isBroken))
    log.report(at, std::move(finding));
}

std::vector<StepObserver *> SectionChecks::watchRun() {
  std::vector<StepObserver *> observers{&log};
  for (const Rule *rule : allRules())
    if (rule->watchRun && applies(*rule))
      observers.push_back(watchers.emplace_back(rule->watchRun(log)).get());
  log.beginRun();
  return observers;
}

bool SectionChecks::scriptEdited(const ScriptEdit &edit) {
  for (const std::unique_ptr<StepObserver> &watcher : watchers)
    for (Finding *finding : watcher->heldFindings())
      if (!carryOver(*finding, edit))
        return false;
  return log.redo([&] { analyseStatically(); }, edit);
}

} // namespace tlsp
