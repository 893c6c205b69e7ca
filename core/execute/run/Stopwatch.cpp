#include "core/execute/run/Stopwatch.h"

#include "core/execute/run/Call.h"
#include "core/execute/run/Compare.h"

#include <cmath>
#include <deque>

namespace tlsp::execute {
namespace {

/// Reading the clock takes about a microsecond, so quicker calls are timed in batches.
constexpr double kShortestSampleSeconds = 2e-4;
constexpr unsigned kMostCallsInSample = 1U << 16U;
constexpr std::uint32_t kMostRounds = 1000;

struct Competitor {
  Competitor(LoadedCode code, const Convention &convention, llvm::ArrayRef<Array> inputs)
      : code(std::move(code)), call(convention, inputs, std::nullopt) {}

  LoadedCode code;
  Call call;
  /// In a sample; 0 until it is warm.
  unsigned calls = 0;
  std::vector<double> milliseconds;

  /// After another's turn, a short call takes some milliseconds to regain its speed.
  std::optional<Fault> rewarm() {
    constexpr double kShortCallMilliseconds = 20;
    constexpr double kRewarmingSeconds = 4e-3;
    if (milliseconds.empty() || milliseconds.back() >= kShortCallMilliseconds)
      return std::nullopt;
    for (double end = processorSeconds() + kRewarmingSeconds; processorSeconds() < end;) {
      std::variant<double, Fault> taken = call.time(code.entry, calls);
      if (const auto *fault = std::get_if<Fault>(&taken))
        return *fault;
    }
    return std::nullopt;
  }

  std::optional<Fault> takeTurn(bool followsAnother) {
    if (std::optional<Fault> fault = followsAnother ? rewarm() : std::nullopt)
      return fault;
    std::variant<double, Fault> taken = call.time(code.entry, std::max(calls, 1U));
    if (const auto *fault = std::get_if<Fault>(&taken))
      return *fault;
    double seconds = std::get<double>(taken);
    if (calls > 0 &&
        (seconds >= kShortestSampleSeconds || calls == kMostCallsInSample || !milliseconds.empty()))
      milliseconds.push_back(1000 * seconds / calls);
    else
      calls = calls == 0 ? 1 : 4 * calls;
    return std::nullopt;
  }

  Timing summarise() {
    std::ranges::sort(milliseconds);
    auto quantile = [&](double share) {
      double position = share * static_cast<double>(milliseconds.size() - 1);
      return std::lerp(milliseconds[std::floor(position)], milliseconds[std::ceil(position)],
                       position - std::floor(position));
    };
    return {quantile(0.5), quantile(0.25), quantile(0.75),
            static_cast<std::uint32_t>(milliseconds.size())};
  }
};

} // namespace

Timings timeInTurns(const TimeQuery &query, const Settings &settings,
                    llvm::function_ref<void()> restartClock) {
  std::vector<Array> inputs =
      generateInputs(query.signature, query.trial, settings.execution.chosenSeed());
  std::deque<Competitor> competitors;
  for (const Contender &contender : query.contenders) {
    auto code = LoadedCode::load(contender.code.object);
    if (!code)
      return {llvm::toString(code.takeError())};
    competitors.emplace_back(std::move(*code), contender.convention, inputs);
  }

  double end = processorSeconds() + query.leastSeconds;
  for (std::uint32_t round = 0;
       round < query.leastRounds || (round < kMostRounds && processorSeconds() < end); ++round) {
    for (Competitor &competitor : competitors) {
      while (competitor.milliseconds.size() == round) {
        restartClock();
        std::optional<Fault> fault = competitor.takeTurn(competitors.size() > 1);
        if (fault && fault->description.empty())
          return {describeLimit(fault->kind, settings.limits),
                  fault->kind == Fault::Kind::OutOfTime};
        if (fault)
          return {"when it is called again, it " + fault->description};
      }
    }
  }
  Timings result;
  for (Competitor &competitor : competitors)
    result.timings.push_back(competitor.summarise());
  return result;
}

} // namespace tlsp::execute
