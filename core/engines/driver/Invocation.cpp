#include "core/engines/driver/Invocation.h"

#include "core/ir/Excerpt.h"
#include "core/project/Files.h"
#include "core/project/Placeholders.h"

#include "llvm/ADT/StringExtras.h"

namespace tlsp {

static Range partOf(const Program &program, FileId file, std::uint32_t payloadSection) {
  const Inputs &inputs = program.inputs;
  if (file == inputs.payload && !inputs.payloadSections.empty())
    return inputs.payloadSections.at(payloadSection);
  return file == kMainFile ? program.section : Range{0, inputs.files[file].size()};
}

/// `mlir-opt` 22 checks `expected-*` comments even without `--verify-diagnostics`, and keeps to
/// itself the diagnostics that they name.
static void disarmExpectations(const SourceFile &source, Range part, std::vector<TextEdit> &edits) {
  constexpr std::string_view kExpected = "expected-";
  if (source.slice(part).find(kExpected) == std::string_view::npos)
    return;
  for (Range comment : lex(source.text(), part).comments)
    if (source.slice(comment).find(kExpected) != std::string_view::npos)
      edits.push_back({comment, ""});
}

static Excerpt excerptOf(const SourceFile &source, FileId file, Range part,
                         std::vector<TextEdit> edits) {
  Excerpt excerpt(file, source);
  // Some passes write line numbers into the payload.
  if (part.begin > 0)
    excerpt.skip({0, part.begin});
  std::ranges::stable_sort(edits, {}, &TextEdit::range);
  Offset copied = part.begin;
  for (const TextEdit &edit : edits) {
    excerpt.copy({copied, edit.range.begin});
    excerpt.insert(edit.text, edit.range.begin);
    copied = edit.range.end;
  }
  excerpt.copy({copied, part.end});
  return excerpt;
}

Invocation::Invocation(DriverHost &host, Program &program, std::uint32_t payloadSection,
                       DriverCall call, const Insertions &insertions)
    : program(program) {
  for (FileId file = 0; file < program.inputs.files.size(); ++file) {
    const SourceFile &source = program.inputs.files[file];
    if (llvm::none_of(call.arguments,
                      [&](llvm::StringRef word) { return word.contains(fileSlot(file)); }))
      continue;
    if (isBytecode(source.text())) {
      call.files[file] = source.text();
      continue;
    }
    Range part = partOf(program, file, payloadSection);
    std::vector<TextEdit> edits = fillsOf(source, part, program.inputs.settings);
    disarmExpectations(source, part, edits);
    if (auto added = insertions.find(file); added != insertions.end())
      llvm::append_range(edits, added->second);
    auto excerpt = std::make_shared<const Excerpt>(excerptOf(source, file, part, std::move(edits)));
    call.files[file] = excerpt->text();
    bufferNames[file] = program.source.add(std::move(excerpt));
  }
  output = host.callDriver(call);
  readDiagnostics();
}

std::optional<Span> Invocation::spanOf(llvm::StringRef path, unsigned line, unsigned column) const {
  for (const auto &[file, name] : bufferNames)
    if (auto given = output.paths.find(file);
        given != output.paths.end() && given->second == path && line > 0)
      return program.source.span(mlir::FileLineColLoc::get(&program.context, name, line, column));
  return std::nullopt;
}

std::string Invocation::withOwnPaths(llvm::StringRef text) const {
  std::string result = text.str();
  // From the last, since the path of an earlier file may be the start of a later one's.
  for (const auto &[file, path] : llvm::reverse(output.paths))
    result =
        llvm::join(llvm::to_vector(llvm::split(result, path)), program.inputs.files[file].path());
  return result;
}

/// Reads `PATH:LINE:COLUMN: KIND: MESSAGE`, where the place may also be any other text.
void Invocation::readDiagnostics() {
  constexpr std::array<llvm::StringLiteral, 4> kKinds{
      ": error: ", ": warning: ", ": remark: ", ": note: "};
  llvm::SmallVector<llvm::StringRef> lines;
  llvm::StringRef(output.error).split(lines, '\n');
  for (auto [index, line] : llvm::enumerate(lines)) {
    // A quoted source line can hold anything; a caret follows it.
    if (index + 1 < lines.size() && lines[index + 1].trim(" \t~") == "^")
      continue;
    const auto *kind =
        std::ranges::min_element(kKinds, {}, [&](llvm::StringRef one) { return line.find(one); });
    if (!line.contains(*kind))
      continue;
    auto [place, message] = line.split(*kind);
    auto [pathAndLine, columnText] = place.rsplit(':');
    auto [path, lineText] = pathAndLine.rsplit(':');
    unsigned lineNumber = 0;
    unsigned column = 0;
    bool isPlaced = !lineText.getAsInteger(10, lineNumber) && !columnText.getAsInteger(10, column);
    diagnostics.push_back({static_cast<MlirDiagnostic::Kind>(kind - kKinds.begin()),
                           isPlaced ? spanOf(path, lineNumber, column) : std::nullopt,
                           withOwnPaths(message.rtrim()), !isPlaced});
  }
}

} // namespace tlsp
