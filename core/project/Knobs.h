#pragma once

#include "core/findings/Finding.h"
#include "core/syntax/Outline.h"

namespace tlsp {

/// A `transform.tune.knob` with a list of options, or a `transform.tune.alternatives` that no
/// parameter selects for.
struct Knob {
  std::string name;
  /// Of its op's name.
  Range nameRange;
  /// As they are written; for alternatives, the numbers of the regions.
  std::vector<std::string> options;
  /// As it is written; empty if there is no selection.
  std::string selected;
  /// The text of the selection, or where one belongs.
  Range selection;
  bool isAlternatives = false;

  TextEdit select(const std::string &option) const;
  Fix selectionFix(const std::string &option) const;
  /// For the main file, where `Settings::selectsFirstOptions` lets the run go on.
  Finding describeMissingSelection() const;
};

/// Only in the custom syntax.
std::optional<Knob> knobOf(const Outline &outline, const Statement &statement);
/// In text order.
std::vector<Knob> findKnobs(const Outline &outline);

} // namespace tlsp
