#pragma once

#include "core/trace/InvalidatedHandle.h"

#include <string>
#include <vector>

namespace tlsp {

struct HandleUse {
  /// The operand.
  Span span;
  bool consumes = false;
  /// Whether the handle is dead here, certainly or likely.
  bool dead = false;
  bool operator==(const HandleUse &) const = default;
};

/// What is known of one value of the script without running it.
struct HandleFacts {
  /// As the author uses it: `%tile` or `%loops#1`.
  std::string name;
  /// The results of one group share this.
  Span definition;
  HandleKind kind = HandleKind::Op;
  std::string type;
  std::vector<HandleUse> uses;
  /// In program order; empty if it stays alive.
  std::vector<InvalidatedHandle> invalidations;
  /// The names of handles that are known to share payload with it.
  std::vector<std::string> aliases;
  /// The names that its ops can have; empty if unknown.
  std::vector<std::string> opNames;
  /// The name of the outermost `foreach` that kills it in one iteration and is likely to run again.
  std::optional<Span> killingLoop = {};
  bool operator==(const HandleFacts &) const = default;
};

} // namespace tlsp
