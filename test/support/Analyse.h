#pragma once

#include "core/jobs/JobRunner.h"

#include <gtest/gtest.h>

namespace tlsp::test {

/// `@layer`: a `linalg.fill` into a 64x32 by 32x64 `linalg.matmul`, on tensors.
extern const std::string kMatmulPayload;

/// Spells out `!op`, `!value` and `!param` as `!transform.any_op`, `any_value` and `param<i64>`.
std::string expandTypes(std::string text);

/// A module with `helpers` and an entry point that has `%root` and this body, then `payload`.
/// Without helpers, the body starts on line 3. Types are expanded.
std::string script(const std::string &body, const std::string &payload = kMatmulPayload,
                   const std::string &helpers = "");

std::shared_ptr<Project> projectOf(std::string text, Settings settings = {});

/// The loop and the job runner that all tests of one program share.
EventLoop &loop();
JobRunner &jobs();

struct Analysed : Analysis {
  std::shared_ptr<const Project> project;

  std::string_view text(Span span) const;
  /// From 1.
  unsigned line(Span span) const;
  /// Each error and warning as "3: error use-after-consume %mm": line, severity, rule and the
  /// underlined text, in source order.
  std::vector<std::string> brief() const;
  /// The one finding of this rule. Throws if there are more or fewer.
  const Finding &only(std::string_view rule) const;
  /// The main file with the fix applied.
  std::string fixed(const Fix &fix) const;
};

/// Analyses in real jobs and waits. Findings come as found: no settings comment is read.
Analysed analyse(std::shared_ptr<const Project> project, AnalyseOptions options = {});
Analysed analyse(std::string text, AnalyseOptions options = {});

/// Asks a real job and waits.
template <typename Q>
auto ask(std::shared_ptr<const Project> project, Q query) {
  constexpr bool kRenders = std::is_same_v<Q, RenderRequest>;
  std::optional<JobResult<typename std::conditional_t<kRenders, SectionQuery, Q>::Answer>> result;
  auto keep = [&](auto answer) { result = std::move(answer); };
  Task task;
  if constexpr (kRenders)
    task = jobs().render(std::move(project), query, keep);
  else
    task = jobs().ask(std::move(project), std::move(query), keep);
  loop().runUntil([&] { return result.has_value(); });
  return std::move(result).value();
}

} // namespace tlsp::test
