#include "core/rules/Rule.h"

namespace tlsp {

// Found by core/jobs, which outlives the process that crashed.
extern const Rule kCrashRule{
    .id = rule::kCrash,
    .summary = "MLIR crashed while it ran a step.",
    .explanation =
        "Many transform ops take their preconditions on trust, and `mlir-opt` would crash here "
        "too. The finding is on the step that was running, with the calls that led to it; all "
        "findings up to then are kept. Check what the step's operands hold, with hover or "
        "`--trace`.",
};

} // namespace tlsp
