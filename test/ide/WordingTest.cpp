#include "core/ide/Wording.h"

#include "core/ide/Markup.h"

#include <gtest/gtest.h>

namespace tlsp::test {
namespace {

std::string markdownOf(const Markup &markup) {
  return markup.asMarkdown([](const SourceFile &, unsigned) { return std::string(); });
}

TEST(Markup, KeepsAUsersTextFromBecomingMarkdown) {
  EXPECT_EQ(markdownOf(Markup().text("[a](b) <i> *c* _d_ e_f")),
            R"(\[a\](b) \<i\> \*c\* \_d\_ e_f)");
  EXPECT_EQ(markdownOf(Markup().code("a`[x](y)\n\n`")), "`` a`[x](y)  ` ``");
  EXPECT_EQ(markdownOf(Markup().codeBlock("```\n# x")), "````mlir\n```\n# x\n````");
}

TEST(Wording, CountsWhatAListLeavesOut) {
  const std::vector<NameCount> counts = {{"a.x", 5}, {"a.y", 1}, {"a.z", 1}, {"a.w", 1}};
  EXPECT_EQ(listCounts(counts, 2), "5 × a.x, a.y and 2 more");
}

} // namespace
} // namespace tlsp::test
