#include "core/findings/RuleIds.h"
#include "core/source/Spelling.h"
#include "server/cli/Report.h"

#include <map>

namespace tlsp::cli {

/// Completes "and 3 more".
static const char *likeness(Obstacle obstacle) {
  switch (obstacle) {
  case Obstacle::TurnedOff:
    return "with running turned off";
  case Obstacle::Template:
    return "in templates";
  case Obstacle::RunLine:
    return "whose RUN line cannot be reproduced";
  case Obstacle::MissingFile:
    return "that lack a file";
  case Obstacle::NoPayload:
    return "with no payload";
  case Obstacle::UnregisteredOps:
    return "whose payload has unregistered ops";
  case Obstacle::UnknownDialect:
    return "whose payload needs another dialect";
  case Obstacle::BrokenPayload:
    return "whose payload cannot be read";
  case Obstacle::NoEntryPoint:
    return "with no entry point";
  case Obstacle::BrokenEntryPoint:
    return "whose entry point has an error";
  case Obstacle::UnboundArguments:
    return "with unbound arguments";
  case Obstacle::Driver:
    return "that the driver does not run";
  case Obstacle::Statement:
    return "that stopped early";
  default:
    return "whose payload could not be prepared";
  }
}

static std::string lineFor(const RunReport &run, const std::string &text) {
  return "  " + printable(run.place.path) + ":" + std::to_string(run.place.start().line) + ": " +
         printable(text) + "\n";
}

std::string summaryOfRuns(const Report &report, const Options &options) {
  // Past this many, one stands for all that have its obstacle.
  constexpr std::size_t kMostListed = 10;
  std::size_t ran = 0;
  std::vector<const RunReport *> unfinished;
  std::map<Obstacle, std::size_t> counts;
  for (const FileReport *file : report.files()) {
    for (const RunReport &run : file->runs) {
      if (run.summary.status != RunStatus::Unavailable) {
        ++ran;
        continue;
      }
      unfinished.push_back(&run);
      ++counts[run.summary.obstacle];
    }
  }
  std::size_t stopped = counts[Obstacle::Statement];
  std::string scripts = countOf(ran + unfinished.size(), "script");
  if (options.staticOnly)
    return scripts + ", not run because of --static.\n";
  if (ran + unfinished.size() == 0)
    return "No script was found.\n";

  std::string text = scripts + ": " + std::to_string(ran) + " ran, " + std::to_string(stopped) +
                     " stopped early, " + std::to_string(unfinished.size() - stopped) +
                     " not run.\n";
  // The findings have given each reason already.
  if (options.overrides.severities.contains(rule::kNotRun))
    return text;
  for (const RunReport *run : unfinished) {
    std::size_t count =
        unfinished.size() > kMostListed ? std::exchange(counts[run->summary.obstacle], 0) : 1;
    if (count > 0)
      text += lineFor(*run, run->summary.reason);
    if (count > 1)
      text += "    and " + std::to_string(count - 1) + " more " + likeness(run->summary.obstacle) +
              "\n";
  }
  return text;
}

std::string summaryOfVerification(const Report &report) {
  using execute::Verdict;
  std::map<Verdict, std::size_t> counts;
  std::string lines;
  for (const FileReport *file : report.files()) {
    for (const RunReport &run : file->runs) {
      for (const VerifiedFunction &function : *run.verified) {
        ++counts[function.verdict];
        // A difference has its finding.
        if (function.verdict != Verdict::Differs && !function.reason.empty())
          lines += lineFor(run, function.describe());
      }
    }
  }
  std::size_t total = counts[Verdict::Same] + counts[Verdict::Differs] + counts[Verdict::Skipped];
  if (total == 0)
    return "Nothing was executed: no script that applied has changed a function.\n";
  return countOf(total, "changed function") + ": " + std::to_string(counts[Verdict::Same]) +
         " same, " + std::to_string(counts[Verdict::Differs]) + " different, " +
         std::to_string(counts[Verdict::Skipped]) + " skipped.\n" + lines;
}

} // namespace tlsp::cli
