#include "core/tune/Summaries.h"
#include "server/cli/Commands.h"
#include "server/cli/Json.h"
#include "server/cli/Progress.h"
#include "server/cli/Session.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace tlsp::cli {
namespace {

Json timedJson(const TimedFunction &function) {
  auto side = [&](const std::optional<execute::Timing> &timing) {
    Json json = timing ? timingJson(*timing) : Json();
    if (std::optional<double> rate = timing ? function.gigaflops(*timing) : std::nullopt)
      json["gflops"] = *rate;
    return json;
  };
  const VerifiedFunction &verified = function.verified;
  return {{"name", verified.name},
          {"before", side(function.before)},
          {"after", side(function.after)},
          {"speedup", function.after ? Json(function.speedup()) : Json()},
          {"verified", nameOf(verified.verdict)},
          {"reason", function.obstacle.empty() ? verified.reason : function.obstacle},
          {"sizes", verified.trial.sizes},
          {"notes", function.after ? function.caveats() : std::vector<std::string>()}};
}

std::string timedText(const TimedFunction &function, const Console &out) {
  const VerifiedFunction &verified = function.verified;
  if (!function.after)
    return printable(describeInOneLine(function)) + "\n";
  std::string text = out.styled(Style::Bold, "@" + verified.name) + ": " +
                     out.styled(function.speedup() > 1 ? Style::Green : Style::Yellow,
                                describeSpeedup(*function.before, *function.after)) +
                     ", same numbers" +
                     (verified.reason.empty() ? "" : " " + printable(verified.reason)) + "\n";
  for (auto [label, timing] :
       {std::pair("before", *function.before), {"after ", *function.after}}) {
    text += llvm::formatv("  {0}  {1} (median of {2}, spread {3:p0})", label,
                          describeMilliseconds(timing.median), timing.samples, timing.spread());
    if (std::optional<double> rate = function.gigaflops(timing))
      text += llvm::formatv(", {0:f1} GFLOP/s", *rate);
    text += "\n";
  }
  for (const std::string &caveat : function.caveats())
    text += out.styled(Style::Dim, "  note: " + caveat) + "\n";
  return text;
}

} // namespace

ExitStatus runBench(const Options &options) {
  Session session(options);
  ProjectRef project = session.openToRun();
  Analysis analysis = session.analyse(project, {.trace = false});
  Executor executor(session.jobs);
  std::string stage;
  JobResult<Benchmark> result = [&] {
    Progress progress(session.loop, session.err, [&] { return "Benchmark: " + stage; });
    return runToEnd(session.loop, benchmark(executor, project, analysis,
                                            [&](const std::string &next) { stage = next; }));
  }();
  if (const auto *error = std::get_if<JobError>(&result))
    throw Failure(error->message);

  const auto &[functions, findings] = std::get<Benchmark>(result);
  llvm::append_range(analysis.findings, findings);
  bool hasError = session.printProblems(*project, analysis);
  if (options.format == Format::Json)
    session.out.write(dump({{"version", 1},
                            {"path", project->inputs.main().path()},
                            {"functions", llvm::map_to_vector(functions, timedJson)}}));
  else
    for (const TimedFunction &function : functions)
      session.out.write(timedText(function, session.out));
  if (functions.empty())
    session.err.complain("nothing was timed: " + whyNothingChanged(analysis));
  bool hasTimes = llvm::any_of(functions, [](const auto &one) { return one.after.has_value(); });
  return hasError || !hasTimes ? kInputErrors : kClean;
}

} // namespace tlsp::cli
