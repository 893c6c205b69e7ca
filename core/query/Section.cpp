#include "core/engines/builtin/BuiltinEngine.h"
#include "core/query/ProjectOps.h"
#include "core/query/SectionChecks.h"

namespace tlsp {

RunResult answer(JobContext &job, const SectionQuery &query) {
  const RunRequest &request = query.request;
  std::optional<Finding> unreadable = learnProjectOps(job);
  // Never destroyed: the process is about to end, and a payload is slow to take apart.
  Program &program =
      *loadProgram(job.context, job.inputs, request.range, query.soundPayload).release();
  BuiltinEngine engine(job);
  if (request.render)
    return engine.run(program, request, nullptr);

  SectionChecks checks(job, program, engine.whyNotRunnable(program), request.trace);
  if (unreadable && sectionOfStep(request.base) == 0)
    checks.log.report(nullptr, *unreadable);
  StaticResult found = checks.analyseStatically();
  return query.run && found.runnable ? engine.run(program, request, &checks) : RunResult{found.run};
}

} // namespace tlsp
