#include "core/execute/lower/Compile.h"
#include "core/execute/lower/Functions.h"
#include "core/execute/lower/Reproducer.h"
#include "core/execute/run/Compare.h"
#include "core/execute/run/Stopwatch.h"
#include "core/query/Answers.h"
#include "core/trace/Activity.h"

namespace tlsp {

std::vector<execute::FunctionText> answer(JobContext &job, const execute::FunctionsQuery &query) {
  return execute::findFunctions(job.context, query);
}

execute::CompiledFunction answer(JobContext &job, const execute::CompileQuery &query) {
  Activity::current().phase = Activity::Phase::Compiling;
  job.startRunClock(1);
  return execute::compile(job.context, query);
}

execute::Comparison answer(JobContext &job, const execute::CompareQuery &query) {
  Activity::current().phase = Activity::Phase::Executing;
  return execute::compare(query, job.inputs.settings, [&] { job.startRunClock(1); });
}

execute::Timings answer(JobContext &job, const execute::TimeQuery &query) {
  Activity::current().phase = Activity::Phase::Executing;
  return execute::timeInTurns(query, job.inputs.settings, [&] { job.startRunClock(1); });
}

execute::Reproducer answer(JobContext &job, const execute::ReproducerQuery &query) {
  Activity::current().phase = Activity::Phase::Compiling;
  return execute::writeReproducer(job.context, query, job.inputs.settings.execution.chosenSeed());
}

} // namespace tlsp
