#pragma once

#include "core/catalog/Catalog.h"
#include "core/project/Settings.h"

namespace tlsp {

struct ProjectCatalog {
  /// What the project's `.td` files define.
  Catalog catalog;
  /// A sentence for each file that could not be read.
  std::vector<std::string> problems;
};

/// Reads `Settings::tablegenFiles`. For jobs only.
ProjectCatalog readProjectCatalog(const Settings &settings);

/// Adds each transform op of the project whose effects the settings do not state.
void addConsumedOperands(Settings &settings, const Catalog &project);

/// Gives the ops that are not registered the effects that the settings state.
void applyStatedEffects(Catalog &catalog, const Settings &settings);

} // namespace tlsp
