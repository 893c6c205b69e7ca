// Compiled with -fno-access-control: everything that depends on the interpreter's private members
// is in this file.

#include "core/engines/builtin/Interception.h"

#include "core/source/Assert.h"

#include "llvm/Support/SaveAndRestore.h"

namespace tlsp {
namespace {

using ApplyTable = transform::TransformOpInterface::Concept;
using EffectsTable = mlir::MemoryEffectOpInterface::Concept;

struct Installed {
  InterpreterHooks *hooks = nullptr;
  llvm::DenseMap<const ApplyTable *, decltype(ApplyTable::apply)> applies;
  llvm::DenseMap<const EffectsTable *, decltype(EffectsTable::getEffects)> effects;
  /// The state of the run, while a step is running.
  transform::TransformState *state = nullptr;
  /// The innermost op whose hook has been called.
  mlir::Operation *started = nullptr;
};

Installed &installed() {
  static Installed current;
  return current;
}

/// The interpreter's own listener, which also tells what it sees.
class ReportingListener : public transform::ErrorCheckingTrackingListener {
public:
  ReportingListener(transform::TransformState &state, mlir::Operation *op,
                    const transform::TrackingListenerConfig &config, PendingApply::Events events)
      : ErrorCheckingTrackingListener(state, llvm::cast<transform::TransformOpInterface>(op),
                                      config),
        events(events) {}

  void notifyOperationErased(mlir::Operation *op) override {
    events.erased(op);
    TrackingListener::notifyOperationErased(op);
  }

  void notifyMatchFailure(mlir::Location location,
                          llvm::function_ref<void(mlir::Diagnostic &)> reason) override {
    events.matchFailed(location, reason);
    ErrorCheckingTrackingListener::notifyMatchFailure(location, reason);
  }

  using TrackingListener::notifyOperationReplaced;
  void notifyOperationReplaced(mlir::Operation *op, mlir::ValueRange values) override {
    events.replacing(op, [&] {
      mlir::Operation *replacement = nullptr;
      mlir::DiagnosedSilenceableFailure found = findReplacementOp(replacement, op, values);
      bool succeeded = found.succeeded();
      (void)found.silence();
      return succeeded ? replacement : nullptr;
    });
    TrackingListener::notifyOperationReplaced(op, values);
  }

  void notifyPayloadReplacementNotFound(mlir::Operation *op, mlir::ValueRange values,
                                        mlir::DiagnosedSilenceableFailure &&diagnostic) override {
    llvm::SmallVector<mlir::Value> handles;
    (void)getTransformState().getHandlesForPayloadOp(op, handles, /*includeOutOfScope=*/true);
    if (auto *alive = llvm::find_if_not(handles, config.skipHandleFn); alive != handles.end())
      events.replacementNotFound(*alive, op, values);
    ErrorCheckingTrackingListener::notifyPayloadReplacementNotFound(op, values,
                                                                    std::move(diagnostic));
  }

private:
  PendingApply::Events events;
};

class Call final : public PendingApply {
public:
  Call(const ApplyTable *table, mlir::Operation *op, transform::TransformRewriter &rewriter,
       transform::TransformResults &results, transform::TransformState &state)
      : table(table), op(op), rewriter(rewriter), results(results), state(state) {}

  Applied apply(Events events) override {
    ReportingListener listener(state, op, rewriter.listener->config, events);
    transform::TransformRewriter reporting(op->getContext(), &listener);
    mlir::DiagnosedSilenceableFailure status =
        installed().applies.lookup(table)(table, op, reporting, results, state);
    mlir::DiagnosedSilenceableFailure tracking = listener.checkAndResetError();
    bool counts =
        !tracking.succeeded() && op->hasTrait<transform::ReportTrackingListenerFailuresOpTrait>() &&
        !op->hasAttr(
            transform::FindPayloadReplacementOpInterface::kSilenceTrackingFailuresAttrName);
    if (counts && status.succeeded())
      return {std::move(tracking), true};
    if (counts && status.isSilenceableFailure())
      status.attachNote() << "tracking listener also failed: " << tracking.getMessage();
    (void)tracking.silence();
    return {std::move(status), false};
  }

