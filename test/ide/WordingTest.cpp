#include "core/ide/Wording.h"

#include "core/ide/Markup.h"

#include <gtest/gtest.h>

namespace tlsp::test {
namespace {

std::string markdownOf(const Markup &markup) {
  return markup.asMarkdown([](const SourceFile &, unsigned) { return std::string(); });
}

std::string partsOf(std::string_view type) {
  std::optional<ShapedType> shaped = splitShapedType(type);
  return shaped ? shaped->shape + "|" + shaped->element + "|" + shaped->layout + "|" +
                      shaped->memorySpace + "|" + shaped->encoding
                : "none";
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

TEST(Wording, SplitsShapedTypes) {
  EXPECT_EQ(partsOf("tensor<4x?xcomplex<f32>, #enc>"), "4 × ?|complex<f32>|||#enc");
  EXPECT_EQ(partsOf("vector<[4]x8xindex>"), "[4] × 8|index|||");
  EXPECT_EQ(partsOf("memref<f32>"), "scalar|f32|identity|default|");
  EXPECT_EQ(partsOf("memref<*xf32, 1>"), "unranked|f32|identity|1|");
  EXPECT_EQ(partsOf("memref<2x2xi8, affine_map<(a, b) -> (b, a)>>"),
            "2 × 2|i8|affine_map<(a, b) -> (b, a)>|default|");
  EXPECT_EQ(partsOf("f32"), "none");
}

} // namespace
} // namespace tlsp::test
