#include "core/trace/MatcherTable.h"

#include <algorithm>

namespace tlsp {

const MatcherAttempt *MatcherCandidate::taker() const {
  auto found = std::ranges::find_if(
      attempts, [](const MatcherAttempt &attempt) { return !attempt.rejection; });
  return found == attempts.end() ? nullptr : &*found;
}

const MatcherAttempt *MatcherCandidate::closestMiss() const {
  const MatcherAttempt *closest = nullptr;
  for (const MatcherAttempt &attempt : attempts)
    if (attempt.rejection && attempt.isRightKind &&
        (!closest || attempt.progress > closest->progress))
      closest = &attempt;
  return closest;
}

} // namespace tlsp
