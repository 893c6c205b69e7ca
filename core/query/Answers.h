#pragma once

#include "core/project/Inputs.h"
#include "core/query/Checkpoint.h"
#include "core/query/Events.h"
#include "core/query/Queries.h"

#include <functional>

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

  /// Null if the job neither starts from a checkpoint nor is to leave any.
  virtual const CheckpointPlan *checkpointPlan() const = 0;
  /// Like `fork`, this returns more than once: with no value in this job, and with its query in
  /// each job that starts from the checkpoint. There `inputs` and the plan are that job's, and it
  /// must call `decideResume`. The checkpoint calls `prepareToRender` once, before it forks the
  /// first job that is to print, so that all such jobs inherit its work.
  virtual std::optional<Query> leaveCheckpoint(CheckpointPlace place,
                                               std::function<void()> prepareToRender) = 0;
  /// If it cannot go on, the job ends, and the front starts it afresh.
  virtual void decideResume(bool canGoOn) = 0;
  /// Ends a job whose query is not that of the `answer` function which it is in.
  [[noreturn]] virtual void answerWith(const Rendering &rendering) = 0;

protected:
  ~JobContext() = default;
};

std::monostate answer(JobContext &job, const AnalyseQuery &query);
Rendering answer(JobContext &job, const RenderQuery &query);
Catalog answer(JobContext &job, const CatalogQuery &query);
ProbeAnswer answer(JobContext &job, const ProbeQuery &query);
Conversion answer(JobContext &job, const BytecodeQuery &query);

} // namespace tlsp
