#include "core/rules/Rule.h"

namespace tlsp {

// Found by core/jobs, which owns the sandbox.
extern const Rule kSandboxDeniedRule{
    .id = rule::kSandboxDenied,
    .summary = "A step tried to write a file, start a program, open a socket or send a signal.",
    .explanation =
        "Opening a script must be safe, so runs are sandboxed. Passes such as "
        "`snapshot-op-locations`, and those that call a GPU compiler, cannot run here. Move the "
        "pass out of the script, check the file with `--static`, or, if you trust every file that "
        "you open, lift the sandbox with `--no-sandbox`.",
};

} // namespace tlsp
