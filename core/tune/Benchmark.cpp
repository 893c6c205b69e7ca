#include "core/tune/Benchmark.h"

#include "core/tune/TimedForm.h"
#include "core/verify/ChangedResult.h"

#include "llvm/ADT/StringExtras.h"

namespace tlsp {

using execute::Verdict;

std::optional<double> TimedFunction::gigaflops(const execute::Timing &timing) const {
  std::optional<double> flops = verified.forms.before.work.flops;
  return flops > 0.0 ? std::optional(*flops / timing.median / 1e6) : std::nullopt;
}

std::vector<std::string> TimedFunction::caveats() const {
  constexpr double kNoisySpread = 0.1;
  std::vector<std::string> clauses;
  if (before->overlaps(*after))
    clauses.emplace_back("the two times are too close to tell apart at this machine's noise");
  else if (std::max(before->spread(), after->spread()) > kNoisySpread)
    clauses.emplace_back("the machine is noisy, so the times are rough");
  if (verified.hasGuessedSizes)
    clauses.push_back("the sizes " + execute::joinSizes(verified.trial.sizes, ",") +
                      " are guesses; give real ones with --sizes, or the sizes setting");
  if (const std::vector<std::string> &left = verified.forms.after.dialects; !left.empty())
    clauses.push_back(
        "part of the lowering is transform-lsp's, not the script's: it leaves ops of " +
        llvm::join(left, ", "));
  return clauses;
}

static Async<bool> timeFunction(Executor &executor, ProjectRef project, TimedFunction &function) {
  constexpr std::uint32_t kLeastRounds = 5;
  constexpr double kLeastSeconds = 1;
  VerifiedFunction &verified = function.verified;
  Reference reference(executor, project, verified.forms.before);
  Async<TimedForm> preparing = prepareToTime(reference, reference.function, verified.trial);
  TimedForm after = co_await prepareToTime(reference, verified.forms.after, verified.trial);
  TimedForm before = co_await preparing;
  for (const TimedForm *form : {&before, &after}) {
    if (form->comparison.verdict == Verdict::Differs)
      function.obstacle = "optimised, it computes something else: " +
                          describeDifference(reference, form->comparison);
    else if (form->comparison.verdict == Verdict::Skipped)
      function.obstacle = form->comparison.reason;
  }
  if (!function.obstacle.empty())
    co_return false;
  execute::Timings timed = co_await executor.time(*project, {*reference.function.signature,
                                                             verified.trial,
                                                             {before.contender, after.contender},
                                                             kLeastRounds,
                                                             kLeastSeconds});
  function.obstacle = timed.obstacle;
  if (timed.obstacle.empty()) {
    function.before = timed.timings[0];
    function.after = timed.timings[1];
  }
  co_return true;
}

Async<JobResult<Benchmark>> benchmark(Executor &executor, ProjectRef project, Analysis analysis,
                                      ProgressListener onProgress) {
  JobResult<Benchmark> result = withoutTimes(co_await verify(
      executor, project, std::move(analysis), {.keepsForms = true, .onProgress = onProgress}));
  if (std::holds_alternative<JobError>(result))
    co_return result;
  try {
    for (TimedFunction &function : std::get<Benchmark>(result).functions) {
      if (function.verified.verdict != Verdict::Same)
        continue;
      onProgress("timing @" + function.verified.name);
      co_await timeFunction(executor, project, function);
    }
  } catch (const ToolFault &fault) {
    co_return fault.asError();
  }
  co_return result;
}

JobResult<Benchmark> withoutTimes(JobResult<Verification> result) {
  if (const auto *error = std::get_if<JobError>(&result))
    return *error;
  auto &verification = std::get<Verification>(result);
  Benchmark untimed{{}, std::move(verification.findings)};
  for (std::vector<VerifiedFunction> &functions : verification.sections)
    for (VerifiedFunction &verified : functions)
      untimed.functions.push_back({std::move(verified)});
  return untimed;
}

} // namespace tlsp
