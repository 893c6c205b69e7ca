#include "core/rules/Rule.h"

namespace tlsp {

// Found by core/jobs, which stops the run.
extern const Rule kTimeoutRule{
    .id = rule::kTimeout,
    .summary = "A run went past its time limit.",
    .explanation =
        "The finding is on the step that was running. The usual causes are patterns in one "
        "`transform.apply_patterns` that undo each other, which belong in separate steps, and "
        "unrolling a vector that was never tiled. If the script is simply slow, raise the limit "
        "with `--timeout`.",
};

} // namespace tlsp
