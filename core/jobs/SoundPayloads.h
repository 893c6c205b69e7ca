#pragma once

#include "core/project/Project.h"
#include "core/query/Queries.h"

#include <deque>

namespace tlsp {

/// Remembers the payloads that parsed and verified, so that while only the script changes a static
/// analysis need not read them again.
class SoundPayloads {
public:
  /// A payload's text and the settings that it was read with.
  using Key = SourceText::Hash;
  struct Lookup {
    /// No value if the payload cannot be told apart from the scripts.
    std::optional<Key> key;
    std::optional<SoundPayload> known;
  };

  Lookup find(const Project &project, const Section &section) const;
  void remember(Key key, bool hasOps);

private:
  /// The latest first, each with whether it has any op.
  std::deque<std::pair<Key, bool>> recent;
};

} // namespace tlsp
