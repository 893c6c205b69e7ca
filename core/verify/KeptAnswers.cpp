#include "core/verify/KeptAnswers.h"

namespace tlsp {

const std::string *KeptAnswers::find(Digest digest) {
  auto found = byDigest.find(digest);
  if (found == byDigest.end())
    return nullptr;
  answers.splice(answers.begin(), answers, found->second);
  return &found->second->second;
}

void KeptAnswers::keep(Digest digest, std::string answer) {
  // One that can never fit must not push out all the others.
  if (answer.size() > mostBytes || byDigest.contains(digest))
    return;
  bytes += answer.size();
  byDigest[digest] = answers.emplace(answers.begin(), digest, std::move(answer));
  for (; bytes > mostBytes; answers.pop_back()) {
    bytes -= answers.back().second.size();
    byDigest.erase(answers.back().first);
  }
}

} // namespace tlsp
