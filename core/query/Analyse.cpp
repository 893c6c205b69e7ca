#include "core/ir/Activity.h"
#include "core/ir/EntryTail.h"
#include "core/ir/ScriptOps.h"
#include "core/lifetime/Lifetimes.h"
#include "core/query/Blame.h"
#include "core/query/FindingLog.h"
#include "core/query/ProjectOps.h"
#include "core/query/Renderer.h"
#include "core/run/Preparation.h"
#include "core/run/Summaries.h"

#include "llvm/Support/SaveAndRestore.h"

#include <chrono>

namespace tlsp {
namespace {

using Clock = std::chrono::steady_clock;

std::vector<NameCount> countPayload(const PayloadTable &table) {
  NameTally tally;
  table.root()->walk([&](mlir::Operation *op) {
    if (table.find(op))
      tally.add(op->getName());
  });
  return tally.sorted();
}

/// Programs are never destroyed: the process is about to end, and a payload is slow to take apart.
Program &load(JobContext &job, Range section, const std::optional<SoundPayload> &sound) {
  return *loadProgram(job.context, job.inputs, section, sound).release();
}

class SectionAnalyser {
public:
  SectionAnalyser(JobContext &job, const AnalyseQuery &query)
      : job(job), query(query), program(load(job, query.range, query.soundPayload)),
        log(job, program, lifetimes) {}

  void run(const std::optional<Finding> &aboutSettings) {
    if (aboutSettings)
      log.report(nullptr, *aboutSettings);
    if (analyseStatically() && query.run) {
      runScriptWithRules();
      job.send(report);
    }
  }

private:
  /// Returns whether a run can start.
  bool analyseStatically() {
    llvm::SaveAndRestore phase(Activity::current().phase, Activity::Phase::Analysing);
    lifetimes = analyseLifetimes(program);
    report = {};
    explainProblems();
    for (const Rule *rule : allRules())
      if (rule->checkScript)
        rule->checkScript(log);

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
    options.hasError = [errors = log.certainErrors()](mlir::Operation *op) {
      return errors.contains(op);
    };
    return runnable;
  }

  void explainProblems() {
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
    options.base = stepBase(query.section);
    options.observers = {&log};
    for (const Rule *rule : allRules())
      if (rule->watchRun)
        options.observers.push_back(watchers.emplace_back(rule->watchRun(log)).get());
    options.takeOutput = [&] {
      JobContext::Output output = job.takeOutput();
      printed += output.out;
      return output.out + output.error;
    };
    if (query.trace)
      options.onStep = [&](Step step) {
        if (options.onPause)
          stepsSent.push_back(step);
        job.send(std::move(step));
      };
    PayloadTable table(program.payload());
    PayloadPrinter printer(program, table);
    if (job.checkpointPlan() && program.entries.size() == 1)
      options.onPause = [&](const Pause &pause) { considerCheckpoint(pause, table, printer); };
    log.beginRun();

    std::vector<NameCount> before = query.trace ? countPayload(table) : std::vector<NameCount>();
    RunResult result = runScript(program, *root, table, options);
    job.stopRunClock();
    if (renderer)
      job.answerWith(renderer->finish(std::move(result.summary), std::move(printed)));
    report.summary = std::move(result.summary);
    report.summary.payloadBefore = std::move(before);
    report.matchesUpstream |= program.isWhole() && !result.cutShort;
    llvm::append_range(report.mlirDiagnostics, result.diagnostics);
    if (report.summary.status == RunStatus::Applied)
      checkPayload();
    for (StepObserver *observer : options.observers)
      observer->afterRun(report.summary);
  }

  void checkPayload() {
    std::vector<MlirDiagnostic> errors = verifyPayload(program);
    if (errors.empty())
      return;
    mlir::Operation *culprit = findWhatBrokePayload(program, query.range);
    llvm::append_range(report.mlirDiagnostics, errors);
    report.summary.status = RunStatus::Failed;
    report.summary.stoppedAt = program.source.nameSpan(culprit);
    report.summary.reason = displayName(culprit) + " on " +
                            program.source.describeLine(*report.summary.stoppedAt, {}) +
                            " left the payload invalid: " + errors.front().message;
    for (StepObserver *observer : options.observers)
      observer->brokePayload(culprit, errors);
  }

  // Checkpoints.

  Range tailAfter(mlir::Operation *last) const {
    return {program.source.statementSpan(last).range.end,
            program.source.statementSpan(last->getParentOp()).range.end - 1};
  }

  /// Leaves one before the statement that is being edited, and one before the last.
  void considerCheckpoint(const Pause &pause, PayloadTable &table, PayloadPrinter &printer) {
    constexpr std::chrono::milliseconds kWorthSaving(5);
    mlir::Operation *next = pause.last->getNextNode();
    Range tail = tailAfter(pause.last);
    std::optional<Offset> focus = job.checkpointPlan()->focus;
    bool isDue =
        next->getNextNode() == &next->getBlock()->back() ||
        (focus &&
         Range{tail.begin + 1, program.source.statementSpan(next).range.end}.touches(*focus));
    if (renderer || !isDue || program.source.nameSpan(next).file != kMainFile ||
        Clock::now() - lastSaved < kWorthSaving)
      return;
    std::optional<Query> asked =
        job.leaveCheckpoint({tail, pause.lastStep}, [&] { printer.print(RenderStyle::Editor); });
    lastSaved = Clock::now();
    if (asked)
      job.decideResume(resume(pause, table, printer, *asked));
  }

  /// In a job that was forked from the checkpoint. Returns whether going on gives what a fresh
  /// start would.
  bool resume(const Pause &pause, PayloadTable &table, PayloadPrinter &printer,
              const Query &asked) {
    const auto *render = std::get_if<RenderQuery>(&asked);
    Range oldTail = tailAfter(pause.last);
    Offset afterTail = query.range.end - oldTail.end;
    query.range = render ? render->range : std::get<AnalyseQuery>(asked).range;
    Program &edited = load(job, query.range, job.checkpointPlan()->payload);
    Activity::current().phase = Activity::Phase::Running;
    if (!replaceEntryTail(program, pause.last, edited, pause.isAsDefined) ||
        query.range.end - tailAfter(pause.last).end != afterTail)
      return false;
    mlir::Operation *entry = pause.last->getParentOp();
    table.noteScript(entry);
    Activity::current().frames.front().statement = program.source.statementSpan(entry);
    if (render) {
      renderer.emplace(program, printer, *render).watch(options);
      return true;
    }
    for (const Step &step : stepsSent)
      job.send(step);
    return log.redo([&] { analyseStatically(); }, pause.last, oldTail);
  }

  JobContext &job;
  AnalyseQuery query;
  Clock::time_point lastSaved = Clock::now();
  Program &program;
  Lifetimes lifetimes;
  FindingLog log;
  RunNews report;
  RunOptions options;

  // What a job that starts from a checkpoint has to tell again.
  std::vector<Step> stepsSent;
  std::string printed;
  /// Set if such a job was asked for a rendering.
  std::optional<Renderer> renderer;
};

} // namespace

std::monostate answer(JobContext &job, const AnalyseQuery &query) {
  std::optional<Finding> unreadable = learnProjectOps(job);
  SectionAnalyser(job, query).run(query.section == 0 ? unreadable : std::nullopt);
  return {};
}

} // namespace tlsp
