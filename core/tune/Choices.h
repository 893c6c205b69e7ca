#pragma once

#include "core/project/Knobs.h"
#include "core/project/Project.h"
#include "core/tune/Search.h"

namespace tlsp {

/// By placeholder: the values to try.
using DefineChoices = std::map<std::string, std::vector<std::string>>;

/// What can be chosen in one section of a file: its knobs, then the placeholders.
class Choices {
public:
  /// The section is the first with a knob, or else the first with a script.
  Choices(const Project &project, const DefineChoices &defines);

  struct Choice {
    /// Unique among them.
    std::string name;
    std::vector<std::string> options;
    bool operator==(const Choice &) const = default;
  };
  std::vector<Choice> all;
  std::uint32_t section = 0;

  std::vector<Axis> axes() const;
  /// What the file selects now, and else first options.
  Point current() const;
  /// The file with the knobs selected.
  SourceFile textAt(const Point &point) const;
  Defines definesAt(const Point &point) const;
  /// What makes the file select the point, placeholders too, and changes nothing else.
  std::vector<TextEdit> editsFor(const Point &point) const;
  /// "rows=8 columns=32".
  std::string describe(const Point &point) const;

private:
  std::vector<TextEdit> selectKnobs(const Point &point) const;

  std::shared_ptr<const Outline> outline;
  std::vector<Knob> knobs;
  Defines written;
};

} // namespace tlsp
