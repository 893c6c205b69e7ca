#include "core/project/PayloadSearch.h"

#include "core/findings/RuleIds.h"
#include "core/project/CommentFixes.h"
#include "core/project/Files.h"
#include "core/project/SequenceNames.h"
#include "core/syntax/ScriptLayout.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>

namespace tlsp {
namespace {

using llvm::StringRef;

constexpr std::size_t kMaxFilesInFolder = 512;
constexpr std::size_t kMaxNamingFiles = 32;
constexpr std::size_t kHeadBytes = 8192;

/// Whether the file's first lines may name the script, or its whole folder.
bool mayName(const std::string &path, const std::string &script) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored))
    return false;
  std::string head(kHeadBytes, '\0');
  std::ifstream file(path, std::ios::binary);
  file.read(head.data(), kHeadBytes);
  head.resize(file.gcount());
  StringRef text = head;
  auto mentions = [&](StringRef named) {
    return text.contains("/" + llvm::sys::path::filename(named).str());
  };
  return text.contains("RUN:") &&
         (mentions(script) || mentions(llvm::sys::path::parent_path(script)));
}

bool isPrivate(const Outline &outline, const Statement &statement) {
  TokenId next = statement.nameToken + 1;
  return next < statement.endToken && outline.text(outline.tokens[next]) == "private";
}

bool hasUnnamedEntry(const Outline &script) {
  return llvm::any_of(script.statements, [&](const Statement &statement) {
    return script.name(statement) != "transform.named_sequence" && isScriptRoot(script, statement);
  });
}

/// Makes a line of `owner` say the same to the script. Fails if the run starts elsewhere, so that
/// the script is only its library.
bool borrow(RunLineSettings &line, const SourceFile &owner, const Outline &script) {
  std::string entry = "@" + line.layer.entryPoint.value_or("__transform_main");
  bool isUpstream = !line.line.interpreter || line.line.interpreter->isUpstream();
  bool hasEntry = sequenceNamesOf(script).defined.contains(entry);
  bool isOwnLine = owner.path() == absolutePath(script.file.path());
  if (isUpstream ? !hasEntry || (!isOwnLine && !line.facts.replacesScript &&
                                 owner.contains("named_sequence " + entry + "("))
                 : !hasEntry && !hasUnnamedEntry(script) && !line.line.interpreter->runsOnParts)
    return false;
  if (!hasEntry)
    line.layer.entryPoint.reset();

  if (line.noRunReason.empty() && owner.contains("expected-error"))
    line.noRunReason = "the RUN line expects errors";
  constexpr StringRef kSubject = "the RUN line";
  if (!line.noRunReason.empty() && !isOwnLine)
    line.noRunReason.insert(kSubject.size(),
                            " of " + llvm::sys::path::filename(owner.path()).str());
  line.layer.payload->at = {};
  for (NamedPath &library : *line.layer.libraries)
    library.at = {};
  line.facts.isBorrowed = true;
  line.facts.isFollowed = hasEntry && line.noRunReason.empty();
  line.facts.replacesScript = line.verifiesDiagnostics = line.onlyExpected = false;
  return true;
}

} // namespace

bool lacksPayload(const Outline &script) {
  bool hasScript = false;
  for (const Statement &statement : script.statements) {
    const Statement *parent = script.parentOf(statement);
    if ((parent && !isModule(script, *parent)) || statement.kind != Statement::Kind::Op ||
        statement.nameToken == kNoId || isModule(script, statement))
      continue;
    if (isScriptRoot(script, statement))
      hasScript = true;
    else if (!isPrivate(script, statement))
      return false;
  }
  return hasScript;
}

std::vector<std::string> payloadFolders(const std::string &scriptPath) {
  std::string folder = folderOf(scriptPath);
  std::string above = folderOf(folder);
  return above == folder ? std::vector{folder} : std::vector{folder, above};
}

std::vector<std::string> filesNaming(const std::string &scriptPath) {
  std::string script = absolutePath(scriptPath);

  std::vector<std::string> found{script};
  for (const std::string &folder : payloadFolders(script)) {

    std::vector<std::string> paths = mlirFilesIn(folder);
    paths.resize(std::min(paths.size(), kMaxFilesInFolder));
    for (const std::string &path : paths)
      if (path != script && found.size() <= kMaxNamingFiles && mayName(path, script))
        found.push_back(path);
  }
  return found;
}

std::vector<RunLineSettings> findPayloads(const Outline &script,
                                          const std::vector<std::string> &files,
                                          RunLineReading reading, const Overlay &overlay) {
  reading.script = absolutePath(script.file.path());
  std::vector<RunLineSettings> found;
  for (const std::string &path : files) {
    std::optional<SourceFile> open = overlay ? overlay(path) : std::nullopt;
    if (path == reading.script)
      open = script.file;
    if (!open && mayName(path, reading.script)) {
      ReadResult result = readSourceFile(path);
      if (const auto *decoded = std::get_if<DecodedFile>(&result))
        open = decoded->source;
    }
    std::size_t last =
        open ? StringRef(open->text()).take_front(kHeadBytes).rfind("RUN:") : StringRef::npos;
    if (last == StringRef::npos)
      continue;
    // A payload can be large, and only its RUN lines matter here.
    SourceFile head(path, std::string(open->text().substr(0, open->text().find('\n', last))));
    RunLineSettings line = readRunLines(Outline(head), reading);
    if (line.interprets && borrow(line, SourceFile(open->sharedText(), path), script) &&
        llvm::none_of(found, [&](const RunLineSettings &earlier) {
          return earlier.layer.payload->path == line.layer.payload->path;
        }))
      found.push_back(std::move(line));
  }
  std::ranges::stable_partition(
      found, [](const RunLineSettings &line) { return line.noRunReason.empty(); });
  return found;
}

Finding offerOtherPayloads(const Outline &script, const std::vector<RunLineSettings> &found) {
  std::vector<std::string> names;
  names.reserve(found.size());
  for (const RunLineSettings &line : found)
    names.push_back(std::filesystem::path(line.layer.payload->path)
                        .lexically_relative(folderOf(script.file.path())));
  auto root = llvm::find_if(script.statements, [&](const Statement &statement) {
    return isScriptRoot(script, statement);
  });
  Finding finding = badSettings({kMainFile, script.nameRange(*root)},
                                "the script runs on " + names.front() +
                                    ", whose RUN line names it; `payload=` chooses another: " +
                                    llvm::join(llvm::drop_begin(names), ", "),
                                Severity::Info);
  for (const std::string &name : llvm::drop_begin(names))
    if (name.find_first_of("\"\r\n") == std::string::npos)
      finding.fixes.push_back(addSettingsFix(script.file, "payload=\"" + name + '"'));
  return finding;
}

void doubtBorrowedRun(Finding &finding, const Inputs &inputs) {
  constexpr auto kRunFailures =
      std::to_array<std::string_view>({rule::kCrash, rule::kInvalidPayload, rule::kStepFailed,
                                       rule::kTimeout, rule::kTrackingFailure});
  if (!inputs.runLine.isBorrowed || !inputs.runLine.isForeign || inputs.driver ||
      finding.severity != Severity::Error || !llvm::is_contained(kRunFailures, finding.rule))
    return;
  finding.severity = Severity::Warning;
  finding.message +=
      "; the program on the payload's RUN line may fare better, so name it as the driver";
}

} // namespace tlsp
