#include "core/project/PassLine.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Twine.h"

namespace tlsp {
namespace {

using llvm::StringRef;

constexpr std::size_t kMaxPassLevels = 16;

bool namesPipeline(const OptCommand::Option &option) {
  return option.name == "pass-pipeline" || option.name == "p";
}

class PassLineReader {
public:
  PassLineReader(PassLine &line, bool knowsOthers, OptionTaker take)
      : line(line), knowsOthers(knowsOthers), take(take) {}

  void read(const OptCommand &command) {
    // No program takes passes in both ways, so beside a pipeline an unknown option is no pass.
    line.isPipeline = llvm::any_of(command.options, namesPipeline);
    for (const OptCommand::Option &option : command.options) {
      word = option.word;
      const Interpreter *interpreter = newInterpreter(option.name);
      if (namesPipeline(option))
        readPipeline(option.value.trim());
      else if (interpreter && interpreter->isFlag)
        readScriptFlag(*interpreter, option.value);
      else if (line.isPipeline || option.configuresDriver())
        line.flags.push_back(option.value.empty() ? option.name.str()
                                                  : (option.name + "=" + option.value).str());
      else
        readPass(option.name, option.value, spellPass(option.name, option.value), 0);
    }
  }

private:
  const Interpreter *newInterpreter(StringRef name) const {
    const Interpreter *found = line.interpreter ? nullptr : findInterpreter(name);
    return found && (knowsOthers || found->isUpstream()) ? found : nullptr;
  }

  void readScriptFlag(const Interpreter &interpreter, StringRef value) {
    line.interpreter = &interpreter;
    line.interpreterName = interpreter.name;
    auto [path, entry] = interpreter.takesEntry ? value.rsplit('@') : std::pair(value, StringRef());
    if (!take({kPreloadOption, path, word}))
      line.options.push_back(value.str());
    else if (!entry.empty())
      take({"entry-point", entry, word});
  }

  void readPipeline(StringRef pipeline) {
    if (pipeline.consume_front("builtin.module(") || pipeline.consume_front("any("))
      pipeline.consume_back(")");
    readElements(pipeline, 0);
  }

  void readElements(StringRef pipeline, std::size_t level) {
    for (StringRef text : splitOutside(pipeline, ',')) {
      PipelineElement element(text);
      if (!element.isNested)
        readPass(element.name, element.inside, text.str(), level);
      else if (line.interpreter || level >= kMaxPassLevels || !readNested(element, level))
        add(text.str(), level);
    }
  }

  /// Returns whether it holds the interpreter.
  bool readNested(const PipelineElement &element, std::size_t level) {
    line.levels.push_back({element.name.str()});
    readElements(element.inside, level + 1);
    if (!line.interpreter)
      line.levels.pop_back();
    return line.interpreter != nullptr;
  }

  /// Gives the options that are still needed.
  std::vector<std::string> offer(StringRef options) {
    std::vector<std::string> kept;
    for (StringRef option : splitOutside(options, ' ')) {
      auto [name, value] = option.split('=');
      if (isScriptOption(name) && line.interpreter)
        line.scriptOption = name;
      if (!take({name, value.trim("\"'{} "), word}))
        kept.push_back(option.str());
    }
    return kept;
  }

  void readPass(StringRef name, StringRef options, std::string spelled, std::size_t level) {
    if (const Interpreter *interpreter = newInterpreter(name)) {
      line.interpreter = interpreter;
      line.interpreterName = name;
      line.options = offer(options);
    } else if (line.interpreter || name != kPreloadPass || !offer(options).empty()) {
      add(std::move(spelled), level);
    }
  }

  void add(std::string spelled, std::size_t level) {
    PassLine::Level &to = line.levels[level];
    (line.interpreter ? to.after : to.before).push_back(std::move(spelled));
  }

  PassLine &line;
  bool knowsOthers;
  OptionTaker take;
  const ShellWord *word = nullptr;
};

} // namespace

void readPassLine(PassLine &line, const OptCommand &command, bool knowsOthers, OptionTaker take) {
  PassLineReader(line, knowsOthers, take).read(command);
}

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
    } else if (StringRef("({[").contains(text[at])) {
      ++depth;
    } else if (StringRef(")}]").contains(text[at])) {
      --depth;
    }
  }
  return parts;
}

PipelineElement::PipelineElement(StringRef text) {
  std::size_t bracket = text.find_first_of("{(");
  name = text.take_front(bracket).trim();
  inside = text.substr(bracket).trim();
  isNested = inside.consume_front("(");
  if (isNested || inside.consume_front("{"))
    inside.consume_back(isNested ? ")" : "}");
}

std::string spellPass(StringRef name, StringRef options) {
  return options.empty() ? name.str() : (name + "{" + options + "}").str();
}

} // namespace tlsp
