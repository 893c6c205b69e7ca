#include "core/ir/Activity.h"
#include "core/ir/ScriptOps.h"
#include "core/lifetime/Lifetimes.h"
#include "core/query/FindingLog.h"
#include "core/query/ProjectOps.h"
#include "core/run/Preparation.h"
#include "core/run/Run.h"
#include "core/run/Summaries.h"

#include "llvm/Support/BuryPointer.h"

namespace tlsp {
namespace {

/// Finds the step after which the payload is invalid for good. Steps may pass through invalid IR.
class BlameFinder final : public StepObserver {
public:
  explicit BlameFinder(const Program &program) : program(program) {}

  void afterStep(const RunningStep &step, const StepResult &) override {
    if (step.matcher || runsItsBody(step.op))
      return;
    if (verifyPayload(program).empty())
      culprit.reset();
    else if (!culprit)
      culprit = program.source.nameSpan(step.op);
  }

  std::optional<Span> culprit;

private:
  const Program &program;
};

std::vector<NameCount> countPayload(const PayloadTable &table) {
  NameTally tally;
  table.root()->walk([&](mlir::Operation *op) {
    if (table.find(op))
      tally.add(op->getName());
  });
  return tally.sorted();
}

class SectionAnalyser {
public:
  SectionAnalyser(JobContext &job, const AnalyseQuery &query)
      : job(job), query(query),
        program(*loadProgram(job.context, job.inputs, query.range, query.soundPayload).release()),
        lifetimes(analyse(program)), log(job, program, lifetimes) {}

  void run(const std::optional<Finding> &aboutSettings) {
    if (aboutSettings)
      log.report(nullptr, *aboutSettings);
    checkStatically();
    report.summary.reason = whyNotRunnable(program);
    if (!program.entries.empty())
      report.summary.entry = program.source.nameSpan(program.entries.front());
    bool runnable = report.summary.reason.empty();
    job.send(
        StaticResult{!program.scripts.empty(), runnable,
                     query.trace ? lifetimes.handles : std::vector<HandleFacts>(),
                     program.payloadIsSound ? std::optional(program.hasPayload) : std::nullopt});
    if (runnable)
      report.summary.reason = "the script was not run";
    job.send(report);
    if (runnable && query.run) {
      runScriptWithRules();
      job.send(report);
    }
  }

private:
  static Lifetimes analyse(const Program &program) {
    Activity::current().phase = Activity::Phase::Analysing;
    return analyseLifetimes(program);
  }

  void checkStatically() {
    bool rejected = false;
    bool lacksSomething = !program.tolerated.empty() || program.unverified;
    for (const LoadProblem &problem : program.problems) {
      for (const Rule *rule : allRules())
        if (rule->explainProblem && rule->explainProblem(log, problem))
          break;
      llvm::append_range(report.mlirDiagnostics, problem.upstream);
      rejected |= problem.kind != LoadProblem::Kind::Warning;
      lacksSomething |= problem.upstream.empty();
    }
    // `mlir-opt` does not get past text that it rejects.
    report.matchesUpstream = rejected && !lacksSomething;
    for (const Rule *rule : allRules())
      if (rule->checkScript)
        rule->checkScript(log);
  }

  void runScriptWithRules() {
    job.startRunClock();
    llvm::Expected<mlir::Operation *> root = preparePayload(program);
    if (!root) {
      report.summary.reason = llvm::toString(root.takeError());
      return;
    }
    job.takeOutput();

    std::vector<std::unique_ptr<StepObserver>> watchers;
    RunOptions options{.base = stepBase(query.section), .observers = {&log}};
    for (const Rule *rule : allRules())
      if (rule->watchRun)
        options.observers.push_back(watchers.emplace_back(rule->watchRun(log)).get());
    options.hasError = [errors = log.certainErrors()](mlir::Operation *op) {
      return errors.contains(op);
    };
    options.takeOutput = [&] {
      JobContext::Output output = job.takeOutput();
      return output.out + output.error;
    };
    if (query.trace)
      options.onStep = [&](Step step) { job.send(std::move(step)); };

    PayloadTable table(program.payload());
    std::vector<NameCount> before = query.trace ? countPayload(table) : std::vector<NameCount>();
    RunResult result = runScript(program, *root, table, options);
    job.stopRunClock();
    report.summary = std::move(result.summary);
    report.summary.payloadBefore = std::move(before);
    report.matchesUpstream |= program.isWhole() && !result.cutShort;
    llvm::append_range(report.mlirDiagnostics, result.diagnostics);
    if (report.summary.status == RunStatus::Applied)
      checkPayload(options);
    for (StepObserver *observer : options.observers)
      observer->afterRun(report.summary);
  }

  void checkPayload(const RunOptions &options) {
    std::vector<MlirDiagnostic> errors = verifyPayload(program);
    if (errors.empty())
      return;
    mlir::Operation *culprit = findCulprit();
    llvm::append_range(report.mlirDiagnostics, errors);
    report.summary.status = RunStatus::Failed;
    report.summary.stoppedAt = program.source.nameSpan(culprit);
    report.summary.reason = displayName(culprit) + " on " +
                            program.source.describeLine(*report.summary.stoppedAt, {}) +
                            " left the payload invalid: " + errors.front().message;
    for (StepObserver *observer : options.observers)
      observer->brokePayload(culprit, errors);
  }

  /// Verifying after every step is too dear for every run, so it takes a second one.
  mlir::Operation *findCulprit() {
    std::unique_ptr<Program> again = loadProgram(job.context, job.inputs, query.range);
    BlameFinder finder(*again);
    if (llvm::Expected<mlir::Operation *> root = preparePayload(*again)) {
      PayloadTable table(again->payload());
      runScript(*again, *root, table, {.observers = {&finder}});
    } else {
      llvm::consumeError(root.takeError());
    }
    mlir::Operation *culprit = program.entries.front();
    for (mlir::Operation *script : program.scripts)
      script->walk([&](mlir::Operation *op) {
        if (program.source.isWritten(op) && program.source.nameSpan(op) == finder.culprit)
          culprit = op;
      });
    // Destroying invalid IR can crash, and the process is about to end.
    llvm::BuryPointer(std::move(again));
    return culprit;
  }

  JobContext &job;
  const AnalyseQuery &query;
  /// Never destroyed: the process is about to end, and a large payload is slow to take apart.
  const Program &program;
  Lifetimes lifetimes;
  FindingLog log;
  RunNews report;
};

} // namespace

std::monostate answer(JobContext &job, const AnalyseQuery &query) {
  std::optional<Finding> unreadable = learnProjectOps(job);
  SectionAnalyser(job, query).run(query.section == 0 ? unreadable : std::nullopt);
  return {};
}

} // namespace tlsp
