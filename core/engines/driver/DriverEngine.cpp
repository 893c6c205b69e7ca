#include "core/engines/driver/DriverEngine.h"

#include "core/engines/driver/PrintedIr.h"
#include "core/engines/driver/Replay.h"
#include "core/engines/driver/Verdict.h"
#include "core/findings/RuleIds.h"
#include "core/ir/ScriptOps.h"

namespace tlsp {
namespace {

/// A run with probes, and what they showed.
struct ProbedRun {
  ProbedRun(DriverHost &host, Program &program, const RunRequest &request,
            const ProbeRequest &wanted, DriverCall call)
      : probes(program, wanted),
        invocation(host, program, request.payloadSection, std::move(call), probes.insertions),
        executions(program.source, probes, invocation, request.base) {}

  Instrumentation probes;
  Invocation invocation;
  Executions executions;
};

DriverCall callWith(std::vector<std::string> arguments,
                    std::initializer_list<const char *> flags = {}) {
  llvm::append_range(arguments, flags);
  llvm::append_values(arguments, "--mlir-disable-threading", "--mlir-print-op-on-diagnostic=false");
  return {std::move(arguments)};
}

RunSummary summaryOf(const Finding &finding) {
  bool isOurs = finding.rule == rule::kBadSettings;
  return {.status = isOurs ? RunStatus::Unavailable : RunStatus::Failed,
          .reason = finding.message,
          .stoppedAt = isOurs ? std::nullopt : std::optional(finding.span),
          .obstacle = isOurs ? Obstacle::Driver : Obstacle::None};
}

/// One request, which may take several starts of the driver.
class DriverRun {
public:
  DriverRun(EngineHost &host, DriverHost &driver, DriverFacts &facts, Program &program,
            const RunRequest &request)
      : host(host), driver(driver), facts(facts), program(program), request(request),
        command(*program.inputs.driver) {}

  RunResult check(RunChecks &checks) {
    ProbeRequest wanted{facts.lacksDebugOps ? ProbeLevel::OpHandles : ProbeLevel::All};
    std::unique_ptr<ProbedRun> run = trace(wanted);
    if (run->executions.entries.empty() &&
        run->invocation.output.end == DriverOutput::End::Exited) {
      // The fault may lie with the text, or with a probe.
      if (!plain().output.succeeded())
        return reject(plain(), checks);
      if (run->invocation.output.succeeded())
        return giveUp(describeIdleDriver(program, driver), checks);
      while (run->executions.entries.empty() && wanted.level != ProbeLevel::Markers) {
        facts.lacksDebugOps |=
            llvm::StringRef(run->invocation.output.error).contains("'transform.debug.");
        wanted.level = static_cast<ProbeLevel>(static_cast<int>(wanted.level) + 1);
        run = trace(wanted);
      }
      if (run->executions.entries.empty())
        return withoutTrace(
            "it refuses `transform.print` with `skip_regions`, as LLVM before 19 does", checks);
    }
    const DriverOutput &output = run->invocation.output;
    if (run->executions.entries.empty())
      return reject(run->invocation, checks);
    // A script that lies in its payload can match its own probes.
    if (output.end == DriverOutput::End::Exited && output.code != 0 && !program.inputs.payload &&
        plain().output.succeeded())
      return withoutTrace("the script fails only with the probes in it, which it may match",
                          checks);
    return report(*run, checks);
  }

