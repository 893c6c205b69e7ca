#pragma once

#include "core/rules/RuleContext.h"

namespace tlsp {

/// Says so in the finding if the rejected statement is written as versions after 22 write it.
void hintAtNewerMlir(RuleContext &context, const LoadProblem &problem, Finding &finding);

} // namespace tlsp
