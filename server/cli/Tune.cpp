#include "core/source/Spelling.h"
#include "core/tune/Summaries.h"
#include "server/cli/Commands.h"
#include "server/cli/Interruption.h"
#include "server/cli/Json.h"
#include "server/cli/Progress.h"
#include "server/cli/ReplaceFile.h"
#include "server/cli/Session.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace tlsp::cli {
namespace {

class TuningReport {
public:
  TuningReport(const Choices &choices, const Tuning &tuning) : choices(choices), tuning(tuning) {}

  Json asJson(const std::string &path) const {
    Json trials = Json::array();
    for (const TuningTrial &trial : tuning.trials)
      trials.push_back(trialJson(trial));
    const TuningTrial *best = tuning.best();
    return {{"version", 1},
            {"path", path},
            {"functions", tuning.functions},
            {"before", tuning.functions.empty() ? Json() : timingJson(tuning.before)},
            {"trials", std::move(trials)},
            {"best", best ? trialJson(*best) : Json()}};
  }

  std::string asText(const Console &out) const { return table(out) + conclusion(out); }

private:
  Json trialJson(const TuningTrial &trial) const {
    Json chosen = Json::object();
    for (auto [choice, option] : llvm::zip(choices.all, trial.point)) {
      llvm::StringRef text = choice.options[option];
      std::int64_t number = 0;
      chosen[choice.name] = text.getAsInteger(10, number) ? Json(text.str()) : Json(number);
    }
    return {
        {"choices", std::move(chosen)},
        {"status", nameOf(trial.status)},
        {"milliseconds", trial.status == TrialStatus::Same ? Json(trial.timing.median) : Json()},
        {"reason", trial.reason},
        {"finalist", trial.isFinalist}};
  }

  /// The fastest trials, and the first of those that went wrong.
  std::string table(const Console &out) const {
    constexpr std::size_t kMostOfKind = 10;
    std::vector<std::vector<std::string>> rows(1);
    for (const Choices::Choice &choice : choices.all)
      rows[0].push_back(choice.name);
    rows[0].emplace_back("result");
    std::map<TrialStatus, std::size_t> counts;
    for (const TuningTrial *trial : tuning.ranking()) {
      if (++counts[trial->status] > kMostOfKind)
        continue;
      std::vector<std::string> &row = rows.emplace_back();
      for (auto [choice, option] : llvm::zip(choices.all, trial->point))
        row.push_back(choice.options[option]);
      row.push_back(trial->status == TrialStatus::Same
                        ? describeMilliseconds(trial->timing.median) +
                              (trial->isFinalist ? ", timed again" : "")
                        : nameOf(trial->status) + (": " + trial->reason));
    }
    for (std::size_t column = 0; column < choices.all.size(); ++column) {
      std::size_t width = 0;
      for (const std::vector<std::string> &row : rows)
        width = std::max(width, row[column].size());
      for (std::vector<std::string> &row : rows)
        row[column].insert(0, width - row[column].size(), ' ');
    }
    std::string text;
    for (const std::vector<std::string> &row : rows)
      text += out.styled(text.empty() ? Style::Bold : Style::Plain, llvm::join(row, "  ")) + "\n";
    std::vector<std::string> tallies;
    tallies.reserve(counts.size());
    for (auto [status, count] : counts)
      tallies.push_back(std::to_string(count) + " " + nameOf(status));
    return text + "\nTried " + std::to_string(tuning.trials.size()) + " of " +
           countOf(tuning.candidates, "candidate") + (counts.empty() ? "" : ": ") +
           llvm::join(tallies, ", ") + ".\n";
  }

  std::string conclusion(const Console &out) const {
    const TuningTrial *best = tuning.best();
    if (!best)
      return "No candidate has computed the same numbers.\n";
    std::string text = (best->isFinalist ? "Best: " : "Best so far, not timed again: ") +
                       out.styled(Style::Green, choices.describe(best->point)) + ", " +
                       describeMilliseconds(best->timing.median) + " for " +
                       printable("@" + llvm::join(tuning.functions, ", @")) + ".\n";
    for (const std::string &line : compareBest(tuning))
      text += "  " + line + ".\n";
    return text;
  }

  const Choices &choices;
  const Tuning &tuning;
};

} // namespace

ExitStatus runTune(const Options &options) {
  Session session(options);
  const std::string &path = options.operands.front();
  std::optional<DecodedFile> original;
  if (options.fix && isBytecode(original.emplace(Session::read(path)).source.text()))
    throw Failure(path + " is MLIR bytecode, which --fix cannot rewrite");
  ProjectRef project = original ? session.openToRun(original->source) : session.openToRun();
  Choices choices(*project, options.defineChoices);
  if (choices.all.empty()) {
    session.err.complain(kHowToAddKnob);
    return kInputErrors;
  }

  Tuning tuning;
  Executor executor(session.jobs);
  DeferredInterruption interruption(session.loop);
  {
    Progress progress(session.loop, session.err,
                      [&] { return "Tuning " + tuning.describeProgress(choices); });
    auto work = tune(executor, choices,
                     {.trials = options.trials,
                      .seed = project->inputs.settings.execution.chosenSeed(),
                      .parallelism = options.jobs,
                      .open =
                          [&](SourceFile text, const Defines &defines) {
                            return session.openToRun(std::move(text), defines);
                          }},
                     tuning);
    session.loop.runUntil([&] { return work.await_ready() || interruption.isPending; });
    if (!interruption.isPending)
      if (std::optional<JobError> fault = work.await_resume())
        throw Failure(fault->message);
  }

  TuningReport report(choices, tuning);
  session.out.write(options.format == Format::Json ? dump(report.asJson(path))
                                                   : report.asText(session.out));
  const TuningTrial *best = tuning.best();
  if (original && best && best->isFinalist) {
    replaceFile(*original, applyEdits(original->source.text(), choices.editsFor(best->point)));
    session.err.write(printable("Wrote " + choices.describe(best->point) + " to " + path) + ".\n");
  } else if (original) {
    session.err.write(printable(path) + " is left as it was.\n");
  }
  return best ? kClean : kInputErrors;
}

} // namespace tlsp::cli
