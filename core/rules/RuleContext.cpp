#include "core/rules/RuleContext.h"

#include "core/rules/support/OpNames.h"

namespace tlsp {

bool RuleContext::targetsOtherToolchain() {
  auto isForeign = [&](const LoadProblem &problem) {
    if (problem.kind == LoadProblem::Kind::UnknownDialect)
      return true;
    if (problem.kind != LoadProblem::Kind::UnknownOp)
      return false;
    std::string name = fullOpName(program.context, problem);
    return !findRenamedOp(name) && !nearestOpName(program.context, name);
  };
  if (!otherToolchain)
    otherToolchain =
        program.inputs.driver || program.inputs.settings.isTemplate ||
        (program.inputs.runLine.isForeign && program.inputs.settings.obstacle != Obstacle::None) ||
        (program.inputs.runLine.isBorrowed &&
         (program.inputs.runLine.isForeign || !program.payloadProblem.empty())) ||
        llvm::any_of(program.problems, isForeign);
  return *otherToolchain;
}

} // namespace tlsp
