#include "core/ir/Invalidation.h"

#include "core/ir/ScriptOps.h"
#include "core/source/Assert.h"

namespace tlsp {

InvalidatedHandle Invalidation::of(mlir::Value handle, const SourceIndex &source) const {
  precondition(consumer && (consumed || victim), "something was consumed or erased");
  Span definition = source.definitionSpan(handle);
  auto named = [&](mlir::Operation *op) {
    Span at = source.nameSpan(op);
    return InvalidatedHandle::ScriptOp{at, displayName(op),
                                       source.file(at.file).lineOf(at.range.begin),
                                       source.fileNameOf(at, definition)};
  };
  InvalidatedHandle plain{
      source.name(handle), definition, handleKind(handle.getType()), cause, certain, derived,
      named(consumer)};
  if (!calls.empty())
    plain.call = named(calls.front());
  plain.through = consumed ? source.name(consumed->get()) : victim->opName;
  if (consumed)
    plain.throughKind = handleKind(consumed->get().getType());
  return plain;
}

} // namespace tlsp
