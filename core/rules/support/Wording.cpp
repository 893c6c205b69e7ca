#include "core/rules/support/Wording.h"

#include "core/ir/MlirWording.h"

namespace tlsp {

std::string listOf(llvm::ArrayRef<std::string> items, std::size_t limit) {
  if (items.size() > limit)
    return concat(llvm::join(items.take_front(limit), ", "), " and ", items.size() - limit,
                  " more");
  if (items.size() < 2)
    return items.empty() ? "" : items.front();
  return concat(llvm::join(items.drop_back(), ", "), " and ", items.back());
}

std::string bracketed(llvm::ArrayRef<std::int64_t> numbers) {
  std::string text = "[";
  for (std::int64_t number : numbers)
    text += (text.size() > 1 ? ", " : "") + std::to_string(number);
  return text + "]";
}

std::string anOp(mlir::OperationName name) {
  llvm::StringRef text = name.getStringRef();
  // Some dialects are read letter by letter.
  bool startsWithVowel =
      text.find_first_of("aeio") == 0 || text.starts_with("scf.") || text.starts_with("llvm.");
  return concat(startsWithVowel ? "an " : "a ", text);
}

std::string shapeText(llvm::ArrayRef<std::int64_t> shape) {
  std::string text;
  for (std::int64_t size : shape)
    text += concat(text.empty() ? "" : "x", size < 0 ? "?" : std::to_string(size));
  return text;
}

std::string listOf(const std::vector<NameCount> &counts) {
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto &[name, count] : counts)
    parts.push_back(concat(count, " ", name));
  return listOf(parts);
}

std::string tidyMessage(llvm::StringRef message) {
  llvm::StringRef line =
      wording::splitOffOpName(message).second.trim().split('\n').first.rtrim(" :");
  constexpr std::size_t kLongest = 400;
  if (line.size() <= kLongest)
    return line.str();
  return line.substr(0, line.rfind(' ', kLongest)).str() + " ...";
}

void relate(Finding &finding, std::optional<Span> span, std::string message) {
  constexpr std::size_t kMostLinks = 8;
  if (!span || finding.related.size() >= kMostLinks)
    return;
  Related link{*span, std::move(message)};
  if (!llvm::is_contained(finding.related, link))
    finding.related.push_back(std::move(link));
}

void relateDiagnostics(Finding &finding, llvm::ArrayRef<MlirDiagnostic> diagnostics) {
  for (const MlirDiagnostic &diagnostic : diagnostics) {
    if (diagnostic.span && !diagnostic.span->range.empty() &&
        !diagnostic.span->contains(finding.span))
      relate(finding, diagnostic.span, tidyMessage(diagnostic.message));
  }
}

Finding findingOf(const char *rule, Severity severity, const LoadProblem &problem) {
  Finding finding{rule, severity, problem.span, tidyMessage(problem.message)};
  finding.upstream = problem.upstream;
  if (!problem.upstream.empty())
    relateDiagnostics(finding, llvm::ArrayRef(problem.upstream).drop_front());
  return finding;
}

Finding rejectionOf(RuleContext &context, const char *rule, const LoadProblem &problem) {
  // No toolchain reads brackets that do not pair up, which we find without MLIR.
  bool isCertain = problem.upstream.empty() && !context.program.inputs.settings.isTemplate;
  if (problem.inScript || isCertain || !context.targetsOtherToolchain())
    return findingOf(rule, Severity::Error, problem);
  Finding finding = findingOf(rule, Severity::Info, problem);
  finding.message =
      "MLIR 22 cannot read this payload, so the script is analysed alone: " + finding.message;
  return finding;
}

void suggestName(Finding &finding, Range range, const std::string &name) {
  finding.message += "; did you mean " + name + "?";
  finding.fixes.push_back({"Change to " + name, false, {{range, name}}});
}

} // namespace tlsp
