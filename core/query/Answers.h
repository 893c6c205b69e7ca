#pragma once

#include "core/project/Inputs.h"
#include "core/query/Events.h"
#include "core/query/Queries.h"

namespace mlir {
class MLIRContext;
} // namespace mlir

namespace tlsp {

/// What a job has to answer its query with. The process ends afterwards, so it may change anything.
class JobContext {
public:
  JobContext(mlir::MLIRContext &context, Inputs &inputs) : context(context), inputs(inputs) {}

  mlir::MLIRContext &context;
  Inputs &inputs;

  /// It reaches the front even if the job dies afterwards.
  virtual void send(const Event &event) = 0;
  /// Gives the job the time limit of one run from now on.
  virtual void startRunClock() = 0;
  /// Gives it the longer limit for reading and printing.
  virtual void stopRunClock() = 0;

  struct Output {
    std::string out;
    std::string error;
  };
  /// What was written to the standard streams since the last call.
  virtual Output takeOutput() = 0;

protected:
  ~JobContext() = default;
};

std::monostate answer(JobContext &job, const AnalyseQuery &query);
Rendering answer(JobContext &job, const RenderQuery &query);
Catalog answer(JobContext &job, const CatalogQuery &query);
ProbeAnswer answer(JobContext &job, const ProbeQuery &query);
Conversion answer(JobContext &job, const BytecodeQuery &query);

} // namespace tlsp
