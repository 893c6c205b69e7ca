#include "core/engines/driver/Replay.h"

#include "core/engines/driver/PrintedIr.h"
#include "core/ir/Diagnostics.h"
#include "core/ir/OpaqueOp.h"
#include "core/ir/ScriptOps.h"
#include "core/trace/OpCounts.h"

#include "mlir/Dialect/Transform/IR/TransformOps.h"

namespace tlsp {
namespace {

using Role = Association::Role;

/// What a probe showed, once it is read.
struct Held {
  std::vector<PayloadItem> items;
  std::uint32_t count = 0;
  Payload standIns;
};

/// As opposed to through the steps inside it.
bool mayChangePayload(mlir::Operation *op) {
  auto step = llvm::dyn_cast<transform::TransformOpInterface>(op);
  return step && !knownOp(writtenName(op)).runsBody &&
         !llvm::isa<transform::IncludeOp, transform::ForeachMatchOp>(op) &&
         transform::doesModifyPayload(step);
}

class Replayer {
public:
  Replayer(Program &program, const Invocation &invocation, llvm::StringRef mark,
           const Executions &executions, const RunEnd &end,
           llvm::ArrayRef<StepObserver *> observers, EngineHost *host)
      : program(program), source(program.source), invocation(invocation), mark(mark),
        executions(executions), end(end), observers(observers), host(host) {
    for (MlirDiagnostic::Kind kind : {MlirDiagnostic::Kind::Warning, MlirDiagnostic::Kind::Remark})
      for (std::vector<MlirDiagnostic> &group : groupsOf(invocation.diagnostics, kind))
        if (!group.front().message.starts_with(mark))
          llvm::append_range(remarks[group.front().span.value_or(Span{})], group);
  }

  /// Returns whether it may have changed the payload.
  bool visit(const StepExecution &execution, const RunningStep *parent, std::uint32_t iteration) {
    mlir::Operation *op = execution.op;
    RunningStep step{.id = execution.id, .op = op, .parent = parent, .hasStandIns = true};
    if (execution.within)
      step.matcher = execution.within->matcher ? execution.within->matcher : parent->matcher;
    bool knowsOperands = true;
    for (mlir::Value handle : op->getOperands()) {
      const Held *held = find(execution.within, handle);
      knowsOperands &= held != nullptr;
      step.operands.push_back(held ? held->standIns : Payload());
    }

    for (StepObserver *observer : observers) {
      if (execution.finished)
        observer->checkedOperands(op, parent, {});
      if (knowsOperands)
        observer->beforeStep(step);
    }

    StepResult result{.outcome = outcomeOf(execution), .changedPayload = mayChangePayload(op)};
    std::uint32_t rejections = visitBlocks(execution, step, result);
    bool knowsResults = describe(execution, result);
    for (StepObserver *observer : observers)
      if ((knowsOperands && knowsResults) || !execution.finished || !result.output.empty() ||
          !result.remarks.empty() || step.matcher)
        observer->afterStep(step, result);
    if (host && execution.id != kNoStep && ++timesRecorded[op] <= kMostRecordedRuns)
      send(execution, result, iteration, rejections);
    return result.changedPayload;
  }

private:
  /// Returns how many candidates its matchers rejected.
  std::uint32_t visitBlocks(const StepExecution &execution, const RunningStep &step,
                            StepResult &result) {
    std::uint32_t iteration = 0;
    std::uint32_t rejections = 0;
    for (const BlockExecution *block : execution.blocks) {
      for (const StepExecution *inner : block->steps)
        result.changedPayload |= visit(*inner, &step, iteration);
      mlir::Operation *rejectedBy =
          block->isRejection() && !block->steps.empty() ? block->steps.back()->op : nullptr;
      if (block->matcher && (block->finished || rejectedBy))
        for (StepObserver *observer : observers)
          observer->triedMatcher(step, block->matcher, nullptr, rejectedBy);
      ++(block->isRejection() ? rejections : iteration);
    }
    // A script that lies in its payload has also tried our probes.
    return program.inputs.payload ? rejections : 0;
  }

  StepOutcome outcomeOf(const StepExecution &execution) const {
    if (execution.finished)
      return StepOutcome::Success;
    return end.died && llvm::is_contained(executions.unfinished, &execution)
               ? StepOutcome::Aborted
               : StepOutcome::SilenceableFailure;
  }

  /// Returns whether each result that has a name was probed.
  bool describe(const StepExecution &execution, StepResult &result) {
    mlir::Operation *op = execution.op;
    bool knowsResults = true;
    for (mlir::Value handle : op->getResults()) {
      const Held *held = execution.finished ? find(execution.within, handle) : nullptr;
      knowsResults &= held != nullptr;
      result.results.push_back(held ? held->standIns : Payload());
    }
    if (!execution.output.empty())
      result.output = invocation.withOwnPaths(
          readPayload(invocation, execution.output, mark, /*keepsScripts=*/true).text);
    // The driver does not say which step made a remark, so those on the payload go to the entry
    // point.
    if (!execution.within)
      for (const auto &[place, said] : std::exchange(remarks, {}))
        llvm::append_range(result.remarks, said);
    else if (auto own = remarks.extract(source.nameSpan(op)))
      result.remarks = std::move(own.mapped());
    if (&execution == end.culprit && !end.died) {
      result.failure.emplace();
      for (const auto &group : groupsOf(invocation.diagnostics, MlirDiagnostic::Kind::Error))
        llvm::append_range(result.failure->diagnostics, group);
    }
    return knowsResults;
  }

