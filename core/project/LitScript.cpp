#include "core/project/LitScript.h"

#include "llvm/ADT/StringExtras.h"

#include <algorithm>

namespace tlsp {
namespace {

using llvm::StringRef;

/// Definitions that use each other can grow exponentially.
constexpr std::size_t kMaxExpandedBytes = 1U << 16U;
constexpr std::size_t kMaxDefinitions = 64;
constexpr std::size_t kMaxPipelines = 256;

struct Definition {
  std::string name;
  ShellWord value;
};

void append(ShellWord &to, const ShellWord &from, std::size_t begin, std::size_t end) {
  to.text.append(from.text, begin, end - begin);
  for (std::size_t index = begin; index < end; ++index)
    to.offsets.push_back(from.offsets[index]);
}

ShellWord expand(ShellWord line, const std::vector<Definition> &definitions) {
  // As in lit, a definition may use those before it.
  for (const Definition &definition : llvm::reverse(definitions)) {
    ShellWord expanded;
    std::size_t copied = 0;
    for (std::size_t at = 0; expanded.text.size() < kMaxExpandedBytes &&
                             (at = line.text.find(definition.name, copied)) != std::string::npos;) {
      append(expanded, line, copied, at);
      append(expanded, definition.value, 0, definition.value.text.size());
      copied = at + definition.name.size();
    }
    append(expanded, line, copied, line.text.size());
    line = std::move(expanded);
  }
  return line;
}

void define(std::vector<Definition> &definitions, const ShellWord &line) {
  std::size_t equal = line.text.find('=');
  std::string name = StringRef(line.text).substr(0, equal).trim().str();
  if (equal == std::string::npos || !name.starts_with("%{"))
    return;
  ShellWord value;
  append(value, line, std::min(line.text.find_first_not_of(" \t", equal + 1), line.text.size()),
         line.text.size());
  auto known = std::ranges::find(definitions, name, &Definition::name);
  if (known != definitions.end())
    known->value = std::move(value);
  else if (definitions.size() < kMaxDefinitions)
    definitions.push_back({std::move(name), std::move(value)});
}

class ShellSplitter {
public:
  ShellSplitter(const ShellWord &line, std::vector<ShellPipeline> &pipelines)
      : line(line), pipelines(pipelines) {}

  void split() {
    char quote = 0;
    for (; at < line.text.size(); ++at) {
      char c = line.text[at];
      if (c == '\\' && quote != '\'' && at + 1 < line.text.size()) {
        ++at;
        keep();
      } else if (c == quote) {
        quote = 0;
      } else if (quote != 0) {
        keep();
      } else if (c == '\'' || c == '"') {
        quote = c;
      } else {
        readUnquoted(c);
      }
    }
    endPipeline();
  }

private:
  void keep() { append(word, line, at, at + 1); }

  bool skip(char c) {
    bool follows = at + 1 < line.text.size() && line.text[at + 1] == c;
    at += follows ? 1 : 0;
    return follows;
  }

  void readUnquoted(char c) {
    if (llvm::isSpace(c) || c == '<') {
      endWord();
    } else if (c == '>') {
      if (word.text == "1" || word.text == "2")
        word = {};
      endWord();
      skip('>');
      skip('&');
      dropsWord = true;
    } else if (c == '|' && !skip('|')) {
      skip('&');
      endCommand();
    } else if (c == '|' || c == ';' || c == '&') {
      endPipeline();
    } else {
      keep();
    }
  }

  void endWord() {
    if (!word.text.empty() && !std::exchange(dropsWord, false))
      command.push_back(word);
    word = {};
  }

  void endCommand() {
    endWord();
    if (!command.empty())
      pipeline.push_back(std::exchange(command, {}));
  }

  void endPipeline() {
    endCommand();
    if (!pipeline.empty())
      pipelines.push_back(std::exchange(pipeline, {}));
  }

  const ShellWord &line;
  std::vector<ShellPipeline> &pipelines;
  std::size_t at = 0;
  bool dropsWord = false;
  ShellWord word;
  ShellCommand command;
  ShellPipeline pipeline;
};

} // namespace

Range ShellWord::rangeOf(std::string_view part) const {
  std::size_t first = part.data() - text.data();
  Offset begin = offsets[first];
  // Text from a definition may lie before the start.
  return {begin, std::max(begin, offsets[first + part.size() - 1]) + 1};
}

std::vector<ShellPipeline> readLitScript(const Outline &outline) {
  std::vector<ShellPipeline> pipelines;
  std::vector<Definition> definitions;
  ShellWord line;
  auto run = [&] { ShellSplitter(expand(line, definitions), pipelines).split(); };

  bool isRun = false;
  for (Range comment : outline.comments) {
    StringRef text = StringRef(outline.file.slice(comment)).ltrim('/').trim();
    if (text.consume_front("RUN:"))
      isRun = true;
    else if (text.consume_front("DEFINE:") || text.consume_front("REDEFINE:"))
      isRun = false;
    else
      continue;

    bool continues = text.consume_back("\\");
    auto begin = static_cast<Offset>(text.data() - outline.file.text().data());
    line.text += text;
    for (Offset index = 0; index < text.size(); ++index)
      line.offsets.push_back(begin + index);
    if (continues) {
      line.text += ' ';
      line.offsets.push_back(comment.end);
      continue;
    }
    if (isRun)
      run();
    else
      define(definitions, line);
    line = {};
    if (pipelines.size() >= kMaxPipelines)
      break;
  }
  if (isRun)
    run();
  return pipelines;
}

} // namespace tlsp
