#pragma once

#include "core/source/SourceText.h"

#include <list>
#include <map>

namespace tlsp {

/// Answers that depend on their query alone. Beyond `mostBytes`, the least recently used go.
class KeptAnswers {
public:
  using Digest = SourceText::Hash;

  explicit KeptAnswers(std::size_t mostBytes) : mostBytes(mostBytes) {}

  /// Encoded, and valid until the next `keep`. Null if there is none.
  const std::string *find(Digest digest);
  void keep(Digest digest, std::string answer);

private:
  std::size_t mostBytes;
  std::size_t bytes = 0;
  /// The most recently used first.
  std::list<std::pair<Digest, std::string>> answers;
  std::map<Digest, decltype(answers)::iterator> byDigest;
};

} // namespace tlsp
