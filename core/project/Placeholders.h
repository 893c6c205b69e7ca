#pragma once

#include "core/findings/Finding.h"
#include "core/project/Inputs.h"
#include "core/syntax/Outline.h"

namespace tlsp {

/// The first template placeholder in a part of the file, comments aside: `${X}`, `$X`, `@X@`,
/// `{{x}}` or `{% ... %}`.
std::optional<Range> findPlaceholder(const Outline &outline, Range part);

/// The same, for the first that has no value among `defines`.
std::optional<Range> findUnfilledPlaceholder(const Outline &outline, Range part,
                                             const Defines &defines);

/// The name that a `define` gives a placeholder or bare word its value by. Empty for an expression
/// or a statement of the template's own language.
std::string placeholderName(std::string_view placeholder);

/// Whether a word looks like `TILE` or `__SIZE_M__`, as no keyword of MLIR does.
bool isPlaceholderWord(std::string_view word);

/// The edits that put the values in place of their placeholders and bare words, in text order.
/// `part` starts and ends between tokens.
std::vector<TextEdit> fillPlaceholders(const SourceFile &file, Range part, const Defines &defines);

/// All that MLIR reads in place of the text: those, and the first option of a knob that needs it.
std::vector<TextEdit> fillsOf(const SourceFile &file, Range part, const Settings &settings);

/// Drops the fixes that would write over a placeholder with what only its present value calls for.
void keepPlaceholders(std::vector<Finding> &findings, const Inputs &inputs);

/// Reads `NAME=VALUE`.
std::optional<std::pair<std::string, std::string>> parseDefine(std::string_view text);

} // namespace tlsp
