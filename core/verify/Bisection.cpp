#include "core/verify/Bisection.h"

#include <bit>
#include <set>

namespace tlsp {

/// Those that may have changed the payload, in the order in which they end.
static std::vector<const Step *> changesInOrder(const std::vector<Step> &steps) {
  std::vector<const Step *> ended;
  std::vector<const Step *> open;
  auto endUpTo = [&](StepId parent) {
    for (; !open.empty() && open.back()->id != parent; open.pop_back())
      if (open.back()->changedPayload)
        ended.push_back(open.back());
  };
  for (const Step &step : steps) {
    endUpTo(step.parent);
    open.push_back(&step);
  }
  endUpTo(kNoStep);
  return ended;
}

/// The middle of the widest gap that `[begin, end)` has between those which were tried. Steps that
/// cannot be executed come in runs, so this leaves a run soonest and then closes in on its ends.
static std::optional<std::size_t> chooseProbe(std::size_t begin, std::size_t end,
                                              const std::set<std::size_t> &tried) {
  auto first = tried.lower_bound(begin);
  auto last = tried.lower_bound(end);
  if (first == last)
    return begin < end ? std::optional(begin + (end - begin) / 2) : std::nullopt;
  // Only the gaps at the ends can narrow the answer without luck.
  std::size_t below = *first - begin;
  std::size_t above = end - (*std::prev(last) + 1);
  if (below > 0 || above > 0)
    return below >= above ? begin + below / 2 : end - above + above / 2;
  std::optional<std::size_t> probe;
  std::size_t widest = 1;
  for (auto next = std::next(first); next != last; first = next++)
    if (std::size_t gap = *next - *first; gap > widest)
      probe = *first + (widest = gap) / 2;
  return probe;
}

Async<Culprit> bisect(Executor &executor, Reference &reference, const std::vector<Step> &steps,
                      const execute::FunctionText &last, execute::Comparison difference) {
  using execute::Verdict;
  std::vector<const Step *> changes = changesInOrder(steps);
  Culprit culprit{.text = last.text, .difference = difference};
  // Most steps leave most functions alone.
  std::map<std::string, execute::Comparison> known{{reference.function.text, {Verdict::Same}},
                                                   {last.text, difference}};
  // The culprit is in [begin, end]; `end` differs, and at first stands for the whole run.
  std::size_t begin = 0;
  std::size_t end = changes.size();
  std::set<std::size_t> skipped;
  const std::size_t mostSkipped = 3 * std::bit_width(changes.size());
  while (std::optional<std::size_t> probe = chooseProbe(begin, end, skipped)) {
    execute::FunctionText form = co_await executor.functionAfter(
        reference.project, *changes[*probe], reference.function.key);
    if (form.text.empty() || !known.contains(form.text))
      known[form.text] = co_await reference.compare(form, {difference.trial});
    const execute::Comparison &comparison = known[form.text];
    if (comparison.verdict == Verdict::Same) {
      begin = *probe + 1;
    } else if (comparison.verdict == Verdict::Differs) {
      end = *probe;
      culprit.text = std::move(form.text);
      culprit.difference = comparison;
    } else {
      culprit.obstacle = comparison.reason;
      skipped.insert(*probe);
      if (skipped.size() > mostSkipped)
        break;
    }
  }
  culprit.steps.assign(changes.begin() + begin,
                       changes.begin() + std::min(end + 1, changes.size()));
  co_return culprit;
}

} // namespace tlsp
