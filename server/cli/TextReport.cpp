#include "core/project/Files.h"
#include "core/source/Spelling.h"
#include "server/cli/Report.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Unicode.h"

#include <algorithm>
#include <array>

namespace tlsp::cli {
namespace {

/// Of a longer line, only the part around the finding is shown.
constexpr Offset kMaxExcerptBytes = 200;
constexpr Offset kLeadBytes = 60;
constexpr std::size_t kGutterWidth = 5;

Style styleOf(Severity severity) {
  constexpr std::array kStyles{Style::Red, Style::Yellow, Style::Blue, Style::Cyan};
  return kStyles[static_cast<std::size_t>(severity)];
}

/// Tabs become spaces, so that the carets line up on any terminal.
std::string shown(std::string_view text) {
  std::string result;
  for (char c : printable(text))
    result.append(c == '\t' ? 4 : 1, c == '\t' ? ' ' : c);
  return result;
}

std::size_t widthOf(const std::string &text) {
  int width = llvm::sys::unicode::columnWidthUTF8(text);
  return width < 0 ? text.size() : width;
}

Offset characterStart(const SourceFile &source, Offset offset) {
  return source.offset(source.position(offset, ColumnUnit::Byte), ColumnUnit::Byte);
}

std::string excerpt(const Place &place, Style style, const Console &console) {
  const SourceFile &source = place.source;
  std::uint32_t number = source.lineOf(place.range.begin);
  Range line = source.lineRange(number);
  if (line.empty() || isBytecode(source.text()))
    return "";

  Offset begin = std::clamp(place.range.begin, line.begin, line.end);
  Range window = line;
  if (line.size() > kMaxExcerptBytes && begin - line.begin > kLeadBytes)
    window.begin = characterStart(source, begin - kLeadBytes);
  if (window.size() > kMaxExcerptBytes)
    window.end = characterStart(source, window.begin + kMaxExcerptBytes);
  Offset end = std::clamp(place.range.end, begin, window.end);

  std::string lead =
      (window.begin > line.begin ? "..." : "") + shown(source.slice({window.begin, begin}));
  std::string marked = shown(source.slice({begin, end}));
  std::string rest = shown(source.slice({end, window.end})) + (window.end < line.end ? "..." : "");
  std::string gutter = std::to_string(number + 1);
  gutter.insert(0, kGutterWidth - std::min(gutter.size(), kGutterWidth), ' ');
  std::string carets = "^" + std::string(std::max<std::size_t>(widthOf(marked), 1) - 1, '~');
  return console.styled(Style::Dim, gutter + " | ") + lead + marked + rest + "\n" +
         console.styled(Style::Dim, std::string(gutter.size(), ' ') + " | ") +
         std::string(widthOf(lead), ' ') + console.styled(style, carets) + "\n";
}

std::string locationOf(const Place &place) {
  LineColumn start = place.start();
  return (place.path == "-" ? "<stdin>" : place.path) + ":" + std::to_string(start.line) + ":" +
         std::to_string(start.column) + ": ";
}

/// Indents the further lines, so that none of a script's output can pass for a finding.
std::string indented(llvm::StringRef text) {
  return llvm::join(llvm::split(text.rtrim(), '\n'), "\n      | ");
}

std::string escapeForGithub(std::string_view text, bool isProperty) {
  std::string result;
  for (char c : printable(text)) {
    if (c == '%' || c == '\n' || (isProperty && (c == ':' || c == ',')))
      result += "%" + llvm::toHex(llvm::StringRef(&c, 1));
    else
      result += c;
  }
  return result;
}

std::string annotation(const Finding &finding, const Place &place, const std::string &message) {
  constexpr std::array kCommands{"::error", "::warning", "::notice", "::notice"};
  LineColumn start = place.start();
  LineColumn end = place.end();
  std::string text = kCommands[static_cast<std::size_t>(finding.severity)];
  text += " file=" + escapeForGithub(displayPath(absolutePath(place.path)), true) +
          ",line=" + std::to_string(start.line) + ",endLine=" + std::to_string(end.line);
  // GitHub takes columns on a single line only, and its end column is inclusive.
  if (start.line == end.line)
    text += ",col=" + std::to_string(start.column) +
            ",endColumn=" + std::to_string(std::max(start.column, end.column - 1));
  return text + ",title=" + escapeForGithub(finding.rule, true) +
         "::" + escapeForGithub(message, false) + "\n";
}

} // namespace

std::string asText(const Reported &reported, const Console &console) {
  const Finding &finding = reported.finding;
  Style style = styleOf(finding.severity);
  std::string message = indented(finding.message);
  std::size_t firstLine = std::min(message.find('\n'), message.size());
  std::string text = console.styled(Style::Bold, locationOf(reported.place)) +
                     console.styled(style, std::string(severityName(finding.severity)) + ": ") +
                     console.styled(Style::Bold, message.substr(0, firstLine)) +
                     console.styled(Style::Dim, " [" + finding.rule + "]") +
                     printable(message.substr(firstLine)) + "\n" +
                     excerpt(reported.place, style, console);
  for (auto [related, place] : llvm::zip(finding.related, reported.related))
    text += printable(locationOf(place)) + console.styled(Style::Cyan, "note: ") +
            printable(indented(related.message)) + "\n" + excerpt(place, Style::Cyan, console);
  for (const Fix &fix : finding.fixes)
    text += console.styled(Style::Green, fix.safe ? "  fix: " : "  unsafe fix: ") +
            printable(indented(fix.title)) + "\n";
  return text + "\n";
}

std::string summaryOf(const Report &report, const Options &options, const Console &console) {
  std::size_t checked = 0;
  std::size_t safe = 0;
  std::size_t unsafe = 0;
  for (const FileReport *file : report.files()) {
    if (!file->checked)
      continue;
    ++checked;
    for (const Reported &reported : file->findings)
      if (const std::vector<Fix> &fixes = reported.finding.fixes; !fixes.empty())
        ++(std::ranges::any_of(fixes, &Fix::safe) ? safe : unsafe);
  }

  std::size_t errors = report.count(Severity::Error);
  std::size_t warnings = report.count(Severity::Warning);
  std::string text =
      "Checked " + countOf(checked, "file") + ": " +
      console.styled(errors > 0 ? Style::Red : Style::Plain, countOf(errors, "error")) + ", " +
      console.styled(warnings > 0 ? Style::Yellow : Style::Plain, countOf(warnings, "warning")) +
      ".";
  if (safe > 0 && !options.fix)
    text += " --fix can repair " + std::to_string(safe) + ".";
  if (unsafe > 0 && !options.unsafeFixes)
    text += " --fix --unsafe-fixes can repair " + std::to_string(safe + unsafe) + ".";
  return text + "\n";
}

std::string asGithubAnnotation(const Reported &reported) {
  const Finding &finding = reported.finding;
  std::string notes;
  for (auto [related, place] : llvm::zip(finding.related, reported.related))
    notes += "\n" + locationOf(place) + related.message;
  std::string text = annotation(finding, reported.place, finding.message + notes);
  // GitHub shows an annotation only in a file of the repository, which a generated one seldom is.
  if (const Place *generator = reported.generator())
    text += annotation(finding, *generator,
                       finding.message + "\n" + locationOf(reported.place) + kGeneratedOp + notes);
  return text;
}

} // namespace tlsp::cli
