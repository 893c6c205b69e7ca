#include "server/cli/Fixer.h"

#include "core/findings/RuleIds.h"

#include <algorithm>

namespace tlsp::cli {
namespace {

constexpr unsigned kMaxRounds = 100;

auto syntaxErrors(const std::vector<Finding> &findings) {
  return std::ranges::count(findings, rule::kSyntaxError, &Finding::rule);
}

/// Edits that only touch clash too: their order would be a guess.
bool clash(const TextEdit &left, const TextEdit &right) {
  return left.range.begin <= right.range.end && right.range.begin <= left.range.end;
}

std::string withLineEnding(std::string_view text, std::string_view ending) {
  std::string result;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\n' && (at == 0 || text[at - 1] != '\r'))
      result += ending;
    else
      result += text[at];
  }
  return result;
}

} // namespace

Fixer::Fixer(SourceFile original, bool allowUnsafe)
    : allowUnsafe(allowUnsafe), accepted(std::move(original)),
      seenTexts{std::hash<std::string_view>()(accepted.text())} {}

void Fixer::judge(std::vector<Finding> findings) {
  if (!proposed) {
    acceptedFindings = std::move(findings);
  } else if (syntaxErrors(findings) <= syntaxErrors(acceptedFindings) &&
             seenTexts.insert(std::hash<std::string_view>()(proposed->text())).second) {
    accepted = *proposed;
    acceptedFindings = std::move(findings);
    applied += proposedFixes.size();
  } else if (proposedFixes.size() > 1) {
    oneAtATime = true;
  } else {
    refused.push_back(proposedFixes.front());
  }
}

std::vector<TextEdit> Fixer::chooseEdits() {
  proposedFixes.clear();
  std::vector<TextEdit> edits;
  for (const Finding &finding : acceptedFindings) {
    if (finding.span.file != kMainFile)
      continue;
    const Fix *best = nullptr;
    for (const Fix &fix : finding.fixes)
      if ((fix.safe || allowUnsafe) && !fix.edits.empty() &&
          std::ranges::count(refused, fix) == 0 && (!best || (fix.safe && !best->safe)))
        best = &fix;
    if (!best || std::ranges::find_first_of(best->edits, edits, clash) != best->edits.end())
      continue;
    proposedFixes.push_back(*best);
    for (const TextEdit &edit : best->edits)
      edits.push_back({edit.range, withLineEnding(edit.text, accepted.lineEnding())});
    if (oneAtATime)
      break;
  }
  return edits;
}

std::size_t Fixer::declinedCount() const {
  return std::ranges::count_if(acceptedFindings, [&](const Finding &finding) {
    return finding.span.file == kMainFile &&
           std::ranges::any_of(finding.fixes,
                               [&](const Fix &fix) { return fix.safe || allowUnsafe; });
  });
}

std::optional<SourceFile> Fixer::advance(std::vector<Finding> findings) {
  judge(std::move(findings));
  std::vector<TextEdit> edits = chooseEdits();
  if (edits.empty() || ++rounds > kMaxRounds)
    return std::nullopt;
  proposed = SourceFile(accepted.path(), applyEdits(accepted.text(), std::move(edits)));
  return proposed;
}

} // namespace tlsp::cli
