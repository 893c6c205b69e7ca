#include "core/rules/Rule.h"
#include "core/rules/support/Example.h"

namespace tlsp {

// Found by core/project, which reads the settings.
extern const Rule kBadSettingsRule{
    .id = rule::kBadSettings,
    .severity = Severity::Warning,
    .summary = "A setting is unknown or wrong, or asks for a run that cannot happen.",
    .explanation = "This covers `// transform-lsp:` comments and `.transform-lsp.json`. The faulty "
                   "setting is left out and the others apply.",
    .broken = TLSP_EXAMPLE(R"(
    // transform-lsp: entrypoint=__transform_main)"),
    .repaired = TLSP_EXAMPLE(R"(
    // transform-lsp: entry-point=__transform_main)"),
};

} // namespace tlsp
