#pragma once

#include "core/findings/Finding.h"
#include "core/syntax/Outline.h"

namespace tlsp {

/// Adds `// transform-lsp: ignore=RULE` above the finding's statement. `outline` is that of the
/// file the finding lies in.
Fix ignoreRuleFix(const Outline &outline, const Finding &finding);

/// Adds a comment with these settings at the top of the file.
Fix addSettingsFix(const SourceFile &file, const std::string &settings);

/// Adds the `expected-*` comments that make `mlir-opt --verify-diagnostics` accept the finding.
/// There is none when MLIR is not known to report it, or reports it in another file.
std::optional<Fix> expectDiagnosticFix(const Outline &outline, const Finding &finding);

} // namespace tlsp
