#include "server/cli/Diff.h"

#include <gmock/gmock.h>
#include <random>

namespace tlsp::test {
namespace {

using testing::ElementsAre;

/// One line for each letter.
std::vector<std::string> diff(const std::string &before, const std::string &after) {
  auto lines = [](const std::string &letters) {
    std::string text;
    for (char letter : letters)
      text += {letter, '\n'};
    return text;
  };
  return cli::unifiedDiff(lines(before), lines(after));
}

std::size_t longestCommon(const std::string &left, const std::string &right) {
  std::vector<std::size_t> row(right.size() + 1);
  for (char letter : left) {
    std::vector<std::size_t> above = row;
    for (std::size_t at = 0; at < right.size(); ++at)
      row[at + 1] = letter == right[at] ? above[at] + 1 : std::max(row[at], above[at + 1]);
  }
  return row.back();
}

TEST(Diff, HunksHaveThreeLinesOfContext) {
  EXPECT_THAT(diff("abcdefghijklm", "abcdXfghijkl"),
              ElementsAre("@@ -2,7 +2,7 @@", " b", " c", " d", "-e", "+X", " f", " g", " h",
                          "@@ -10,4 +10,3 @@", " j", " k", " l", "-m"));
  EXPECT_THAT(diff("", "a"), ElementsAre("@@ -0,0 +1,1 @@", "+a"));
  EXPECT_THAT(diff("ab", "ab"), testing::IsEmpty());
}

TEST(Diff, IsMinimalAndTurnsTheOneTextIntoTheOther) {
  std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): failures must repeat.
  auto draw = [&] {
    std::string letters(random() % 30, ' ');
    std::ranges::generate(letters, [&] { return 'a' + (random() % 4); });
    return letters;
  };
  for (int round = 0; round < 2000; ++round) {
    std::string before = draw();
    std::string after = draw();
    std::string patched;
    std::size_t at = 0;
    std::size_t removed = 0;
    for (const std::string &line : diff(before, after)) {
      if (line[0] == '@') {
        for (std::size_t first = std::stoul(line.substr(4)); at + 1 < first;)
          patched += before[at++];
        continue;
      }
      if (line[0] != '+') {
        ASSERT_EQ(before.at(at++), line[1]);
      }
      if (line[0] == '-')
        ++removed;
      else
        patched += line[1];
    }
    ASSERT_EQ(patched + before.substr(at), after) << before;
    ASSERT_EQ(removed, before.size() - longestCommon(before, after)) << before << " " << after;
  }
}

} // namespace
} // namespace tlsp::test
