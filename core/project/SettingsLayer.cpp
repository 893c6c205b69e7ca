#include "core/project/SettingsLayer.h"

#include "core/findings/RuleIds.h"
#include "core/source/Spelling.h"

#include "llvm/ADT/StringExtras.h"

#include <algorithm>

namespace tlsp {

void SettingsLayer::overrideWith(const SettingsLayer &stronger) {
  auto take = [&](auto... fields) {
    ((this->*fields = stronger.*fields ? stronger.*fields : this->*fields), ...);
  };
  using Self = SettingsLayer;
  take(&Self::payload, &Self::libraries, &Self::entryPoint, &Self::rootTag, &Self::bindings,
       &Self::passesBefore, &Self::allowUnregisteredDialects, &Self::run, &Self::isTemplate,
       &Self::drivers, &Self::tablegenFiles, &Self::tablegenIncludes, &Self::timeoutSeconds,
       &Self::memoryMegabytes, &Self::workgroupKilobytes);
  for (const auto &[name, value] : stronger.defines)
    defines[name] = value;
  for (const auto &[name, operands] : stronger.consumedOperands)
    consumedOperands[name] = operands;
  for (const auto &[id, severity] : stronger.severities)
    severities[id] = severity;
  execution.overrideWith(stronger.execution);
}

bool SettingsLayer::shapesRun() const {
  return payload || libraries || entryPoint || rootTag || bindings || passesBefore;
}

std::optional<Binding> parseBinding(std::string_view text) {
  llvm::StringRef rest = text;
  Binding binding;
  if (rest.consume_front("#")) {
    binding.kind = Binding::Kind::Integers;
    for (llvm::StringRef number : llvm::split(rest, ';'))
      if (number.getAsInteger(10, binding.integers.emplace_back()))
        return std::nullopt;
  } else {
    binding.kind = rest.consume_front("^") ? Binding::Kind::Results : Binding::Kind::Ops;
    binding.opName = rest.str();
  }
  return rest.empty() ? std::nullopt : std::optional(binding);
}

Finding badSettings(Span span, std::string message, Severity severity) {
  return {rule::kBadSettings, severity, span, std::move(message)};
}

Finding unknownName(Span span, std::string_view what, std::string_view typed,
                    std::span<const std::string_view> known) {
  Finding finding = badSettings(
      span, "unknown " + std::string(what) + " '" + std::string(typed) + "'", Severity::Warning);
  NearestName nearest(typed, typed.size() > 5 ? 3 : 2);
  for (std::string_view name : known)
    nearest.consider(name);
  if (const auto &best = nearest.best()) {
    finding.message += "; did you mean '" + *best + "'?";
    finding.fixes.push_back({"Write " + *best, false, {{span.range, *best}}});
  } else if (what == "rule") {
    finding.message += "; transform-lsp --explain lists the rules";
  } else {
    finding.message += "; expected one of " + llvm::join(known, ", ");
  }
  return finding;
}

bool isRuleId(std::string_view name) { return std::ranges::count(rule::kAll, name) > 0; }

} // namespace tlsp
