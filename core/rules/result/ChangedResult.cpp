#include "core/rules/Rule.h"

namespace tlsp {

// Found by core/verify, which executes the payload.
extern const Rule kChangedResultRule{
    .id = rule::kChangedResult,
    .summary = "After this step a function computes something else.",
    .explanation =
        "Most transform ops do not check that what they do is legal. `--verify` executes each "
        "function that the script changed, before and after, on the same inputs, and puts this "
        "finding on the first step after which the results differ. A crash, an access out of "
        "bounds or an endless loop that only the transformed code has counts too. `--reproducer` "
        "writes the two functions and their inputs as a file for `mlir-runner`.",
};

} // namespace tlsp