  mlir::Operation *standInFor(llvm::StringRef opName, std::optional<Span> span) {
    mlir::Operation *&op = standIns[{opName.str(), span}];
    if (!op)
      op = mlir::Operation::create(
          mlir::OperationState(span ? program.source.locationFor(&program.context, *span)
                                    : mlir::UnknownLoc::get(&program.context),
                               opName));
    return op;
  }

  Held read(const Probed &probed, mlir::Value handle) {
    HandleKind kind = handleKind(handle.getType());
    Held held{kind == HandleKind::Op ? readItems(invocation, probed.text)
                                     : readParameters(probed.text, kind)};
    held.count = std::max<std::uint32_t>(probed.count, held.items.size());
    if (kind == HandleKind::Op) {
      for (const PayloadItem &item : held.items)
        held.standIns.ops.push_back(standInFor(item.opName, item.source));
      held.standIns.ops.resize(held.count, standInFor("other ops", std::nullopt));
    } else if (kind == HandleKind::Value) {
      held.standIns.values.resize(held.count);
    } else {
      held.standIns.params.resize(held.count);
    }
    return held;
  }

  /// Null if no probe showed it.
  const Held *find(const BlockExecution *block, mlir::Value handle) {
    for (; block; block = block->owner->within) {
      auto probed = block->handles.find(handle);
      if (block->block != handle.getParentBlock())
        continue;
      if (probed == block->handles.end())
        return nullptr;
      auto [entry, isNew] = helds.try_emplace(&probed->second);
      if (isNew)
        entry->second = read(probed->second, handle);
      return &entry->second;
    }
    return nullptr;
  }

  Association *associate(Step &step, const StepExecution &execution, Role role,
                         mlir::Value handle) {
    const Held *held = find(execution.within, handle);
    if (!held)
      return nullptr;
    Span definition = source.definitionSpan(handle);
    Association &association = step.associations.emplace_back(Association{
        role, source.name(handle), definition, definition, handleKind(handle.getType())});
    association.count = held->count;
    OpCounts names;
    std::size_t mostItems =
        timesRecorded[execution.op] <= kFullyDescribedRuns ? kMostTracedItems : 1;
    for (const PayloadItem &item : held->items) {
      if (association.items.size() < mostItems)
        association.items.push_back(item);
      if (item.id != 0)
        association.ids.push_back(item.id);
      names.add(item.opName);
    }
    if (association.kind == HandleKind::Op && held->items.size() == held->count)
      association.byName = names.sorted();
    return &association;
  }

  void addUses(Step &step, const StepExecution &execution, Role role, mlir::Operation *user) {
    llvm::SmallVector<mlir::OpOperand *> consumed = consumedOperands(user);
    for (mlir::OpOperand &use : user->getOpOperands()) {
      bool isConsumed = llvm::is_contained(consumed, &use);
      if (Association *association = associate(step, execution, role, use.get())) {
        association->at = source.operandSpan(use);
        association->consumed = isConsumed;
      }
      if (isConsumed && source.hasName(use.get()))
        step.invalidated.push_back(
            Invalidation{InvalidationCause::Consumed, user, &use}.of(use.get(), source));
    }
  }

  void send(const StepExecution &execution, const StepResult &result, std::uint32_t iteration,
            std::uint32_t rejections) {
    mlir::Operation *op = execution.op;
    const BlockExecution *block = execution.within;
    Step step{.id = execution.id,
              .parent = block ? block->owner->id : kNoStep,
              .opName = writtenName(op).str(),
              .span = source.statementSpan(op),
              .nameSpan = source.nameSpan(op),
              .iteration = iteration,
              .sequence = sequenceName(op).str(),
              .outcome = result.outcome,
              .message = &execution == end.culprit || result.outcome == StepOutcome::Aborted
                             ? end.message
                             : "",
              .microseconds = execution.microseconds,
              .changedPayload = result.changedPayload,
              .rejections = rejections,
              .output = result.output};
    if (block && block->steps.front() == &execution)
      for (mlir::Value argument : block->block->getArguments())
        associate(step, execution, Role::Argument, argument);
    addUses(step, execution, Role::Operand, op);
    for (mlir::Value handle : op->getResults())
      associate(step, execution, Role::Result, handle);
    if (block && block->finished && block->steps.back() == &execution && op->getNextNode())
      addUses(step, execution, Role::Yielded, op->getNextNode());
    host->sendStep(step);
  }

  Program &program;
  const SourceIndex &source;
  const Invocation &invocation;
  llvm::StringRef mark;
  const Executions &executions;
  const RunEnd &end;
  llvm::ArrayRef<StepObserver *> observers;
  EngineHost *host;

  /// The driver's remarks and warnings with their notes, by where they point.
  std::map<Span, std::vector<MlirDiagnostic>> remarks;
  std::map<const Probed *, Held> helds;
  /// Never destroyed: observers keep their locations, and the process is about to end.
  std::map<std::pair<std::string, std::optional<Span>>, mlir::Operation *> standIns;
  llvm::DenseMap<mlir::Operation *, std::uint32_t> timesRecorded;
};

} // namespace

void replay(Program &program, const Invocation &invocation, llvm::StringRef mark,
            const Executions &executions, const RunEnd &end,
            llvm::ArrayRef<StepObserver *> observers, EngineHost *host) {
  Replayer replayer(program, invocation, mark, executions, end, observers, host);
  for (const StepExecution *entry : executions.entries)
    replayer.visit(*entry, nullptr, 0);
}

} // namespace tlsp
