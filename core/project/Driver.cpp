#include "core/project/Driver.h"

#include "core/project/Files.h"
#include "core/project/HarmfulArguments.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

namespace tlsp {
namespace {

using llvm::StringRef;

std::string replaceEach(StringRef text, StringRef old, StringRef fresh) {
  llvm::SmallVector<StringRef> parts;
  text.split(parts, old);
  return llvm::join(parts, fresh);
}

/// Keeps a document's text from reading as a `fileSlot`. MLIR skips the blank.
std::string withoutSlots(StringRef text) { return replaceEach(text, "{file ", "{ file "); }

std::string spellBinding(const Binding &binding) {
  if (binding.kind != Binding::Kind::Integers)
    return (binding.kind == Binding::Kind::Results ? "^" : "") + binding.opName;
  return "#" + llvm::join(llvm::map_range(binding.integers, llvm::itostr), ";");
}

std::string slotsOf(llvm::ArrayRef<FileId> files) {
  return llvm::join(llvm::map_range(files, fileSlot), ",");
}

/// Whether a flag can add it, which also nests it under the op that it needs.
bool isLonePass(StringRef text) {
  PipelineElement element(text);
  return !element.isNested && llvm::all_of(element.name, [](char c) {
    return llvm::isAlnum(c) || StringRef("-_.").contains(c);
  });
}

class DriverPlanner {
public:
  DriverPlanner(const DriverArguments &given, const RunLineSettings &runLine, const Inputs &inputs)
      : given(given), runLine(runLine), inputs(inputs), settings(inputs.settings) {
    plan.facts = inputs.runLine;
    if (inputs.payload)
      scripts.push_back(kMainFile);
    llvm::append_range(scripts, inputs.libraries);
  }

  DriverPlan make(const std::string &driver) && {
    plan.command.name = llvm::sys::path::filename(driver).str();
    plan.command.path = findProgram(driver).path;
    plan.command.readingArguments = given.reading;
    if (given.kind == DriverArguments::Kind::Template)
      fillTemplate();
    else
      writeCommand();
    if (settings.allowUnregisteredDialects)
      addReadingFlag("--allow-unregistered-dialect");
    if (!runLine.irdlFile.empty())
      addReadingFlag("--irdl-file=" + withoutSlots(runLine.irdlFile));
    return std::move(plan);
  }

private:
  FileId payload() const { return inputs.payload.value_or(kMainFile); }

  void add(std::string argument) { plan.command.arguments.push_back(std::move(argument)); }

  void addReadingFlag(const std::string &flag) {
    for (auto *arguments : {&plan.command.arguments, &plan.command.readingArguments})
      if (!llvm::is_contained(*arguments, flag))
        arguments->push_back(flag);
  }

  void noteInterpreter(const PassLine &line) {
    const Interpreter *interpreter = line.interpreter;
    bool isUpstream = interpreter && interpreter->isUpstream();
    plan.command.usesUpstreamEntry = isUpstream && line.levels.size() == 1;
    plan.facts.isFollowed &= plan.command.usesUpstreamEntry;
    plan.facts.copiesScript = interpreter && interpreter->copiesScript;
    plan.facts.replacesScript = false;
    if (given.kind == DriverArguments::Kind::Additions)
      return;
    plan.facts.expensiveChecks = !interpreter || interpreter->expensiveChecks;
    for (StringRef option : line.options)
      if (auto [name, value] = option.split('='); name.ends_with("able-expensive-checks"))
        plan.facts.expensiveChecks = (value != "0" && value != "false") == name.starts_with("en");
  }

  void fillTemplate() {
    auto mentions = [&](StringRef slot) {
      return llvm::any_of(given.words, [&](StringRef word) { return word.contains(slot); });
    };
    // A payload's RUN line names its script as a library.
    llvm::ArrayRef<FileId> libraries = scripts;
    FileId script = kMainFile;
    if (mentions(kScriptSlot) && !scripts.empty() && (inputs.payload || !holdsScript()))
      script = libraries.consume_front();
    if (inputs.payload && !mentions(kScriptSlot) && !mentions(kLibrariesSlot))
      plan.problem = "the payload is a separate file, so the driver's arguments need {script}";
    for (StringRef word : given.words) {
      if (libraries.empty() && word.contains(kLibrariesSlot) && !word.contains(kScriptSlot) &&
          !word.contains("pipeline"))
        continue;
      std::string text = replaceEach(word, kPayloadSlot, fileSlot(payload()));
      text = replaceEach(text, kScriptSlot, fileSlot(script));
      if (libraries.empty())
        text = replaceEach(text, "," + kLibrariesSlot.str(), "");
      add(replaceEach(text, kLibrariesSlot, slotsOf(libraries)));
    }
    noteInterpreter(given.line);
  }

  bool holdsScript() const {
    StringRef text = inputs.main().text();
    return text.contains("transform.named_sequence") || text.contains("transform.sequence");
  }

  /// Whether the line's interpreter can be told all that the settings say.
  bool fits(const PassLine &line) const {
    const Interpreter &interpreter = *line.interpreter;
    if (interpreter.isUpstream())
      return true;
    bool takesFile =
        interpreter.isFlag || !interpreter.scriptOption.empty() || !line.scriptOption.empty();
    bool takesEntry = interpreter.takesEntry || settings.entryName() == "__transform_main" ||
                      settings.entryPoint == interpreter.defaultEntry ||
                      settings.entryPoint == runLine.layer.entryPoint;
    return scripts.size() <= (takesFile ? 1 : 0) && takesEntry &&
           settings.rootTag == runLine.layer.rootTag.value_or("") && settings.bindings.empty();
  }

