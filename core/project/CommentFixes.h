#pragma once

#include "core/findings/Finding.h"
#include "core/syntax/Outline.h"

namespace tlsp {

/// Adds `// transform-lsp: ignore=RULE` above the finding's statement. `outline` is that of the
/// file the finding lies in.
Fix ignoreRuleFix(const Outline &outline, const Finding &finding);

/// Adds a comment with these settings at the top of the file.
Fix addSettingsFix(const SourceFile &file, const std::string &settings);

/// Gives a placeholder this value: in the comment that defines it, or in a new one at the top.
TextEdit defineEdit(const Outline &outline, const std::string &name, const std::string &value);

/// Adds the `expected-*` comments that make `mlir-opt --verify-diagnostics` accept the finding.
/// There is none when MLIR is not known to report it, or reports it in another file.
std::optional<Fix> expectDiagnosticFix(const Outline &outline, const Finding &finding);

} // namespace tlsp