  RunResult render(const RenderRequest &wanted) {
    if (wanted.style == RenderStyle::MlirOpt && wanted.step == kNoStep)
      return renderPlain();
    ProbeRequest probes{.level = ProbeLevel::Markers, .asFile = wanted.style == RenderStyle::File};
    for (mlir::Operation *script : program.scripts)
      script->walk([&](mlir::Operation *op) {
        bool isEntry =
            op == script && (program.entries.empty() || llvm::is_contained(program.entries, op));
        if ((isEntry && (wanted.step == kNoStep || wanted.withOriginal)) ||
            (program.source.isWritten(op) && program.source.nameSpan(op) == wanted.stepName))
          probes.printAround.push_back(op);
      });
    DriverCall call = probes.asFile ? probedCall({}) : probedCall({"--mlir-print-debuginfo"});
    if (wanted.style == RenderStyle::Editor)
      elideLargeConstants(call);
    ProbedRun run(driver, program, request, probes, call);
    const std::vector<StepExecution *> &entries = run.executions.entries;
    if (entries.empty())
      return {.run = run.invocation.output.succeeded()
                         ? summaryOf(describeIdleDriver(program, driver))
                         : summaryOf(describeRejection(program, run.invocation, driver).front()),
              .step = wanted.step};
    const StepExecution *step =
        wanted.step == kNoStep ? entries.back() : run.executions.find(wanted.step);
    if (!step || !llvm::is_contained(probes.printAround, step->op))
      return {.run = {.reason = "the run has no such step"}, .step = wanted.step};

    auto read = [&](llvm::StringRef text) {
      return readPayload(run.invocation, text, run.probes.mark, /*keepsScripts=*/false);
    };
    RunResult result{
        .run = summarise(run, findEnd(run)), .step = wanted.step, .after = read(step->after)};
    if (wanted.step != kNoStep && step->finished)
      result.run = {RunStatus::Applied, "", result.run.entry};
    if (wanted.withOriginal)
      result.original = read(entries.front()->before);
    if (wanted.withBefore)
      result.before = read((wanted.step == kNoStep ? entries.front() : step)->before);
    return result;
  }

private:
  const Invocation &plain() {
    if (!plainRun)
      plainRun.emplace(driver, program, request.payloadSection, callWith(command.arguments));
    return *plainRun;
  }

  DriverCall probedCall(std::initializer_list<const char *> flags) const {
    DriverCall call = callWith(command.arguments, flags);
    call.unbuffered = facts.buffersOutput;
    return call;
  }

  /// The flag may be given only once.
  static void elideLargeConstants(DriverCall &call) {
    const std::string flag = "-mlir-elide-elementsattrs-if-larger";
    if (llvm::none_of(call.arguments, [&](llvm::StringRef given) { return given.contains(flag); }))
      call.arguments.push_back("-" + flag + "=" + std::to_string(kMostShownElements));
  }

  /// The generic form gives the exact types of any op.
  std::unique_ptr<ProbedRun> trace(const ProbeRequest &wanted) {
    auto run = std::make_unique<ProbedRun>(
        driver, program, request, wanted,
        probedCall({"--mlir-print-debuginfo", "--mlir-print-op-generic"}));
    DriverOutput::End end = run->invocation.output.end;
    if (facts.buffersOutput ||
        (end != DriverOutput::End::Crashed && end != DriverOutput::End::OutOfTime) ||
        !isBeforeLlvm20(driver))
      return run;
    facts.buffersOutput = true;
    return trace(wanted);
  }

  RunResult renderPlain() {
    const Invocation &invocation = plain();
    if (!invocation.output.succeeded())
      return {.run = summaryOf(describeRejection(program, invocation, driver).front()),
              .output = invocation.withOwnPaths(invocation.output.out)};
    return {.run = {RunStatus::Applied}, .after = {invocation.withOwnPaths(invocation.output.out)}};
  }

  RunResult giveUp(Finding finding, RunChecks &checks) {
    RunResult result{summaryOf(finding)};
    checks.report(std::move(finding));
    return result;
  }

  RunResult reject(const Invocation &invocation, RunChecks &checks) {
    std::vector<Finding> findings = describeRejection(program, invocation, driver);
    RunResult result{summaryOf(findings.front()), invocation.diagnostics};
    for (Finding &finding : findings)
      checks.report(std::move(finding));
    return result;
  }

  RunResult withoutTrace(const std::string &why, RunChecks &checks) {
    checks.report({rule::kDriverError, Severity::Info, startOfScript(program),
                   command.name + " applies the script, but its steps cannot be shown: " + why});
    return {{.status = RunStatus::Applied, .entry = startOfScript(program)}};
  }

  /// The step that the first error points into, else the innermost that did not merely say no.
  RunEnd findEnd(const ProbedRun &run) const {
    const DriverOutput &output = run.invocation.output;
    const std::vector<StepExecution *> &running = run.executions.unfinished;
    if (output.succeeded() || running.empty())
      return {};
    if (output.end != DriverOutput::End::Exited)
      return {running.back(), true, deathIn(run, running.back()->op).message};
    const std::vector<MlirDiagnostic> &said = run.invocation.diagnostics;
    auto error = std::ranges::find(said, MlirDiagnostic::Kind::Error, &MlirDiagnostic::kind);
    RunEnd end{.message = error == said.end() ? "the driver gives no reason" : error->message};
    for (const StepExecution *step : running) {
      if (step->id == kNoStep)
        break;
      end.culprit = step;
      if (error != said.end() && error->span == program.source.nameSpan(step->op))
        break;
    }
    return end;
  }

