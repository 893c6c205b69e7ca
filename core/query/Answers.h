#pragma once

#include "core/engines/builtin/CheckpointHost.h"
#include "core/engines/driver/DriverCall.h"
#include "core/project/Inputs.h"
#include "core/query/Events.h"
#include "core/query/Queries.h"

#include <functional>

namespace mlir {
class MLIRContext;
} // namespace mlir

namespace tlsp {

/// What a job has to answer its query with. The process ends afterwards, so it may change anything.
class JobContext : public CheckpointHost, public DriverHost {
public:
  JobContext(mlir::MLIRContext &context, Inputs &inputs) : context(context), inputs(inputs) {}

  mlir::MLIRContext &context;
  Inputs &inputs;

  /// It reaches the front even if the job dies afterwards.
  virtual void send(const Event &event) = 0;
  void sendRendering(Rendering rendering) final { send(std::move(rendering)); }
  void sendStep(const Step &step) final { send(step); }
  void sendResult(const RunResult &result) final { send(result); }

protected:
  ~JobContext() = default;
};

RunResult answer(JobContext &job, const SectionQuery &query);
bool answer(JobContext &job, const BlameQuery &query);
MatcherTables answer(JobContext &job, const MatchersQuery &query);
RenderedPayload answer(JobContext &job, const LoopNestQuery &query);
Catalog answer(JobContext &job, const CatalogQuery &query);
ProbeAnswer answer(JobContext &job, const ProbeQuery &query);
Conversion answer(JobContext &job, const BytecodeQuery &query);
std::vector<execute::FunctionText> answer(JobContext &job, const execute::FunctionsQuery &query);
execute::CompiledFunction answer(JobContext &job, const execute::CompileQuery &query);
execute::Comparison answer(JobContext &job, const execute::CompareQuery &query);
execute::Timings answer(JobContext &job, const execute::TimeQuery &query);
execute::Reproducer answer(JobContext &job, const execute::ReproducerQuery &query);

} // namespace tlsp
