#include "core/rules/Rule.h"

namespace tlsp {

// Found by core/query/RunFindings.cpp, from what the run says of itself.
extern const Rule kNotRunRule{
    .id = rule::kNotRun,
    .summary = "A script was not run, or not to its end.",
    .explanation = "This rule is off until `--require-run` or the setting `rules` turns it on. The "
                   "message gives the reason and what to do. A library that is run only through "
                   "other scripts can say `// transform-lsp: ignore-file=not-run`.",
};

} // namespace tlsp
