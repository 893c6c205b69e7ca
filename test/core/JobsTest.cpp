#include "core/jobs/JobClock.h"
#include "test/support/Analyse.h"
#include "test/support/Paths.h"
#include "test/support/Processes.h"

#include <csignal>
#include <gmock/gmock.h>
#include <unistd.h>

namespace tlsp::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

const std::string kFunctions =
    "    %fn = transform.structured.match ops{[\"func.func\"]} in %root : (!op) -> !op\n";

const std::string kTranspose = R"(
func.func @flat(%a: vector<1x4xf32>) -> vector<4x1xf32> {
  %r = vector.transpose %a, [1, 0] : vector<1x4xf32> to vector<4x1xf32>
  return %r : vector<4x1xf32>
})";

const std::string kEndless = R"(  transform.named_sequence @endless(%fn: !op {transform.readonly}) {
    transform.apply_patterns to %fn {
      transform.apply_patterns.vector.lower_shape_cast
      transform.apply_patterns.vector.lower_transpose
      transform.apply_patterns.canonicalization
    } : !op
    transform.yield
  }
)";

std::string endlessScript() {
  return script(kFunctions +
                    "    transform.debug.emit_remark_at %fn, \"before\" : !op\n"
                    "    transform.include @endless failures(propagate) (%fn) : (!op) -> ()",
                kTranspose, kEndless);
}

TEST(Jobs, TheTimeLimitCountsTheScriptAndObservingHasALongerOne) {
  auto ticksUntil = [](double limit, bool isObserving) {
    JobClock clock;
    clock.start(1);
    int ticks = 1;
    for (; clock.tick(isObserving) != limit && ticks < 100'000; ++ticks) {
    }
    return ticks;
  };
  auto *handler = std::signal(SIGPROF, SIG_IGN);
  EXPECT_NEAR(ticksUntil(1, false), 100, 1);
  EXPECT_NEAR(ticksUntil(60, true), 6000, 1);
  std::signal(SIGPROF, handler);
}

TEST(Jobs, ATimeoutIsBlamedOnTheStepWithItsCallsAndKeepsEarlierFindings) {
  Analysed result = analyse(projectOf(endlessScript(), {.limits = {.timeoutSeconds = 0.3}}));
  const Finding &timeout = result.only("timeout");
  EXPECT_EQ(result.text(timeout.span), "transform.apply_patterns");
  ASSERT_EQ(timeout.related.size(), 1U);
  EXPECT_EQ(result.text(timeout.related[0].span), "transform.include");
  EXPECT_THAT(result.only("script-output").message, HasSubstr("before"));
  EXPECT_EQ(result.sections[0].steps.back().outcome, StepOutcome::Aborted);
  EXPECT_EQ(result.sections[0].steps.at(1).outcome, StepOutcome::Success);
}

TEST(Jobs, ADeathInOneSectionSparesTheNext) {
  Analysed result = analyse(projectOf(endlessScript() + "\n// -----\n" + script(kFunctions),
                                      {.limits = {.timeoutSeconds = 0.3}}));
  EXPECT_EQ(result.sections.at(0).run.status, RunStatus::Failed);
  EXPECT_EQ(result.sections.at(1).run.status, RunStatus::Applied);
}

TEST(Jobs, TheMemoryLimitIsBlamedOnTheStep) {
  Analysed result = analyse(projectOf(script(R"(
    %loop = transform.structured.match ops{["scf.for"]} in %root : (!op) -> !op
    transform.loop.unroll %loop {factor = 100000000} : !op)",
                                             R"(
func.func @f(%m: memref<?xindex>, %n: index) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  scf.for %i = %zero to %n step %one {
    memref.store %i, %m[%i] : memref<?xindex>
  }
  return
})"),
                                      {.limits = {.timeoutSeconds = 60, .memoryMegabytes = 32}}));
  EXPECT_THAT(result.brief(), ElementsAre("4: error limit-exceeded transform.loop.unroll"));
}

TEST(Jobs, AScriptCannotWriteAFile) {
  ScratchFolder folder;
  std::filesystem::path target = folder.path() / "snapshot.mlir";
  Analysed result = analyse(script(kFunctions +
                                   "%r = transform.apply_registered_pass \"snapshot-op-locations\" "
                                   "with options = {\"filename\" = \"" +
                                   target.string() + "\"} to %fn : (!op) -> !op"));
  EXPECT_THAT(result.only("sandbox-denied").message, HasSubstr("write a file"));
  EXPECT_FALSE(std::filesystem::exists(target));
}

TEST(Jobs, WhatAScriptPrintsIsCaptured) {
  Analysed result = analyse(script(kFunctions + "transform.print %fn {name = \"here\"} : !op"));
  EXPECT_THAT(result.sections[0].steps.back().output, HasSubstr("func.func @layer"));
}

TEST(Jobs, TheWarmProcessIsRestarted) {
  analyse(script(kFunctions));
  for (pid_t warm : childrenOf(getpid()))
    kill(warm, SIGKILL);
  EXPECT_EQ(analyse(script(kFunctions)).sections[0].run.status, RunStatus::Applied);
}

TEST(Jobs, AStaticAnalysisDoesNotWaitForRunsAndDroppingThoseKillsThem) {
  auto endless = projectOf(endlessScript(), {.limits = {.timeoutSeconds = 1000}});
  std::vector<Task> runs(3);
  for (Task &run : runs)
    run = jobs().analyse(endless, {}, [](const auto &) { FAIL() << "it cannot end"; });
  EXPECT_THAT(analyse(script(kFunctions), {.run = false}).brief(), IsEmpty());

  // The second is forked after the runs, whatever the order of the queues.
  analyse(script(kFunctions), {.run = false});
  std::vector<pid_t> jobs = childrenOf(childrenOf(getpid()).at(0));
  EXPECT_GE(jobs.size(), 2U);
  runs.clear();
  for (pid_t job : jobs)
    EXPECT_TRUE(awaitExit(job));
  EXPECT_EQ(analyse(script(kFunctions)).sections[0].run.status, RunStatus::Applied);
}

TEST(Jobs, APluginThatDoesNotLoadIsAFaultOfTheTool) {
  JobRunner broken(loop(), {.dialectPlugins = {"no-such-plugin.so"}}, 1);
  std::optional<JobResult<Analysis>> result;
  Task task = broken.analyse(projectOf(""), {},
                             [&](JobResult<Analysis> answer) { result = std::move(answer); });
  loop().runUntil([&] { return result.has_value(); });
  JobError error = std::get<JobError>(result.value_or(Analysis{}));
  EXPECT_TRUE(error.toolFault);
  EXPECT_THAT(error.message, HasSubstr("no-such-plugin.so"));
}

} // namespace
} // namespace tlsp::test
