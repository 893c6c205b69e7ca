#include "core/syntax/Shell.h"

#include "llvm/ADT/StringExtras.h"

#include <algorithm>
#include <utility>

namespace tlsp {
namespace {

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
  void keep() { word.append(line, at, at + 1); }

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

void ShellWord::append(const ShellWord &from, std::size_t begin, std::size_t end) {
  text.append(from.text, begin, end - begin);
  for (std::size_t index = begin; index < end; ++index)
    offsets.push_back(from.offsets[index]);
}

void appendPipelines(std::vector<ShellPipeline> &pipelines, const ShellWord &line) {
  ShellSplitter(line, pipelines).split();
}

} // namespace tlsp