  mlir::DiagnosedSilenceableFailure applyUnwatched() override {
    return installed().applies.lookup(table)(table, op, rewriter, results, state);
  }

  Payload result(unsigned number) const override {
    Payload payload;
    llvm::append_range(payload.ops, results.operations[number]);
    llvm::append_range(payload.values, results.values[number]);
    llvm::append_range(payload.params, results.params[number]);
    return payload;
  }

private:
  const ApplyTable *table;
  mlir::Operation *op;
  transform::TransformRewriter &rewriter;
  transform::TransformResults &results;
  transform::TransformState &state;
};

mlir::DiagnosedSilenceableFailure interceptApply(const ApplyTable *table, mlir::Operation *op,
                                                 transform::TransformRewriter &rewriter,
                                                 transform::TransformResults &results,
                                                 transform::TransformState &state) {
  Installed &current = installed();
  // A pass may start an interpreter of its own, whose steps are not ours.
  if (current.state && current.state != &state)
    return current.applies.lookup(table)(table, op, rewriter, results, state);
  llvm::SaveAndRestore running(current.state, &state);
  llvm::SaveAndRestore started(current.started, op);
  Call call(table, op, rewriter, results, state);
  return current.hooks->step(op, state, call);
}

void interceptEffects(const EffectsTable *table, mlir::Operation *op,
                      llvm::SmallVectorImpl<mlir::MemoryEffects::EffectInstance> &effects) {
  Installed &current = installed();
  bool aboutToStart = current.state && current.started != op &&
                      current.state->regionStack.back()->currentTransform.getOperation() == op;
  if (!aboutToStart || !current.hooks->hasUnsafeOperand(op))
    current.effects.lookup(table)(table, op, effects);
}

} // namespace

Interception::Interception(mlir::MLIRContext &context, InterpreterHooks &hooks) {
  Installed &current = installed();
  precondition(!current.hooks, "no other run is being watched");
  current.hooks = &hooks;
  for (mlir::RegisteredOperationName name : context.getRegisteredOperations()) {
    ApplyTable *apply = name.getInterface<transform::TransformOpInterface>();
    if (!apply)
      continue;
    current.applies[apply] = std::exchange(apply->apply, interceptApply);
    if (EffectsTable *effects = name.getInterface<mlir::MemoryEffectOpInterface>())
      current.effects[effects] = std::exchange(effects->getEffects, interceptEffects);
  }
}

Interception::~Interception() {
  Installed &current = installed();
  for (auto [table, original] : current.applies)
    const_cast<ApplyTable *>(table)->apply = original;
  for (auto [table, original] : current.effects)
    const_cast<EffectsTable *>(table)->getEffects = original;
  current = Installed();
}

Payload mappedPayload(const transform::TransformState &state, mlir::Value handle) {
  Payload payload;
  const auto *scope = state.mappings.find(handle.getParentRegion());
  if (scope == state.mappings.end())
    return payload;
  const transform::TransformState::Mappings &mappings = *scope->second;
  if (auto ops = mappings.direct.find(handle); ops != mappings.direct.end())
    llvm::copy_if(ops->second, std::back_inserter(payload.ops), std::identity());
  else if (auto values = mappings.values.find(handle); values != mappings.values.end())
    llvm::append_range(payload.values, values->second);
  else if (auto params = mappings.params.find(handle); params != mappings.params.end())
    llvm::append_range(payload.params, params->second);
  return payload;
}

bool isMapped(const transform::TransformState &state, mlir::Value handle) {
  const auto *scope = state.mappings.find(handle.getParentRegion());
  return scope != state.mappings.end() && scope->second->direct.contains(handle);
}

} // namespace tlsp
