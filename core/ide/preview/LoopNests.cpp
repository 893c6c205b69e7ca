#include "core/ide/preview/LoopNests.h"

#include "core/ide/preview/Preview.h"
#include "core/source/Spelling.h"

#include "llvm/Support/Path.h"

namespace tlsp {

LoopNestQuery loopNestQuery(const Inputs &inputs, const Analysis &analysis,
                            RenderedPayload payload) {
  LoopNestQuery query{std::move(payload), {}};
  for (const RenderedOp &op : query.payload.ops) {
    const Step *step = query.origins.contains(op.madeBy) ? nullptr : findStep(analysis, op.madeBy);
    if (!step)
      continue;
    const SourceFile &file = inputs.files[step->nameSpan.file];
    std::string where = step->nameSpan.file == kMainFile
                            ? "line "
                            : llvm::sys::path::filename(file.path()).str() + ":";
    query.origins[op.madeBy] = where + std::to_string(file.lineOf(step->nameSpan.range.begin) + 1) +
                               ", " + shortOpName(step->opName);
  }
  return query;
}

} // namespace tlsp
