#include "test/lifetime/RandomSchedule.h"
#include "test/support/Analyse.h"

#include <algorithm>
#include <cstdlib>
#include <map>

namespace tlsp::test {
namespace {

std::uint32_t numberFromEnvironment(const char *name, std::uint32_t otherwise) {
  const char *text = std::getenv(name);
  return text ? static_cast<std::uint32_t>(std::stoul(text)) : otherwise;
}

std::map<Span, const Finding *> staleUsesBySpan(const Analysed &analysed) {
  std::map<Span, const Finding *> found;
  for (const Finding &finding : analysed.findings)
    if (finding.rule == "use-after-consume")
      found.emplace(finding.span, &finding);
  return found;
}

/// The line of the entry point at which a run failed, though it may have been inside a call.
unsigned failedLine(const Analysed &analysed) {
  const SectionAnalysis &section = analysed.sections.at(0);
  if (!section.run.stoppedAt || section.steps.empty())
    return 0;
  const Step &entry = section.steps.front();
  if (entry.span.contains(*section.run.stoppedAt))
    return analysed.line(*section.run.stoppedAt);
  unsigned line = 0;
  for (const Step &step : section.steps)
    if (step.parent == entry.id)
      line = analysed.line(step.span);
  return line;
}

struct Tally {
  unsigned runs = 0;
  /// Stale uses that stopped a run, and those of them that were errors without it.
  unsigned stale = 0;
  unsigned certain = 0;
};

/// Returns the line to drop so that the next run gets further.
unsigned compareWithRun(const std::string &text, Tally &tally) {
  const Analysed alone = analyse(text, {.run = false, .trace = false});
  const Analysed run = analyse(text);
  const auto guessed = staleUsesBySpan(alone);
  const auto judged = staleUsesBySpan(run);
  ++tally.runs;
  for (const Finding &finding : alone.findings)
    EXPECT_TRUE(finding.rule != "syntax-error" && finding.rule != "crash")
        << finding.message << "\n"
        << text;

  // A run withdraws the static findings of each op that it reaches, and keeps the others.
  for (const auto &[span, finding] : guessed) {
    const auto verdict = judged.find(span);
    const bool stands = verdict != judged.end() && verdict->second->severity == Severity::Error;
    EXPECT_TRUE(stands || finding->severity != Severity::Error)
        << "the run refutes line " << alone.line(span) << ": " << finding->message << "\n"
        << text;
  }
  const unsigned line = failedLine(run);
  for (const auto &[span, finding] : judged) {
    const auto guess = guessed.find(span);
    EXPECT_TRUE(guess != guessed.end())
        << "only the run finds line " << run.line(span) << ": " << finding->message << "\n"
        << text;
    if (guess != guessed.end() && run.line(span) == line && finding->severity == Severity::Error) {
      ++tally.stale;
      tally.certain += guess->second->severity == Severity::Error ? 1 : 0;
    }
  }
  return line;
}

TEST(RandomSchedules, StaticErrorsAreTrueAndNoStaleUseIsMissed) {
  constexpr int kMostRunsOfOneSchedule = 6;
  const std::uint32_t first = numberFromEnvironment("TLSP_TEST_SEED", 1);
  const std::uint32_t count = numberFromEnvironment("TLSP_TEST_SCHEDULES", 100);
  Tally tally;
  for (std::uint32_t seed = first; seed < first + count; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    RandomSchedule schedule(seed);
    for (int runs = 0; runs < kMostRunsOfOneSchedule; ++runs)
      if (!schedule.dropLine(compareWithRun(schedule.text(), tally)))
        break;
  }
  std::cout << tally.runs << " runs met " << tally.stale << " stale uses, of which "
            << tally.certain << " were static errors\n";
  // Guards against schedules that fail too early to show anything.
  EXPECT_GE(tally.stale, count / 2);
  EXPECT_GE(tally.certain, count / 20);
}

} // namespace
} // namespace tlsp::test
