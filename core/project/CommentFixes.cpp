#include "core/project/CommentFixes.h"

#include "core/project/Expectations.h"
#include "core/project/SettingsComments.h"

#include <algorithm>
#include <map>

namespace tlsp {

static TextEdit commentAbove(const SourceFile &file, std::uint32_t line, const std::string &text) {
  Offset begin = file.lineRange(line).begin;
  return {{begin, begin},
          std::string(file.indentationAt(begin)) + "// " + text + std::string(file.lineEnding())};
}

Fix ignoreRuleFix(const Outline &outline, const Finding &finding) {
  const SourceFile &file = outline.file;
  const Statement *statement = outline.statementAt(finding.span.range.begin);
  std::uint32_t line = file.lineOf(statement ? statement->range.begin : finding.span.range.begin);
  // An expectation counts lines, so nothing may come between it and its statement.
  std::vector<Expectation> expectations = readExpectations(outline);
  std::ranges::reverse(expectations);
  for (const Expectation &expectation : expectations) {
    Offset comment = expectation.range.begin;
    if (file.lineOf(comment) + 1 == line &&
        file.slice(file.lineRange(line - 1)).substr(file.indentationAt(comment).size(), 2) == "//")
      --line;
  }
  return {
      "Ignore " + finding.rule + " here",
      false,
      {commentAbove(file, line, std::string(kSettingsCommentMark) + " ignore=" + finding.rule)}};
}

Fix addSettingsFix(const SourceFile &file, const std::string &settings) {
  return {"Run the script with " + settings,
          false,
          {commentAbove(file, 0, std::string(kSettingsCommentMark) + " " + settings)}};
}

TextEdit defineEdit(const Outline &outline, const std::string &name, const std::string &value) {
  std::string pair = name + "=" + value;
  if (pair.find_first_of(" \t") != std::string::npos)
    pair = pair.find('"') == std::string::npos ? '"' + pair + '"' : "'" + pair + "'";
  std::map<std::string, Range> written = readSettingsComments(outline).defines;
  auto found = written.find(name);
  if (found == written.end())
    return commentAbove(outline.file, 0, std::string(kSettingsCommentMark) + " define=" + pair);
  Range range = found->second;
  if (char before = outline.file.text()[range.begin - 1]; before == '"' || before == '\'')
    range = {range.begin - 1, range.end + 1};
  return {range, pair};
}

std::optional<Fix> expectDiagnosticFix(const Outline &outline, const Finding &finding) {
  if (finding.upstream.empty())
    return std::nullopt;
  const SourceFile &file = outline.file;
  std::map<std::uint32_t, TextEdit> byLine;
  for (const MlirDiagnostic &diagnostic : finding.upstream) {
    if (diagnostic.span && diagnostic.span->file != finding.span.file)
      return std::nullopt;

    std::uint32_t line = file.lineOf(diagnostic.span.value_or(finding.span).range.begin);
    std::string text = "expected-" + std::string(kindName(diagnostic.kind)) +
                       (diagnostic.span ? " @below {{" : " @unknown {{") +
                       diagnostic.message.substr(0, diagnostic.message.find_first_of("\r\n")) +
                       "}}";
    TextEdit edit = commentAbove(file, line, text);
    auto [known, isNew] = byLine.emplace(line, edit);
    if (!isNew && known->second.text.find(edit.text) == std::string::npos)
      known->second.text += edit.text;
  }
  Fix fix{"Expect this " + std::string(kindName(finding.upstream.front().kind)), false, {}};
  for (auto &[line, edit] : byLine)
    fix.edits.push_back(std::move(edit));
  return fix;
}

} // namespace tlsp
