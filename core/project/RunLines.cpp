#include "core/project/RunLines.h"

#include "core/project/Files.h"
#include "core/syntax/LitScript.h"
#include "core/syntax/OptCommand.h"

#include "llvm/ADT/StringExtras.h"

#include <algorithm>

namespace tlsp {
namespace {

using llvm::StringRef;

/// Splits at separators outside brackets and quotes, as pass pipelines and their options nest.
std::vector<StringRef> splitOutside(StringRef text, char separator) {
  std::vector<StringRef> parts;
  int depth = 0;
  char quote = 0;
  std::size_t begin = 0;
  for (std::size_t at = 0; at <= text.size(); ++at) {
    if (at == text.size() || (text[at] == separator && depth == 0 && quote == 0)) {
      if (StringRef part = text.slice(begin, at).trim(); !part.empty())
        parts.push_back(part);
      begin = at + 1;
    } else if (quote != 0) {
      quote = text[at] == quote ? '\0' : quote;
    } else if (text[at] == '"' || text[at] == '\'') {
      quote = text[at];
    } else if (text[at] == '(' || text[at] == '{') {
      ++depth;
    } else if (text[at] == ')' || text[at] == '}') {
      --depth;
    }
  }
  return parts;
}

bool isTrue(StringRef flag) { return flag != "0" && !flag.equals_insensitive("false"); }

StringRef unwrap(StringRef value) { return value.trim("\"'{} "); }

/// Passes that commonly follow the interpreter and emit no diagnostic.
bool isQuietPass(StringRef name) {
  return name == "canonicalize" || name == "cse" || name == "symbol-dce" ||
         name.ends_with("erase-schedule");
}

/// Follows the payload through one pipeline, up to the first run of the interpreter.
class PipelineReader {
public:
  PipelineReader(const Outline &outline, const std::vector<std::string> &drivers)
      : outline(outline), drivers(drivers), self(absolutePath(outline.file.path())) {}

  void read(const ShellPipeline &pipeline) {
    for (const ShellCommand &command : pipeline)
      if (!interprets)
        readCommand(OptCommand(command));
    if (interprets && !input)
      giveUp("runs the interpreter on the output of another command");
    else if (!interprets)
      giveUp("does not run the transform interpreter");

    result.verifiesDiagnostics = verifies && !mayDiagnoseMore && !foreign &&

                                 (interprets ? result.noRunReason.empty() : passes.empty());
    if (!interprets)
      return;
    if (!libraries.empty())
      result.layer.libraries = libraries;
    if (result.noRunReason.empty()) {
      result.layer.payload = input;
      result.layer.passesBefore = passes;
      result.facts.isFollowed = true;
    }
  }

  /// How much the pipeline tells of this file; higher is more.
  int rank() const {
    if (!namesSelf)
      return 0;
    if (!interprets)
      return foreign ? 2 : 1;
    return result.noRunReason.empty() ? 4 : 3;
  }

  RunLineSettings result;

private:
  void giveUp(const llvm::Twine &why) {
    if (result.noRunReason.empty())
      result.noRunReason = ("the RUN line " + why).str();
  }

  void giveUpAsForeign(const llvm::Twine &why) {
    result.facts.isForeign = true;
    giveUp(why);
  }

  void readCommand(const OptCommand &command) {
    if (command.isFileCheck())
      return;
    if (command.mustFail)
      giveUp("expects its command to fail");
    bool isTransformOpt = command.program == "mlir-transform-opt";
    if (command.program != "mlir-opt" && command.program != "cat" && !isTransformOpt &&
        !llvm::is_contained(drivers, command.program)) {
      foreign = true;
      giveUpAsForeign("uses " + command.program + ", which transform-lsp cannot reproduce");
    }
    for (const ShellWord *named : command.inputs)
      readInput(*named);
    for (const OptCommand::Option &option : command.options)
      readOption(option);
    if (result.splitMarker.empty())
      result.splitMarker = command.splitMarker();
    result.facts.copiesScript = isTransformOpt;
    interprets |= isTransformOpt;
  }

  void readInput(const ShellWord &named) {
    word = &named;
    // The arguments of other programs are not all paths.
    if (foreign && !named.text.starts_with('%'))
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
      result.facts.expensiveChecks = !isTrue(value);
    } else if (name == "irdl-file") {
      giveUpAsForeign("defines dialects with --irdl-file");
    } else if (name == "pass-pipeline" || name == "p") {
      readPassPipeline(value);
    } else if (!option.configuresDriver()) {
      readPass(name, value, value.empty() ? name.str() : (name + "{" + value + "}").str());
    }
  }

  void readPassPipeline(StringRef pipeline) {
    pipeline = pipeline.trim();
    if (pipeline.consume_front("builtin.module(") || pipeline.consume_front("any("))
      pipeline.consume_back(")");
    for (StringRef element : splitOutside(pipeline, ',')) {
      StringRef name = element.take_until([](char c) { return c == '{' || c == '('; });
      StringRef options = element.drop_front(name.size());
      if (options.starts_with('(') && options.contains("transform-interpreter") && !interprets) {
        giveUp("runs the interpreter in a nested pass pipeline");
        interprets = true;
      }
      if (options.consume_front("{"))
        options.consume_back("}");
      readPass(name.trim(), options, element.str());
    }
  }

  void readPass(StringRef name, StringRef options, std::string spelled) {
    if (interprets) {
      mayDiagnoseMore |= !isQuietPass(name);
    } else if (name == "transform-interpreter" || name == "transform-preload-library") {
      for (StringRef option : splitOutside(options, ' '))
        readInterpreterOption(option.split('=').first, unwrap(option.split('=').second));
      interprets = name == "transform-interpreter";
    } else {
      if (name.starts_with("test-"))
        giveUpAsForeign("uses " + name + ", which only MLIR's own tests have");
      passes.push_back(std::move(spelled));
    }
  }

  void readInterpreterOption(StringRef name, StringRef value) {
    if (name == "entry-point") {
      result.layer.entryPoint = value.str();
    } else if (name == "debug-payload-root-tag") {
      result.layer.rootTag = value.str();
    } else if (name == "disable-expensive-checks") {
      result.facts.expensiveChecks = !isTrue(value);
    } else if (name == "transform-library-paths") {
      addLibraries(value);
    } else if (name == "debug-bind-trailing-args") {
      std::vector<Binding> &bindings = result.layer.bindings.emplace();
      for (StringRef text : splitOutside(value, ',')) {
        if (std::optional<Binding> binding = parseBinding(unwrap(text)))
          bindings.push_back(*binding);
        else
          giveUp("binds an argument to '" + text + "', which is malformed");
      }
    }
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
  const std::vector<std::string> &drivers;
  std::string self;
  const ShellWord *word = nullptr;

  std::optional<NamedPath> input;
  std::vector<NamedPath> libraries;
  std::vector<std::string> passes;
  bool interprets = false;
  bool namesSelf = false;
  bool foreign = false;
  bool verifies = false;

  bool mayDiagnoseMore = false;
};

} // namespace

RunLineSettings readRunLines(const Outline &outline, const std::vector<std::string> &drivers) {
  RunLineSettings best;
  std::vector<PathLink> links;
  int bestRank = -1;
  for (const ShellPipeline &pipeline : readLitScript(outline)) {
    PipelineReader reader(outline, drivers);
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
