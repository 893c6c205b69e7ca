#include "core/syntax/LitScript.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

#include <algorithm>
#include <array>

namespace tlsp {
namespace {

using llvm::StringRef;

/// Definitions that use each other can grow exponentially.
constexpr std::size_t kMaxExpandedBytes = 1U << 16U;
constexpr std::size_t kMaxDefinitions = 64;
constexpr std::size_t kMaxPipelines = 256;
constexpr unsigned kMaxConditionDepth = 32;

struct LitDefinition {
  std::string name;
  ShellWord value;
};

/// `valueAt` gets the place of each `name` in the line.
ShellWord substitute(const ShellWord &line, StringRef name,
                     llvm::function_ref<ShellWord(std::size_t)> valueAt) {
  ShellWord result;
  std::size_t copied = 0;
  for (std::size_t at = 0; result.text.size() < kMaxExpandedBytes &&
                           (at = line.text.find(name, copied)) != std::string::npos;) {
    result.append(line, copied, at);
    ShellWord value = valueAt(at);
    result.append(value, 0, value.text.size());
    copied = at + name.size();
  }
  result.append(line, copied, line.text.size());
  return result;
}

ShellWord substituteText(const ShellWord &line, const std::string &name, StringRef value) {
  return substitute(line, name, [&](std::size_t at) {
    ShellWord word{value.str(), std::vector<Offset>(value.size(), line.offsets[at])};
    if (!value.empty())
      word.offsets.back() = line.offsets[at + name.size() - 1];
    return word;
  });
}

ShellWord expand(ShellWord line, const std::vector<LitDefinition> &definitions, StringRef path) {
  // As in lit, a definition may use those before it.
  for (const LitDefinition &definition : llvm::reverse(definitions))
    line = substitute(line, definition.name, [&](std::size_t) { return definition.value; });
  for (std::string letter : {"s", "S", "p"})
    for (const std::string &name :
         {"%/" + letter, "%{" + letter + ":real}", "%{/" + letter + ":real}"})
      line = substituteText(line, name, letter == "s" ? "%s" : "%S");
  line = substituteText(line, "%{s:basename}", llvm::sys::path::filename(path));
  return substituteText(line, "%{fs-sep}", "/");
}

void define(std::vector<LitDefinition> &definitions, const ShellWord &line) {
  std::size_t equal = line.text.find('=');
  std::string name = StringRef(line.text).substr(0, equal).trim().str();
  if (equal == std::string::npos || !name.starts_with("%{"))
    return;
  ShellWord value;
  value.append(line, std::min(line.text.find_first_not_of(" \t", equal + 1), line.text.size()),
               line.text.size());
  auto known = std::ranges::find(definitions, name, &LitDefinition::name);
  if (known != definitions.end())
    known->value = std::move(value);
  else if (definitions.size() < kMaxDefinitions)
    definitions.push_back({std::move(name), std::move(value)});
}

/// Resolves `%if A && !B %{ ... %} %else %{ ... %}`. Only a project's lit configuration knows its
/// features, so all but the system are taken to be present, or all to be absent.
class BranchChooser {
public:
  BranchChooser(const ShellWord &line, bool hasFeatures)
      : line(line), rest(line.text), hasFeatures(hasFeatures) {}

  ShellWord choose() && {
    readBranch(/*kept=*/true, 0);
    return std::move(chosen);
  }

private:
  bool skip(StringRef word) {
    bool follows = rest.ltrim().starts_with(word);
    if (follows)
      rest = rest.ltrim().drop_front(word.size());
    return follows;
  }

  void readBranch(bool kept, unsigned depth) {
    while (!rest.empty() && !(depth > 0 && rest.consume_front("%}"))) {
      if (depth < kMaxConditionDepth && rest.consume_front("%if ")) {
        bool holds = readAlternatives(depth);
        rest = rest.split("%{").second;
        readBranch(kept && holds, depth + 1);
        if (skip("%else") && skip("%{"))
          readBranch(kept && !holds, depth + 1);
        continue;
      }
      std::size_t at = line.text.size() - rest.size();
      if (kept)
        chosen.append(line, at, at + 1);
      rest = rest.drop_front();
    }
  }

  bool readAlternatives(unsigned depth) {
    bool any = false;
    do {
      bool all = readFeature(depth);
      while (skip("&&"))
        all &= readFeature(depth);
      any |= all;
    } while (skip("||"));
    return any;
  }

  bool readFeature(unsigned depth) {
    if (depth < kMaxConditionDepth && skip("!"))
      return !readFeature(depth + 1);
    if (depth < kMaxConditionDepth && skip("(")) {
      bool holds = readAlternatives(depth + 1);
      skip(")");
      return holds;
    }
    StringRef name = rest.ltrim().take_until([](char c) { return StringRef(" %&|)").contains(c); });
    skip(name);
    return name == "true" || name == "system-linux" ||
           (hasFeatures && name != "false" && !name.starts_with("system-"));
  }

  const ShellWord &line;
  StringRef rest;
  bool hasFeatures;
  ShellWord chosen;
};

/// lit takes the first of its keywords anywhere on a line. Gives that and what follows it.
std::pair<StringRef, StringRef> findDirective(StringRef comment) {
  constexpr auto kKeywords = std::to_array<StringRef>(
      {"RUN:", "DEFINE:", "REDEFINE:", "END.", "XFAIL:", "REQUIRES:", "UNSUPPORTED:"});
  for (StringRef rest = comment; !rest.empty(); rest = rest.drop_front())
    if (llvm::isUpper(rest.front()))
      for (StringRef keyword : kKeywords)
        if (rest.consume_front(keyword))
          return {keyword, rest.rtrim()};
  return {};
}

} // namespace

std::vector<ShellPipeline> readLitScript(const Outline &outline) {
  std::vector<ShellPipeline> pipelines;
  std::vector<LitDefinition> definitions;
  ShellWord line;
  auto run = [&] {
    ShellWord expanded = expand(line, definitions, outline.file.path());
    appendPipelines(pipelines, BranchChooser(expanded, /*hasFeatures=*/false).choose());
    if (StringRef(expanded.text).contains("%if "))
      appendPipelines(pipelines, BranchChooser(expanded, /*hasFeatures=*/true).choose());
  };

  bool isRun = false;
  for (Range comment : outline.comments) {
    auto [keyword, text] = findDirective(outline.file.slice(comment));
    if ((keyword == "END." && text.empty()) || pipelines.size() >= kMaxPipelines)
      break;
    if (keyword != "RUN:" && !keyword.ends_with("DEFINE:"))
      continue;
    isRun = keyword == "RUN:";

    bool continues = text.consume_back("\\");
    auto begin = static_cast<Offset>(text.data() - outline.file.text().data());
    line.text += text;
    for (Offset index = 0; index < text.size(); ++index)
      line.offsets.push_back(begin + index);
    if (continues)
      continue;
    if (isRun)
      run();
    else
      define(definitions, line);
    line = {};
  }
  if (isRun)
    run();
  return pipelines;
}

} // namespace tlsp
