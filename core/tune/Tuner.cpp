#include "core/tune/Tuner.h"

#include "core/tune/Summaries.h"
#include "core/verify/ChangedResult.h"

#include "llvm/ADT/STLExtras.h"

#include <deque>

namespace tlsp {
namespace {

using execute::Timing;
using execute::Verdict;

struct Effort {
  std::uint32_t rounds;
  double seconds;
};
/// A trial has to tell only the good from the bad. The final tells the good apart.
constexpr Effort kTrialEffort{2, 0.01};
constexpr Effort kFinalEffort{5, 1};
constexpr std::size_t kFinalists = 5;

/// A function that some candidate changes. One that leaves it alone has its time before the script.
struct Target {
  Target(Executor &executor, ProjectRef project, execute::FunctionText function)
      : reference(executor, std::move(project), std::move(function)) {}

  Reference reference;
  TimedForm before;
  /// No value if it cannot be executed, or not yet.
  std::optional<Timing> timing;
};

struct Candidate {
  struct Form {
    execute::FunctionText text;
    TimedForm timed = {};
    Timing timing = {};
  };
  TuningTrial trial;
  std::map<Target *, Form> forms = {};

  bool isSame() const { return trial.status == TrialStatus::Same; }
  void fail(std::string reason, bool ranOutOfTime, TrialStatus status = TrialStatus::Failed) {
    trial.status = ranOutOfTime ? TrialStatus::Timeout : status;
    trial.reason = std::move(reason);
    forms.clear();
  }
  /// Returns whether it stands.
  bool judge(const Target &target, const execute::Comparison &comparison) {
    std::string name = "@" + target.reference.function.key.name + ": ";
    if (comparison.verdict == Verdict::Differs)
      fail(name + describeDifference(target.reference, comparison), comparison.ranOutOfTime,
           TrialStatus::Differs);
    else if (comparison.verdict == Verdict::Skipped)
      fail(name + comparison.reason, comparison.ranOutOfTime);
    return isSame();
  }
};

class Tuner {
public:
  Tuner(Executor &executor, const Choices &choices, TuneOptions options, Tuning &tuning)
      : executor(executor), choices(choices), options(std::move(options)), tuning(tuning),
        search(choices.axes(), choices.current(), this->options.trials, this->options.seed) {}

  Async<bool> run() {
    tuning.plannedTrials = search.countTrials();
    tuning.candidates = search.countPoints();
    while (candidates.size() < tuning.plannedTrials)
      co_await tryBatch();
    co_return co_await holdFinal();
  }

private:
  Async<bool> tryBatch() {
    std::size_t first = candidates.size();
    std::vector<Async<std::vector<ChangedFunction>>> applying;
    for (std::optional<Point> point;
         applying.size() < options.parallelism && (point = search.propose());)
      applying.push_back(apply(candidates.emplace_back(Candidate{{*point, TrialStatus::Same}})));
    std::vector<std::vector<ChangedFunction>> changes;
    changes.reserve(applying.size());
    for (auto &one : applying)
      changes.push_back(co_await one);
    for (auto [index, changed] : llvm::enumerate(changes))
      co_await assignTargets(candidates[first + index], std::move(changed));

    std::vector<Async<bool>> preparing;
    for (Candidate &candidate : llvm::drop_begin(candidates, first))
      preparing.push_back(prepare(candidate));
    for (auto &one : preparing)
      co_await one;
    for (Candidate &candidate : llvm::drop_begin(candidates, first)) {
      if (candidate.isSame())
        co_await time({&candidate}, kTrialEffort);
      publish(tuning.trials.size() + 1);
      const TuningTrial &trial = tuning.trials.back();
      search.record(trial.point,
                    candidate.isSame() ? std::optional(trial.timing.median) : std::nullopt);
    }
    co_return true;
  }

  Async<std::vector<ChangedFunction>> apply(Candidate &candidate) {
    const Point &point = candidate.trial.point;
    ProjectRef opened =
        byPayloadSection(options.open(choices.textAt(point), choices.definesAt(point))).front();
    project = project ? project : opened;
    auto found = co_await executor.findChangedFunctions(opened, choices.section);
    if (const auto *error = std::get_if<JobError>(&found)) {
      candidate.fail(error->message, error->ranOutOfTime);
      co_return {};
    }
    co_return std::get<std::vector<ChangedFunction>>(std::move(found));
  }

  /// A function that cannot be executed before the script, such as a `main` that prints, is left
  /// out.
  Async<bool> assignTargets(Candidate &candidate, std::vector<ChangedFunction> changed) {
    std::string obstacle = "the script changes no function";
    for (ChangedFunction &function : changed) {
      auto [entry, isNew] =
          targets.try_emplace(function.before.key, executor, project, function.before);
      Target &target = entry->second;
      if (isNew)
        co_await measureBefore(target);
      if (target.reference.function.text != function.before.text) {
        candidate.fail("its choices change the payload itself, not only the script", false);
        co_return false;
      }
      if (target.timing)
        candidate.forms[&target] = {std::move(function.after)};
      else
        obstacle = "@" + function.before.key.name + ": " + target.before.comparison.reason;
    }
    if (candidate.isSame() && tuning.functions.empty())
      candidate.fail(obstacle, false);
    co_return true;
  }