  /// With all of a document's text in it made harmless.
  PassLine chooseLine() {
    bool isGiven = given.kind == DriverArguments::Kind::Interpreter;
    PassLine line;
    if (!isGiven && runLine.isForDriver && runLine.line.interpreter)
      line = runLine.line;
    line.levels.front().before = settings.passesBefore;
    plan.dropped = dropHarmfulArguments(line);
    for (PassLine::Level &level : line.levels) {
      for (std::string &text : llvm::concat<std::string>(level.before, level.after))
        text = withoutSlots(text);
      level.anchor = withoutSlots(level.anchor);
    }
    for (std::string &text : llvm::concat<std::string>(line.flags, line.options))
      text = withoutSlots(text);

    if (isGiven) {
      std::vector<std::string> before = std::move(line.levels.front().before);
      line = given.line;
      llvm::append_range(before, line.levels.front().before);
      line.levels.front().before = std::move(before);
      if (!fits(line))
        plan.problem = line.interpreterName + " cannot be given these libraries or settings";
    } else if (!line.interpreter || !fits(line)) {
      line.interpreter = &upstreamInterpreter();
      line.interpreterName = kUpstreamInterpreter;
      line.options.clear();
    }
    return line;
  }

  /// MLIR has no escapes in pass options, so some values cannot be given at all.
  std::string quoted(StringRef value) {
    if (value.find_first_of(StringRef("{}\"',\\\0", 7)) != StringRef::npos) {
      plan.problem = "a driver cannot be given the value '" + value.str() + "'";
      return "_";
    }
    return llvm::any_of(value, llvm::isSpace) ? '"' + value.str() + '"' : value.str();
  }

  /// The pass with its options, after the one that loads its libraries.
  std::vector<std::string> interpreterPasses(const PassLine &line) {
    const Interpreter &interpreter = *line.interpreter;
    std::vector<std::string> options = line.options;
    auto set = [&](StringRef name, const std::string &value) {
      if (!value.empty() && llvm::none_of(line.options, [&](StringRef option) {
            return option.split('=').first == name;
          }))
        options.push_back(name.str() + "=" + value);
    };
    if (interpreter.takesEntry || (interpreter.name.empty() && runLine.layer.entryPoint))
      set("entry-point", quoted(settings.entryPoint));
    set("debug-payload-root-tag", quoted(settings.rootTag));
    std::vector<std::string> bindings;
    bindings.reserve(settings.bindings.size());
    for (const Binding &binding : settings.bindings)
      bindings.push_back(quoted(spellBinding(binding)));
    set("debug-bind-trailing-args", llvm::join(bindings, ","));

    std::vector<std::string> passes;
    if (interpreter.isUpstream()) {
      set("disable-expensive-checks", plan.facts.expensiveChecks ? "" : "true");
      if (!scripts.empty())
        passes.push_back(spellPass(kPreloadPass, kPreloadOption.str() + "=" + slotsOf(scripts)));
    } else {
      set(line.scriptOption.empty() ? interpreter.scriptOption : line.scriptOption,
          scriptSlot(interpreter));
    }
    passes.push_back(spellPass(line.interpreterName, llvm::join(options, " ")));
    return passes;
  }

  std::string scriptSlot(const Interpreter &interpreter) const {
    if (!scripts.empty())
      return fileSlot(scripts.front());
    return interpreter.needsFile || runLine.readsScriptTwice ? fileSlot(kMainFile) : "";
  }

  void writeCommand() {
    PassLine line = chooseLine();
    const Interpreter &interpreter = *line.interpreter;
    noteInterpreter(line);
    add(fileSlot(payload()));
    if (given.kind == DriverArguments::Kind::Additions)
      llvm::append_range(plan.command.arguments, given.words);
    for (const std::string &flag : line.flags) {
      if (flag == "no-implicit-module")
        addReadingFlag("--" + flag);
      else
        add("--" + flag);
    }

    std::vector<std::string> passes;
    if (!interpreter.isFlag)
      passes = interpreterPasses(line);
    else
      add("--" + interpreter.name.str() + "=" + scriptSlot(interpreter) +
          (interpreter.takesEntry ? "@" + quoted(settings.entryName()) : ""));
    std::string pipeline;
    for (const PassLine::Level &level : llvm::reverse(line.levels)) {
      if (!pipeline.empty())
        passes = {pipeline};
      passes.insert(passes.begin(), level.before.begin(), level.before.end());
      llvm::append_range(passes, level.after);
      pipeline = level.anchor + "(" + llvm::join(passes, ",") + ")";
    }
    if (line.isPipeline || !llvm::all_of(passes, isLonePass))
      return add("--pass-pipeline=" + pipeline);
    for (const std::string &pass : passes) {
      PipelineElement element(pass);
      add(("--" + element.name + (element.inside.empty() ? "" : "=") + element.inside).str());
    }
  }

  const DriverArguments &given;
  const RunLineSettings &runLine;
  const Inputs &inputs;
  const Settings &settings;
  /// The files with sequences that are not the driver's input.
  std::vector<FileId> scripts;
  DriverPlan plan;
};

} // namespace

DriverPlan planDriver(const std::string &driver, const DriverArguments &given,
                      const RunLineSettings &runLine, const Inputs &inputs) {
  return DriverPlanner(given, runLine, inputs).make(driver);
}

} // namespace tlsp
