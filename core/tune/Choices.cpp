#include "core/tune/Choices.h"

#include "core/project/CommentFixes.h"
#include "core/project/SettingsComments.h"
#include "core/syntax/ScriptLayout.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace tlsp {

Choices::Choices(const Project &project, const DefineChoices &defines)
    : outline(project.outline), knobs(findKnobs(*outline)),
      written(readSettingsComments(*outline).layer.defines) {
  auto script = llvm::find_if(outline->statements, [&](const Statement &statement) {
    return isScriptRoot(*outline, statement);
  });
  if (!knobs.empty() || script != outline->statements.end())
    section =
        outline->sectionAt(knobs.empty() ? script->range.begin : knobs.front().nameRange.begin);
  std::erase_if(knobs, [&](const Knob &knob) {
    return !outline->sections[section].range.contains(knob.nameRange);
  });
  std::map<std::string, unsigned> uses;
  for (const auto &[name, values] : defines)
    ++uses[name];
  for (const Knob &knob : knobs) {
    unsigned count = ++uses[knob.name];
    all.push_back({knob.name + (count > 1 ? "#" + std::to_string(count) : ""), knob.options});
  }
  for (const auto &[name, values] : defines)
    all.push_back({name, values});
}

std::vector<Axis> Choices::axes() const {
  std::vector<Axis> result;
  for (auto [index, choice] : llvm::enumerate(all)) {
    Axis &axis = result.emplace_back(Axis{choice.options.size()});
    std::vector<double> numbers;
    for (llvm::StringRef option : choice.options)
      if (double number = 0; !option.split(':').first.trim().getAsDouble(number))
        numbers.push_back(number);
    if (numbers.size() < axis.options || (index < knobs.size() && knobs[index].isAlternatives))
      continue;
    std::vector<double> sorted = numbers;
    std::ranges::sort(sorted);
    for (double number : numbers)
      axis.ranks.push_back(std::ranges::lower_bound(sorted, number) - sorted.begin());
  }
  return result;
}

Point Choices::current() const {
  Point point;
  for (auto [index, choice] : llvm::enumerate(all)) {
    auto defined = written.find(choice.name);
    std::string selected = index < knobs.size()       ? knobs[index].selected
                           : defined != written.end() ? defined->second
                                                      : "";
    auto found = llvm::find(choice.options, selected);
    point.push_back(found == choice.options.end() ? 0 : found - choice.options.begin());
  }
  return point;
}

std::vector<TextEdit> Choices::selectKnobs(const Point &point) const {
  std::vector<TextEdit> edits;
  for (auto [knob, option] : llvm::zip(knobs, point))
    edits.push_back(knob.select(knob.options[option]));
  return edits;
}

SourceFile Choices::textAt(const Point &point) const {
  return {outline->file.path(), applyEdits(outline->file.text(), selectKnobs(point))};
}

Defines Choices::definesAt(const Point &point) const {
  Defines defines;
  for (auto [choice, option] : llvm::drop_begin(llvm::zip(all, point), knobs.size()))
    defines[choice.name] = choice.options[option];
  return defines;
}

std::vector<TextEdit> Choices::editsFor(const Point &point) const {
  std::vector<TextEdit> edits = selectKnobs(point);
  for (const auto &[name, value] : definesAt(point))
    edits.push_back(defineEdit(*outline, name, value));
  return edits;
}

std::string Choices::describe(const Point &point) const {
  std::vector<std::string> pairs;
  for (auto [choice, option] : llvm::zip(all, point))
    pairs.push_back(choice.name + "=" + choice.options[option]);
  return llvm::join(pairs, " ");
}

} // namespace tlsp
