#pragma once

#include "core/catalog/Catalog.h"
#include "core/ide/FileView.h"
#include "core/ide/Markup.h"
#include "core/ide/navigation/FileIndex.h"
#include "core/query/Probe.h"

namespace tlsp {

struct Completion {
  enum class Kind : std::uint8_t {
    Op,
    Dialect,
    Value,
    Block,
    Symbol,
    Type,
    Attribute,
    Keyword,
    Pass,
    Constant,
  };
  Kind kind = Kind::Keyword;
  /// What is shown, matched against the typed word, and inserted unless `snippet` is set.
  std::string label;
  std::string detail = {};
  Markup documentation = {};
  /// With `${1:fields}`; later lines are indented by tabs, relative to the first.
  std::string snippet = {};
};

/// Completions as far as the front process can find them.
struct CompletionDraft {
  /// The best first.
  std::vector<Completion> items;
  /// The word that an item replaces. It holds the cursor.
  Range replaced;
  /// Whether typing on may bring items that are not in the list.
  bool incomplete = false;
  /// What to ask MLIR's parser, and how to add its answer. It needs nothing that an edit ends.
  std::optional<ProbeQuery> question;
  std::function<void(std::vector<Completion> &items, const ProbeAnswer &)> finish;
};

/// Whether the place lies in a script, where completion is better with the facts about handles.
bool needsHandles(const Names &names, Offset offset);

/// `view` is of the first of the linked files. `isUnasked` says that a typed character opens the
/// list. Enter accepts an item, so the list is then empty wherever the line may end.
CompletionDraft completeAt(const FileView &view, const LinkedFiles &linked, const Catalog &catalog,
                           Offset offset, bool isUnasked);

} // namespace tlsp