  Finding deathIn(const ProbedRun &run, mlir::Operation *op) const {
    return describeDeath(program, run.invocation.output,
                         displayName(op) + ", in " + command.name + ",",
                         program.source.nameSpan(op));
  }

  RunSummary summarise(const ProbedRun &run, const RunEnd &end) const {
    RunSummary summary{RunStatus::Applied, "",
                       program.source.nameSpan(run.executions.entries.front()->op)};
    for (const StepExecution *entry : run.executions.entries)
      summary.microseconds += entry->microseconds;
    if (run.invocation.output.succeeded())
      return summary;
    summary.status = RunStatus::Failed;
    if (!end.culprit) {
      summary.reason = describeRejection(program, run.invocation, driver).front().message;
      return summary;
    }
    mlir::Operation *op = end.culprit->op;
    summary.stoppedAt = program.source.nameSpan(op);
    summary.reason =
        end.died ? end.message
                 : displayName(op) + " failed on " + program.source.lineOf(op) + ": " + end.message;
    return summary;
  }

  RunResult report(const ProbedRun &run, RunChecks &checks) {
    RunEnd end = findEnd(run);
    RunResult result{summarise(run, end), run.invocation.diagnostics};
    std::erase_if(result.diagnostics, [&](const MlirDiagnostic &said) {
      return said.message.starts_with(run.probes.mark);
    });
    std::vector<StepObserver *> observers = checks.watchRun();
    replay(program, run.invocation, run.probes.mark, run.executions, end, observers,
           request.trace ? &host : nullptr);
    if (end.died)
      checks.report(deathIn(run, end.culprit->op));
    else if (!end.culprit && !run.invocation.output.succeeded())
      reject(run.invocation, checks);
    for (StepObserver *observer : observers)
      observer->afterRun(result.run);
    return result;
  }

  EngineHost &host;
  DriverHost &driver;
  DriverFacts &facts;
  Program &program;
  const RunRequest &request;
  const DriverCommand &command;
  std::optional<Invocation> plainRun;
};

} // namespace

std::optional<RunSummary> DriverEngine::whyNotRunnable(const Program &program) const {
  const Inputs &inputs = program.inputs;
  auto notRun = [](Obstacle obstacle, std::string reason) {
    return RunSummary{.reason = std::move(reason), .obstacle = obstacle};
  };
  if (program.scripts.empty())
    return notRun(Obstacle::NoScript, "there is no script");
  if (inputs.settings.obstacle != Obstacle::None)
    return notRun(inputs.settings.obstacle, inputs.settings.noRunReason);
  if (inputs.runLine.isFollowed)
    return std::nullopt;
  std::string entry = inputs.settings.entryName();
  if (inputs.driver->usesUpstreamEntry && program.entries.empty() &&
      !program.brokenSequences.contains(entry))
    return notRun(Obstacle::NoEntryPoint, "there is no entry point @" + entry);
  if (!program.hasPayload)
    return notRun(Obstacle::NoPayload, "there is no payload");
  return std::nullopt;
}

RunResult DriverEngine::run(Program &program, RunRequest request, RunChecks *checks) {
  DriverRun run(host, driver, facts, program, request);
  return request.onlyRenders ? run.render(*request.render) : run.check(*checks);
}

std::vector<MlirDiagnostic> DriverEngine::checkText(Program &program, const RunRequest &request,
                                                    RunChecks &checks) {
  const Inputs &inputs = program.inputs;
  std::vector<FileId> files{kMainFile};
  if (inputs.payload)
    files.push_back(*inputs.payload);
  std::vector<MlirDiagnostic> said;
  for (FileId file : files) {
    DriverCall call = callWith(inputs.driver->readingArguments);
    call.arguments.push_back(fileSlot(file));
    Invocation invocation(driver, program, request.payloadSection, std::move(call));
    llvm::append_range(said, invocation.diagnostics);
    if (!invocation.output.succeeded())
      for (Finding &finding : describeRejection(program, invocation, driver))
        checks.report(std::move(finding));
  }
  return said;
}

} // namespace tlsp
