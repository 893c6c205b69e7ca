#include "core/project/RunLines.h"

#include "core/project/Files.h"
#include "core/syntax/LitScript.h"
#include "core/syntax/OptCommand.h"

#include "llvm/ADT/StringExtras.h"

#include <algorithm>

namespace tlsp {
namespace {

using llvm::StringRef;

bool isTrue(StringRef flag) { return flag != "0" && !flag.equals_insensitive("false"); }

/// Passes that commonly follow the interpreter and emit no diagnostic.
bool isQuietPass(StringRef spelled) {
  StringRef name = PipelineElement(spelled).name;
  return name == "canonicalize" || name == "cse" || name == "symbol-dce" ||
         name.ends_with("erase-schedule");
}

bool isOptName(StringRef program) {
  return program.ends_with("opt") && llvm::all_of(program, [](char c) {
           return llvm::isAlnum(c) || StringRef("-_.+").contains(c);
         });
}

/// Follows the payload through one pipeline, up to the first run of the interpreter.
class PipelineReader {
public:
  PipelineReader(const Outline &outline, const RunLineReading &reading)
      : outline(outline), reading(reading), self(absolutePath(outline.file.path())),
        triesOthers(!reading.driver.empty() || !reading.script.empty()) {}

  void read(const ShellPipeline &pipeline) {
    for (const ShellCommand &command : pipeline)
      if (!result.interprets)
        readCommand(OptCommand(command));
    const PassLine::Level &passes = result.line.levels.front();
    checkPasses();
    if (result.interprets && !input)
      giveUp("runs the interpreter on the output of another command");
    else if (!result.interprets)
      giveUp("does not run the transform interpreter");

    result.verifiesDiagnostics =
        verifies && llvm::all_of(passes.after, isQuietPass) && !foreign &&
        (reading.driver.empty() || (result.isForDriver && interpreter().isUpstream())) &&
        (result.interprets ? result.noRunReason.empty() : passes.before.empty());
    if (!result.interprets)
      return;
    if (!libraries.empty())
      result.layer.libraries = libraries;
    if (!result.layer.entryPoint && !interpreter().defaultEntry.empty())
      result.layer.entryPoint = interpreter().defaultEntry.str();
    result.facts.expensiveChecks = expensiveChecks.value_or(interpreter().expensiveChecks);
    result.facts.copiesScript |= interpreter().copiesScript;
    result.readsScriptTwice = input && namesLibrary(input->path);
    if (result.noRunReason.empty() || !reading.script.empty())
      result.layer.payload = input;
    if (result.noRunReason.empty()) {
      result.layer.passesBefore = passes.before;
      result.facts.isFollowed = interpreter().isUpstream();
    }
  }

  /// How much the pipeline tells of the file; higher is more.
  int rank() const {
    if (reading.script.empty() ? !namesSelf : !runsScriptOnOtherFile())
      return 0;
    if (!result.interprets)
      return foreign ? 2 : 1;
    if (!result.noRunReason.empty())
      return 3;
    return result.isForDriver ? 5 : 4;
  }

  RunLineSettings result;

private:
  const Interpreter &interpreter() const {
    return result.line.interpreter ? *result.line.interpreter : upstreamInterpreter();
  }

  bool namesLibrary(const std::string &path) const {
    return llvm::any_of(libraries, [&](const NamedPath &named) { return named.path == path; });
  }

  bool runsScriptOnOtherFile() const {
    return result.interprets && input && input->path != reading.script &&
           (namesLibrary(reading.script) || namesLibrary(folderOf(reading.script)));
  }

  void giveUp(const llvm::Twine &why) {
    if (result.noRunReason.empty())
      result.noRunReason = ("the RUN line " + why).str();
  }

  /// For what a driver may well have.
  void giveUpWithoutDriver(const llvm::Twine &why) {
    result.facts.isForeign = true;
    if (reading.driver.empty())
      giveUp(why);
  }

  void readCommand(const OptCommand &command) {
    if (command.isFileCheck())
      return;
    if (command.mustFail)
      giveUp("expects its command to fail");
    program = command.program;
    bool isTransformOpt = program == "mlir-transform-opt";
    bool isUpstream = program == "mlir-opt" || program == "cat" || isTransformOpt;
    result.isForDriver = !reading.driver.empty() && program == reading.driver;
    bool isOther = !isUpstream && !llvm::is_contained(reading.drivers, program);
    if (!isUpstream && isOptName(program) && result.otherDriver.empty())
      result.otherDriver = program;
    foreign |= isOther && !result.isForDriver;
    result.facts.isForeign |= isOther;
    std::string usesOther = "uses " + program + ", which transform-lsp cannot reproduce";
    if (isOther && !triesOthers)
      giveUp(usesOther);

    for (const ShellWord *named : command.inputs)
      readInput(*named);
    for (const OptCommand::Option &option : command.options)
      readOption(option);
    readPassLine(result.line, command, triesOthers,
                 [&](const OptCommand::Option &option) { return takeInterpreterOption(option); });
    if (result.splitMarker.empty())
      result.splitMarker = command.splitMarker();
    result.facts.copiesScript = isTransformOpt;
    result.interprets = isTransformOpt || result.line.interpreter;
    // A filter such as `sed` makes another text of the file.
    if (isOther && !result.isForDriver && !result.interprets && !isOptName(program))
      giveUp(usesOther);
  }

