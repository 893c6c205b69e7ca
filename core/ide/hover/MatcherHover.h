#pragma once

#include "core/ide/Markup.h"
#include "core/query/Analysis.h"
#include "core/query/Queries.h"

namespace tlsp {

/// Whether the step is a `foreach_match` or a `collect_matching`.
bool triesMatchers(const Step &step);
/// One for each section whose trace has such a step.
std::vector<MatchersQuery> matchersQueries(const Analysis &analysis);

/// Adds what the matchers made of the payload op whose name is at `subject`, or what the matcher
/// named there made of the ops. The spans are in `files`.
void describeMatching(Markup &markup, const std::vector<MatcherTable> &tables,
                      const std::vector<SourceFile> &files, Span subject);

} // namespace tlsp
