#include "core/tune/Summaries.h"

#include "core/source/Spelling.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>

namespace tlsp {

/// With no exponent, and about `digits` significant ones.
static std::string roughly(double number, int digits) {
  int decimals = number > 0 ? digits - 1 - static_cast<int>(std::floor(std::log10(number))) : 0;
  return llvm::formatv("{0}", llvm::format("%.*f", std::clamp(decimals, 0, 6), number));
}

std::string describeMilliseconds(double milliseconds) {
  return milliseconds < 0.1 ? roughly(1000 * milliseconds, 3) + " µs"
                            : roughly(milliseconds, 3) + " ms";
}

std::string describeSpeedup(const execute::Timing &before, const execute::Timing &after) {
  if (before.overlaps(after))
    return "as fast";
  double factor = std::max(before.median, after.median) / std::min(before.median, after.median);
  return roughly(factor, factor < 2 ? 3 : 2) +
         (after.median < before.median ? "× faster" : "× slower");
}

std::string summarise(const std::vector<TimedFunction> &functions) {
  std::map<execute::Verdict, std::size_t> counts;
  execute::Timing before;
  execute::Timing after;
  for (const TimedFunction &function : functions) {
    ++counts[function.verified.verdict];
    before += function.before.value_or(execute::Timing());
    after += function.after.value_or(execute::Timing());
  }
  std::size_t skipped = counts[execute::Verdict::Skipped];
  if (std::size_t count = counts[execute::Verdict::Differs])
    return "different numbers in " + countOf(count, "function");
  if (skipped == functions.size())
    return "not executed: " + functions.front().verified.reason;
  return (after.median > 0 ? describeSpeedup(before, after) + ", " : "") + "same numbers" +
         (skipped > 0 ? ", " + countOf(skipped, "function") + " skipped" : "");
}

std::string describeInOneLine(const TimedFunction &function) {
  const VerifiedFunction &verified = function.verified;
  std::string text = verified.describe();
  if (!function.obstacle.empty())
    return text + ", but is not timed: " + function.obstacle;
  if (!function.after)
    return text;
  std::vector<std::string> clauses = function.caveats();
  clauses.insert(clauses.begin(),
                 text + ", and takes " + describeMilliseconds(function.after->median) +
                     " in place of " + describeMilliseconds(function.before->median));
  return llvm::join(clauses, "; ");
}

std::vector<std::string> compareBest(const Tuning &tuning) {
  std::vector<const TuningTrial *> ranked = tuning.ranking();
  const TuningTrial &best = *ranked.front();
  std::vector<std::string> lines;
  auto against = [&](const execute::Timing &other, const char *what) {
    lines.push_back(describeSpeedup(other, best.timing) +
                    (other.overlaps(best.timing) ? " as " : " than ") + what + " (" +
                    describeMilliseconds(other.median) + ")");
  };
  if (const TuningTrial &first = tuning.trials.front();
      &first != &best && first.status == TrialStatus::Same)
    against(first.timing, "the script as it was");
  against(tuning.before, "the payload without the script");
  if (ranked.size() > 1 && ranked[1]->isFinalist && ranked[1]->timing.overlaps(best.timing))
    lines.emplace_back("The second best is too close to tell apart at this machine's noise");
  if (tuning.hasGuessedSizes)
    lines.emplace_back("The sizes are guesses; give real ones with --sizes, or the sizes setting");
  return lines;
}

} // namespace tlsp