  void checkPasses() {
    std::vector<std::string> &before = result.line.levels.front().before;
    if (!result.isForDriver) {
      if (result.line.levels.size() > 1)
        giveUp("runs the interpreter in a nested pass pipeline");
      if (interpreter().runsOnParts)
        giveUp("has " + program + " run the script on parts of the payload");
      // These are a compiler's flags.
      if (interpreter().isFlag)
        before.clear();
    }
    std::string ownPrefix = StringRef(program).split('-').first.str() + "-";
    for (const std::string &pass : before) {
      StringRef name = PipelineElement(pass).name;
      if (name.starts_with("test-"))
        giveUpWithoutDriver("uses " + name + ", which only MLIR's own tests have");
      else if (foreign && pass.find(ownPrefix) != std::string::npos)
        giveUpWithoutDriver("uses " + pass + ", which only " + program + " has");
    }
  }

  void readInput(const ShellWord &named) {
    word = &named;
    // The arguments of other programs are not all paths.
    if (result.facts.isForeign && !named.text.starts_with('%'))
      return;
    if (std::optional<NamedPath> path = resolve(named.text); path && !input)
      input = path;
  }

  void readOption(const OptCommand::Option &option) {
    auto [name, value, valueWord] = option;
    word = valueWord;
    if (name == "verify-diagnostics") {
      verifies = true;
      result.onlyExpected = value == "only-expected";
    } else if (name == "allow-unregistered-dialect") {
      result.layer.allowUnregisteredDialects = isTrue(value);
    } else if (name == "transform" || name == "transform-library") {
      addLibraries(value);
      result.facts.replacesScript |=
          name == "transform" && !libraries.empty() && libraries.back().path != self;
    } else if (name == "transform-entry-point") {
      result.layer.entryPoint = value.str();
    } else if (name == "disable-expensive-checks") {
      expensiveChecks = !isTrue(value);
    } else if (name == "irdl-file") {
      giveUpWithoutDriver("defines dialects with --irdl-file");
      if (std::optional<NamedPath> path = reading.driver.empty() ? std::nullopt : resolve(value))
        result.irdlFile = path->path;
    }
  }

  /// Returns whether a setting stands for it.
  bool takeInterpreterOption(const OptCommand::Option &option) {
    auto [name, value, valueWord] = option;
    word = valueWord;
    if (name == "entry-point") {
      result.layer.entryPoint = value.str();
    } else if (name == "debug-payload-root-tag") {
      result.layer.rootTag = value.str();
    } else if (name == "disable-expensive-checks" || name == "enable-expensive-checks") {
      expensiveChecks = isTrue(value) == name.starts_with("enable");
      return interpreter().isUpstream();
    } else if (isScriptOption(name)) {
      addLibraries(value);
    } else if (name == "debug-bind-trailing-args") {
      std::vector<Binding> &bindings = result.layer.bindings.emplace();
      for (StringRef text : splitOutside(value, ',')) {
        if (std::optional<Binding> binding = parseBinding(text.trim("\"'{} ")))
          bindings.push_back(*binding);
        else
          giveUp("binds an argument to '" + text + "', which is malformed");
      }
    } else {
      return false;
    }
    return true;
  }

  void addLibraries(StringRef list) {
    for (StringRef text : splitOutside(list, ','))
      if (std::optional<NamedPath> path = resolve(text.trim("\"'")))
        libraries.push_back(*path);
  }

  /// `text` is a part of the current word.
  std::optional<NamedPath> resolve(StringRef text) {
    if (text.empty())
      return std::nullopt;
    Span at{kMainFile, word->rangeOf(text)};
    if (text == "%s") {
      namesSelf = true;
      return NamedPath{self, at};
    }
    StringRef rest = text;
    std::string start;
    if (rest.consume_front("%S") || rest.consume_front("%p"))
      start = ".";
    else if (rest.consume_front("%s"))
      start = self;
    if (rest.find_first_of("%$*") != StringRef::npos || outline.file.path().empty()) {
      giveUp("reads " + text + ", which exists only while the test runs");
      return std::nullopt;
    }
    std::string path = absolutePath(start + rest.str(), folderOf(self));
    namesSelf |= path == self || path == folderOf(self);
    result.links.push_back({at.range, path});
    // The line is written for lit, whose working folder and generated files we do not have.
    return NamedPath{path, at, Severity::Warning};
  }

  const Outline &outline;
  const RunLineReading &reading;
  std::string self;
  /// Whether another project's program is worth following.
  bool triesOthers;
  const ShellWord *word = nullptr;

  std::string program;
  std::optional<NamedPath> input;
  std::vector<NamedPath> libraries;
  std::optional<bool> expensiveChecks;
  bool namesSelf = false;
  bool foreign = false;
  bool verifies = false;
};

} // namespace

RunLineSettings readRunLines(const Outline &outline, const RunLineReading &reading) {
  RunLineSettings best;
  std::vector<PathLink> links;
  int bestRank = -1;
  for (const ShellPipeline &pipeline : readLitScript(outline)) {
    PipelineReader reader(outline, reading);
    reader.read(pipeline);
    for (const PathLink &link : reader.result.links)
      if (!llvm::is_contained(links, link))
        links.push_back(link);
    if (reader.rank() <= bestRank)
      continue;
    bestRank = reader.rank();
    best = std::move(reader.result);
  }
  if (bestRank == 0)
    best = {.noRunReason =
                best.noRunReason.empty() ? "the RUN line runs another file" : best.noRunReason,
            .facts = {.isForeign = best.facts.isForeign}};
  best.links = std::move(links);
  return best;
}

} // namespace tlsp
