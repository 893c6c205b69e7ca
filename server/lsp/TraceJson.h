#pragma once

#include "core/query/Analysis.h"
#include "core/query/Queries.h"
#include "server/lsp/Convert.h"

namespace tlsp::lsp {

/// Writes a trace as the types of docs/protocol.md.
struct TraceJson {
  const Converter &convert;
  /// The files that the spans refer to.
  const std::vector<SourceFile> &files;
  const std::string &documentUri;

  Json location(Span span) const;
  Json association(const Association &association) const;
  /// One for each section that holds a script.
  Json runs(const Analysis &analysis) const;
  /// One tree for each run.
  Json steps(const Analysis &analysis, bool withAssociations) const;

private:
  Json step(const Step &step, bool withAssociations) const;
};

/// The step that `params.step` names, if any. Throws `InvalidParams` if it is no step id.
std::optional<StepId> stepIn(const Json &params);

} // namespace tlsp::lsp
