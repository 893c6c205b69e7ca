#pragma once

#include "core/jobs/Wire.h"

#include "llvm/Support/TypeName.h"

#include <list>
#include <map>

namespace tlsp {

/// Answers that depend on their query alone. Beyond `mostBytes`, the least recently used go.
class KeptAnswers {
public:
  using Digest = std::pair<std::uint64_t, std::uint64_t>;

  explicit KeptAnswers(std::size_t mostBytes) : mostBytes(mostBytes) {}

  template <typename Query>
  static Digest digestOf(const Query &query) {
    return hash(wire::encode(std::string_view(llvm::getTypeName<Query>()), query));
  }

  /// Encoded, and valid until the next `keep`. Null if there is none.
  const std::string *find(Digest digest);
  void keep(Digest digest, std::string answer);

private:
  static Digest hash(std::string_view bytes);

  std::size_t mostBytes;
  std::size_t bytes = 0;
  /// The most recently used first.
  std::list<std::pair<Digest, std::string>> answers;
  std::map<Digest, decltype(answers)::iterator> byDigest;
};

} // namespace tlsp
