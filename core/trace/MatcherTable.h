#pragma once

#include "core/trace/Trace.h"

namespace tlsp {

/// Why a matcher has passed an op by.
struct Rejection {
  /// The name of the statement that failed, and that statement's op.
  Span at;
  std::string predicate;
  /// With the values that it compared.
  std::string reason;
  auto operator<=>(const Rejection &) const = default;
};

struct MatcherAttempt {
  /// Into `MatcherTable::matchers`.
  std::uint32_t matcher = 0;
  /// Into `MatcherTable::rejections`. No value if the matcher accepts the op; only the first that
  /// does takes it, and shadows the others.
  std::optional<std::uint32_t> rejection;
  /// How many of the matcher's steps the op has passed.
  std::uint32_t progress = 0;
  /// Whether the matcher is for ops of its name, or for any structured op and it is one.
  bool isRightKind = true;
};

struct MatcherCandidate {
  std::string opName;
  /// Its result types, or its operand types if it has no result.
  std::string types;
  /// The op of the source payload that it is or was made from.
  std::optional<Span> source;
  /// In the order of the matchers.
  std::vector<MatcherAttempt> attempts;

  /// Both may be null. The closest miss is the one that got furthest among those of the right kind.
  const MatcherAttempt *taker() const;
  const MatcherAttempt *closestMiss() const;
  /// As in JSON: "taken", "shadowed" or "rejected". The attempt is one of its own.
  const char *outcomeOf(const MatcherAttempt &attempt) const {
    return attempt.rejection ? "rejected" : &attempt == taker() ? "taken" : "shadowed";
  }
};

/// What one execution of a `foreach_match` or `collect_matching` made of each op.
struct MatcherTable {
  struct Matcher {
    /// Without the `@`.
    std::string name;
    /// Where the step names it, and its definition's name.
    Span use;
    Span definition;
  };
  std::string opName;
  Span nameSpan;
  std::vector<Matcher> matchers;
  std::vector<Rejection> rejections;
  /// In the order in which they were tried.
  std::vector<MatcherCandidate> candidates;
};

struct MatcherTables {
  /// Empty, or why there are none or not all.
  std::string obstacle;
  std::vector<MatcherTable> tables = {};
};

} // namespace tlsp