  Async<bool> measureBefore(Target &target) {
    target.before = co_await prepareToTime(target.reference, target.reference.function, {});
    execute::Comparison &comparison = target.before.comparison;
    if (comparison.verdict != Verdict::Same)
      co_return false;
    execute::Timings timed = co_await timeForms(target, {target.before.contender}, kTrialEffort);
    comparison.reason = timed.obstacle;
    if (!timed.obstacle.empty())
      co_return false;
    target.timing = timed.timings.front();
    tuning.functions.push_back(target.reference.function.key.name);
    tuning.hasGuessedSizes |= comparison.hasGuessedSizes;
    co_return true;
  }

  Async<bool> prepare(Candidate &candidate) {
    for (auto &[target, form] : candidate.forms) {
      TimedForm timed =
          co_await prepareToTime(target->reference, form.text, target->before.comparison.trial);
      if (!candidate.judge(*target, timed.comparison))
        co_return false;
      form.timed = std::move(timed);
    }
    co_return true;
  }

  Async<execute::Timings> timeForms(const Target &target, std::vector<execute::Contender> forms,
                                    Effort effort) {
    return executor.time(*project,
                         {*target.reference.function.signature, target.before.comparison.trial,
                          std::move(forms), effort.rounds, effort.seconds});
  }

  /// Function by function, with the candidates in turns.
  Async<bool> time(std::vector<Candidate *> group, Effort effort) {
    for (auto &[key, target] : targets) {
      std::vector<Candidate *> changers;
      std::vector<execute::Contender> forms;
      for (Candidate *candidate : group) {
        if (auto found = candidate->forms.find(&target); found != candidate->forms.end()) {
          changers.push_back(candidate);
          forms.push_back(found->second.timed.contender);
        }
      }
      if (forms.empty())
        continue;
      execute::Timings timed = co_await timeForms(target, std::move(forms), effort);
      for (auto [index, candidate] : llvm::enumerate(changers)) {
        if (timed.obstacle.empty())
          candidate->forms[&target].timing = timed.timings[index];
        else
          candidate->fail("@" + key.name + ": " + timed.obstacle, timed.ranOutOfTime);
      }
    }
    co_return true;
  }

  /// A trial compares on one set of inputs, and without checks. Nothing wins on that alone.
  Async<bool> holdFinal() {
    std::vector<Candidate *> finalists;
    for (const TuningTrial *trial : tuning.ranking()) {
      Candidate &candidate = candidates[trial - tuning.trials.data()];
      if (finalists.size() == kFinalists || !candidate.isSame())
        break;
      for (auto &[target, form] : candidate.forms)
        if (!candidate.judge(*target, co_await target->reference.compare(form.text)))
          break;
      if (candidate.isSame())
        finalists.push_back(&candidate);
    }
    co_await time(finalists, kFinalEffort);
    for (Candidate *finalist : finalists)
      finalist->trial.isFinalist = finalist->isSame();
    publish(candidates.size());
    co_return true;
  }

  /// All again, since a later candidate may change a further function.
  void publish(std::size_t count) {
    tuning.trials.clear();
    for (Candidate &candidate : llvm::make_range(candidates.begin(), candidates.begin() + count)) {
      TuningTrial &trial = tuning.trials.emplace_back(candidate.trial);
      if (candidate.isSame())
        trial.timing = totalTime(candidate.forms);
    }
    tuning.before = totalTime({});
    options.onTrial();
  }

  Timing totalTime(const std::map<Target *, Candidate::Form> &forms) {
    Timing total;
    for (auto &[key, target] : targets)
      if (auto found = forms.find(&target); target.timing)
        total += found == forms.end() ? *target.timing : found->second.timing;
    return total;
  }

  Executor &executor;
  const Choices &choices;
  const TuneOptions options;
  Tuning &tuning;
  Search search;
  /// The first candidate's, for its settings.
  ProjectRef project;
  std::map<execute::FunctionKey, Target> targets;
  std::deque<Candidate> candidates;
};

} // namespace

const char *nameOf(TrialStatus status) {
  return std::array{"same", "differs", "failed", "timeout"}.at(static_cast<std::size_t>(status));
}

std::vector<const TuningTrial *> Tuning::ranking() const {
  std::vector<const TuningTrial *> ranked;
  ranked.reserve(trials.size());
  for (const TuningTrial &trial : trials)
    ranked.push_back(&trial);
  std::ranges::stable_sort(ranked, {}, [](const TuningTrial *trial) {
    return std::tuple(trial->status, !trial->isFinalist, trial->timing.median);
  });
  return ranked;
}

const TuningTrial *Tuning::best() const {
  std::vector<const TuningTrial *> ranked = ranking();
  return !ranked.empty() && ranked.front()->status == TrialStatus::Same ? ranked.front() : nullptr;
}

std::string Tuning::describeProgress(const Choices &choices) const {
  std::string text = std::to_string(trials.size()) + "/" + std::to_string(plannedTrials);
  if (const TuningTrial *leader = best())
    text += ", best " + describeMilliseconds(leader->timing.median) + " with " +
            choices.describe(leader->point);
  return text;
}

Async<std::optional<JobError>> tune(Executor &executor, const Choices &choices, TuneOptions options,
                                    Tuning &tuning) {
  try {
    Tuner tuner(executor, choices, std::move(options), tuning);
    co_await tuner.run();
  } catch (const ToolFault &fault) {
    co_return fault.asError();
  }
  co_return std::nullopt;
}

} // namespace tlsp
