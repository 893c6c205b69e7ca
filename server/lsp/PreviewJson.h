#pragma once

#include "server/lsp/TraceJson.h"

namespace tlsp::lsp {

/// Writes the result of `transform/preview`. Its texts and lists of ops run to megabytes, so they
/// go straight to text and never become `Json` values.
class PreviewJson {
public:
  /// `fields` are the small ones: an object that is not empty.
  PreviewJson(const TraceJson &trace, Json fields, bool withOps);

  void add(std::string_view name, const RenderedPayload &payload);
  std::string finish() && { return std::move(text += '}'); }

private:
  void addString(const std::string &value);
  void addOps(const RenderedPayload &payload);

  const TraceJson &trace;
  bool withOps;
  std::string text;
};

} // namespace tlsp::lsp
